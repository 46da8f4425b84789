/* Additions to the tables are made under one lock. Look-ups take none. */
#include "tracer/kernels.h"

#include "base/util.h"
#include "tracer/abi.h"
#include "tracer/call.h"
#include "tracer/questions.h"
#include "tracer/translate.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SLOTS = 1 << 19, MOST_ENTRIES = SLOTS * 3 / 4, ARENA_BYTES = 64 << 20 };

struct table {
    size_t count;
    struct slot {
        _Atomic uint64_t key;
        struct kernel *_Atomic kernel;
    } slots[SLOTS];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct store {
    struct table by_id, by_stub, handles;
    size_t used;
    _Alignas(struct kernel) char arena[ARENA_BYTES];
} * _Atomic store;
static _Atomic uint64_t unloads;

static struct slot *slot_for(struct table *table, uint64_t key)
{
    size_t slot = (key * UINT64_C(0x9e3779b97f4a7c15) >> 32) % SLOTS;
    while (table->slots[slot].key && table->slots[slot].key != key)
        slot = (slot + 1) % SLOTS;
    return &table->slots[slot];
}

static struct kernel *get(struct table *table, uint64_t key)
{
    struct slot *slot = slot_for(table, key);
    return slot->key == key ? slot->kernel : NULL;
}

static void put(struct table *table, uint64_t key, struct kernel *kernel)
{
    struct slot *slot = slot_for(table, key);
    if (!slot->key && table->count == MOST_ENTRIES)
        return;
    table->count += !slot->key;
    slot->kernel = kernel;
    slot->key = key;
}

/* Several modules can have a kernel of the same name, and a launch gives only the name. Reading an
 * argument that the kernel does not have would crash. So only the arguments that all of them have
 * are kept. */
static void keep_common(struct kernel *kernel, const struct kernel *namesake)
{
    size_t count = 0;
    for (; count < MIN(kernel->count, namesake->count); count++) {
        const struct argument *a = &kernel->arguments[count], *b = &namesake->arguments[count];
        if (a->index != b->index || a->offset != b->offset || a->bytes != b->bytes)
            break;
    }
    kernel->is_partial = namesake->is_partial || count < MAX(kernel->count, namesake->count);
    kernel->count = count;
}

static struct kernel *make(uint64_t id, uint64_t code, const struct kernel_metadata *metadata)
{
    size_t count = metadata ? metadata->count : 0;
    size_t bytes = umx_round_up(sizeof(struct kernel) + count * sizeof(struct argument), 8);
    if (!store)
        store = hook_map(sizeof *store);
    struct kernel *known = store ? get(&store->by_id, id) : NULL;
    if (!store || (known && known->code == code) || bytes > ARENA_BYTES - store->used)
        return known;
    struct kernel *kernel = (struct kernel *)(store->arena + store->used);
    store->used += bytes;
    *kernel = (struct kernel){.id = id, .code = code, .is_partial = !code, .count = count};
    if (count)
        memcpy(kernel->arguments, metadata->arguments, count * sizeof(struct argument));
    if (known && known->code)
        keep_common(kernel, known);
    put(&store->by_id, id, kernel);
    return kernel;
}

static struct kernel *add(uint64_t id, uint64_t code, const struct kernel_metadata *metadata)
{
    pthread_mutex_lock(&lock);
    struct kernel *kernel = make(id, code, metadata);
    pthread_mutex_unlock(&lock);
    return kernel;
}

static struct kernel *kernel_named(const char *symbol)
{
    if (!symbol)
        return NULL;
    uint64_t id = record_hash(symbol);
    struct kernel *kernel = store ? get(&store->by_id, id) : NULL;
    if (!kernel)
        kernel = add(id, 0, NULL);
    if (kernel && !kernel->announced) {
        journal_write(&(struct record){.type = RECORD_KERNEL, .kernel = {id, kernel->code}}, symbol,
                      strlen(symbol));
        kernel->announced = true;
    }
    return kernel;
}

const struct kernel *kernel_of_symbol(const char *symbol)
{
    return kernel_named(symbol);
}

struct loading {
    const void *stub;
    int status;
    const char *symbol;
};

/* HIP loads a code object when it is first used. Asking for a kernel's attributes is such a use. */
static void load(void *context)
{
    static struct hook attributes = {.name = "hipFuncGetAttributes"};
    static struct hook name = {.name = "hipKernelNameRefByPtr"};
    struct loading *loading = context;
    uint64_t answer[64];
    if (!hook_next(&attributes) || !hook_next(&name))
        return;
    loading->status = ((int (*)(void *, const void *))attributes.next)(answer, loading->stub);
    if (!loading->status)
        loading->symbol = ((const char *(*)(const void *, void *))name.next)(loading->stub, NULL);
}

const struct kernel *kernel_of_stub(const void *stub, bool *has_no_code)
{
    uint64_t key = (uintptr_t)stub ^ unloads << 48;
    struct kernel *kernel = store && stub ? get(&store->by_stub, key) : NULL;
    if (kernel || !stub)
        return kernel;
    if (store && slot_for(&store->handles, (uintptr_t)stub)->key)
        return kernel_of_handle((void *)stub);
    struct loading loading = {.stub = stub};
    questions_ask(load, &loading);
    *has_no_code = translate_status(loading.status).kind == OUTCOME_NO_CODE;
    kernel = kernel_named(loading.symbol);
    if (!kernel)
        return NULL;
    pthread_mutex_lock(&lock);
    put(&store->by_stub, key, kernel);
    pthread_mutex_unlock(&lock);
    return kernel;
}

typedef void unregister_code(void *module);
EXPORTED unregister_code __hipUnregisterFatBinary;

/* After a dlclose(), another library's stubs can have the same addresses. */
void __hipUnregisterFatBinary(void *module)
{
    LISTED_HOOK(__hipUnregisterFatBinary);
    any_function *next = hook_next(&hook);
    unloads++;
    if (next)
        ((unregister_code *)next)(module);
}

/* The result is not cached by handle, since a handle can be reused after its module is unloaded. */
const struct kernel *kernel_of_handle(void *function)
{
    static struct hook name = {.name = "hipKernelNameRef"};
    if (!function || !hook_next(&name))
        return NULL;
    return kernel_named(((const char *(*)(void *))name.next)(function));
}

/* HIP cannot tell us whether a pointer is a handle. So the tracer remembers each handle that HIP
 * returns. */
static void keep_handles(void *const *handles, size_t count)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; store && i < count; i++)
        put(&store->handles, (uintptr_t)handles[i], NULL);
    pthread_mutex_unlock(&lock);
}

/* The array can be longer than the library has kernels for. */
static void keep_library_handles(void *const *handles, unsigned room, void *library)
{
    static struct hook counter = {.name = "hipLibraryGetKernelCount"};
    unsigned count = 0;
    if (hook_next(&counter))
        ((int (*)(unsigned *, void *))counter.next)(&count, library);
    keep_handles(handles, MIN(count, room));
}

#define GIVES_HANDLES(function, parameters, arguments, keep) \
    HIP_HOOK(function, parameters, arguments, NOTHING, call.status ? NOTHING : (keep))

/* clang-format off */
GIVES_HANDLES(hipGetFuncBySymbol, (void **to, const void *stub), (to, stub), keep_handles(to, 1))
GIVES_HANDLES(hipModuleGetFunction, (void **to, void *module, const char *name),
              (to, module, name), keep_handles(to, 1))
GIVES_HANDLES(hipLibraryGetKernel, (void **to, void *library, const char *name),
              (to, library, name), keep_handles(to, 1))
GIVES_HANDLES(hipLibraryEnumerateKernels, (void **to, unsigned room, void *library),
              (to, room, library), keep_library_handles(to, room, library))
/* clang-format on */

static void note_missing_code(const struct call *call)
{
    if (call->record.outcome.kind == OUTCOME_NO_CODE)
        journal_write(&(struct record){.type = RECORD_NO_CODE}, NULL, 0);
}

/* These calls can report that there is no code. The program then skips its kernel, so no failed
 * launch would show the problem. */
#define FINDS_CODE(function, parameters, arguments) \
    HIP_HOOK(function, parameters, arguments, NOTHING, note_missing_code(&call))

/* clang-format off */
FINDS_CODE(hipFuncGetAttributes, (void *to, const void *stub), (to, stub))
FINDS_CODE(hipModuleLoad, (void **to, const char *path), (to, path))
FINDS_CODE(hipModuleLoadData, (void **to, const void *image), (to, image))
FINDS_CODE(hipModuleLoadFatBinary, (void **to, const void *image), (to, image))
FINDS_CODE(hipModuleLoadDataEx,
           (void **to, const void *image, unsigned count, void *options, void **values),
           (to, image, count, options, values))
/* clang-format on */

static void add_loaded(const struct kernel_metadata *metadata, void *code)
{
    add(record_hash_bytes(metadata->name, metadata->name_bytes), *(uint64_t *)code, metadata);
}

/* The copy's instructions are read later, if a finding depends on them. A file that would exceed
 * RLIMIT_FSIZE is not written, since that would kill the program. */
void kernels_save_code(uint64_t code, const void *elf, size_t bytes)
{
    char path[PATH_MAX];
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes > limit.rlim_cur)
        return;
    snprintf(path, sizeof path, JOURNAL_CODE_FILE, journal_path(), (unsigned long long)code);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    if (write(file, elf, bytes) != (ssize_t)bytes)
        unlink(path);
    close(file);
}

static void note_code(const void *elf, size_t bytes)
{
    if (!hook_attach_if_hip())
        return;
    bool entered = hook_enter();
    uint64_t code = record_hash_bytes(elf, bytes);
    kernels_save_code(code, elf, bytes);
    metadata_visit(elf, bytes, add_loaded, &code);
    if (entered)
        hook_leave();
}

typedef int create_reader(const void *elf, size_t bytes, void *reader);
typedef int deserialize(const void *elf, size_t bytes, const char *options, void *object);
EXPORTED create_reader hsa_code_object_reader_create_from_memory;
EXPORTED deserialize hsa_code_object_deserialize;

/** HIP passes every code object to this function, after choosing and decompressing it. That
 *  includes code that is loaded or compiled at run time. */
int hsa_code_object_reader_create_from_memory(const void *elf, size_t bytes, void *reader)
{
    LISTED_HOOK(hsa_code_object_reader_create_from_memory);
    create_reader *next = (create_reader *)hook_next(&hook);
    int status = next ? next(elf, bytes, reader) : HSA_ERROR;
    if (status == 0)
        note_code(elf, bytes);
    return status;
}

/** The OpenMP runtime of LLVM 19 passes its code objects to this function instead. */
int hsa_code_object_deserialize(const void *elf, size_t bytes, const char *options, void *object)
{
    LISTED_HOOK(hsa_code_object_deserialize);
    deserialize *next = (deserialize *)hook_next(&hook);
    int status = next ? next(elf, bytes, options, object) : HSA_ERROR;
    if (status == 0)
        note_code(elf, bytes);
    return status;
}
