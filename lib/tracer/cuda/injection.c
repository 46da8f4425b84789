/* The entry point for CUDA. When the driver starts, it opens the library that CUDA_INJECTION64_PATH
 * names, and calls its InitializeInjection(). That function loads CUPTI, and asks for a callback
 * from each function in the tracer's tables. */
#include "tracer/cuda/injection.h"

#include "base/util.h"
#include "tracer/cuda/call.h"
#include "tracer/cuda/driver.h"
#include "tracer/cuda/modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* CUPTI 13 numbers under 900 functions of the driver, and fewer of the runtime. */
enum { MOST_FUNCTIONS = 2048, LONGEST_NAME = 64 };

/** A function, by CUPTI's number for it. */
struct subscription {
    struct hook name;
    const struct cuda_function *function; /**< Only for a function of the driver. */
    bool per_thread, launches;
    char text[LONGEST_NAME];
};

typedef void callback(void *unused, int domain, uint32_t number, const void *data);

struct cupti {
    int (*subscribe)(void **subscriber, callback *function, void *data);
    int (*enable)(uint32_t is_on, void *subscriber, int domain, uint32_t number);
    int (*name_of)(int domain, uint32_t number, const char **name);
    void *subscriber;
};

static struct subscription *of_driver, *of_runtime;
static atomic_bool is_injected;

static void take_resource(uint32_t number, const struct cupti_resource *resource)
{
    if (number == CUPTI_MODULE_LOADED)
        cuda_modules_load(resource->module);
    else
        cuda_modules_note_unload();
}

static void take_callback(void *unused, int domain, uint32_t number, const void *data)
{
    int error = errno;
    (void)unused;
    if (domain == CUPTI_DRIVER)
        cuda_call_of_driver(of_driver[number].function, &of_driver[number].name,
                            of_driver[number].per_thread, data);
    else if (domain == CUPTI_RUNTIME)
        cuda_call_of_runtime(&of_runtime[number].name, of_runtime[number].launches, data);
    else if (domain == CUPTI_RESOURCE)
        take_resource(number, data);
    errno = error;
}

/** Cuts @p text at the first occurrence of @p suffix. @return whether there was one. */
static bool cut(char *text, const char *suffix)
{
    char *found = strstr(text, suffix);
    if (found)
        *found = '\0';
    return found;
}

static bool choose_of_driver(struct subscription *entry)
{
    static const struct cuda_function *const tables[] = {cuda_memory_functions, cuda_copy_functions,
                                                         cuda_launch_functions,
                                                         cuda_order_functions, cuda_gap_functions};
    entry->per_thread = cut(entry->text, "_pt");
    for (size_t i = 0; i < UMX_COUNT(tables); i++)
        for (entry->function = tables[i]; entry->function->name; entry->function++)
            if (fnmatch(entry->function->name, entry->text, 0) == 0)
                return true;
    return false;
}

/* Subscribes only to the runtime's calls that need a site. Its waits cost less without a
 * callback. */
static bool choose_of_runtime(struct subscription *entry)
{
    static const char *const launches[] = {"cudaLaunchKernel", "cudaLaunchCooperativeKernel",
                                           "cudaGraphLaunch"};
    static const char *const others[] = {
        "cudaMalloc",          "cudaFree",         "cudaHostAlloc",     "cudaHostRegister",
        "cudaHostUnregister",  "cudaMemcpy",       "cudaMemset",        "cudaMemAdvise",
        "cudaMemPrefetch",     "cudaMemDiscard",   "cudaMemPool",       "cudaIpc",
        "cudaDeviceReset",     "cudaDeviceEnable", "cudaDeviceDisable", "cudaExternalMemory",
        "cudaGraphicsResource"};
    bool is_wanted = false;
    cut(entry->text, "_pt");
    for (size_t i = 0; i < UMX_COUNT(launches); i++)
        entry->launches |= loader_starts_with(entry->text, launches[i]);
    for (size_t i = 0; i < UMX_COUNT(others); i++)
        is_wanted |= loader_starts_with(entry->text, others[i]);
    return is_wanted || entry->launches;
}

/* A call goes by its name in the program's source: __cudaLaunchKernel_v13000 is cudaLaunchKernel,
 * and cuMemAlloc_v2 is cuMemAlloc. */
static void enable(const struct cupti *cupti, int domain, struct subscription *entries,
                   bool (*choose)(struct subscription *entry))
{
    for (uint32_t number = 1; number < MOST_FUNCTIONS; number++) {
        struct subscription *entry = &entries[number];
        const char *name = NULL;
        if (cupti->name_of(domain, number, &name) != 0 || !name)
            continue;
        snprintf(entry->text, sizeof entry->text, "%s", name + strspn(name, "_"));
        if (!choose(entry))
            continue;
        cut(entry->text, "_v");
        entry->name = (struct hook){.name = entry->text, .api = API_CUDA};
        cupti->enable(1, cupti->subscriber, domain, number);
    }
}

/* The tables are not static data, because every traced process would then need address space for
 * them. */
static bool make_room(void)
{
    if (!of_driver)
        of_driver = hook_map(sizeof *of_driver * MOST_FUNCTIONS);
    if (!of_runtime)
        of_runtime = hook_map(sizeof *of_runtime * MOST_FUNCTIONS);
    return of_driver && of_runtime && cuda_modules_start();
}

static bool subscribe(void *library)
{
    struct cupti cupti = {0};
    bool is_whole = cuda_bind(&cupti.subscribe, library, "cuptiSubscribe") &&
                    cuda_bind(&cupti.enable, library, "cuptiEnableCallback") &&
                    cuda_bind(&cupti.name_of, library, "cuptiGetCallbackName") &&
                    cuda_driver_bind(library);
    if (!is_whole || !make_room() || cupti.subscribe(&cupti.subscriber, take_callback, NULL) != 0)
        return false;
    enable(&cupti, CUPTI_DRIVER, of_driver, choose_of_driver);
    enable(&cupti, CUPTI_RUNTIME, of_runtime, choose_of_runtime);
    cupti.enable(1, cupti.subscriber, CUPTI_RESOURCE, CUPTI_MODULE_LOADED);
    cupti.enable(1, cupti.subscriber, CUPTI_RESOURCE, CUPTI_MODULE_UNLOADING);
    return true;
}

/** @param gap Receives the reason, if the result is false. */
static bool subscribe_to(const char *path, enum record_gap *gap)
{
    void *library = path && *path ? dlopen(path, RTLD_NOW) : NULL;
    if (library)
        *gap = GAP_CUPTI_REFUSED;
    return library && subscribe(library);
}

/* A CUPTI that the program has loaded goes first, since a process can use only one. */
static void start(void)
{
    enum record_gap gap = GAP_NO_CUPTI;
    const char *list = getenv(JOURNAL_CUPTI_LIST);
    char path[PATH_MAX];
    bool is_started = subscribe_to(loader_library("libcupti.so"), &gap);
    while (!is_started && list && *list) {
        int length = (int)strcspn(list, ":");
        snprintf(path, sizeof path, "%.*s", length, list);
        list += length + (list[length] == ':');
        is_started = subscribe_to(path, &gap);
    }
    dlerror();
    if (is_started)
        return;
    journal_write(&(struct record){.type = RECORD_FOLLOWED, .gap = GAP_CUDA}, NULL, 0);
    journal_write(&(struct record){.type = RECORD_GAP, .gap = gap}, NULL, 0);
}

EXPORTED int InitializeInjection(void);

int InitializeInjection(void)
{
    hook_attach();
    if (!journal_is_open() || atomic_exchange(&is_injected, true))
        return 1;
    bool has_entered = hook_enter();
    start();
    if (has_entered)
        hook_leave();
    return 1;
}

bool cuda_is_injected(void)
{
    return is_injected;
}
