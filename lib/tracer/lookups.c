/* Hooks of dlopen(), dlsym() and dlvsym().
 *
 * If a program looks up a HIP function in a library's handle, it gets the tracer's hook. But it
 * never finds a hook for a function that the runtime lacks. This covers hipGetProcAddress() and
 * similar functions too, since they call dlsym().
 *
 * The loader uses its caller's return address to decide where to search, also for RTLD_NEXT and
 * RTLD_DEFAULT. So each hook only chooses which function will answer. It then jumps to that
 * function with the stack and the arguments unchanged. */
#include "tracer/hook.h"
#include "tracer/others.h"

#include <dlfcn.h>

#define JUMPS_TO_CHOICE(name, chooser)                                         \
    __asm__(".pushsection .text\n"                                             \
            ".globl " name "\n"                                                \
            ".type " name ", @function\n" name ":\n"                           \
            "    .cfi_startproc\n"                                             \
            "    endbr64\n"                                                    \
            "    mov (%rsp), %rcx\n" /* The return address, as an argument. */ \
            "    push %rdi; .cfi_adjust_cfa_offset 8\n"                        \
            "    push %rsi; .cfi_adjust_cfa_offset 8\n"                        \
            "    push %rdx; .cfi_adjust_cfa_offset 8\n"                        \
            "    mov %rcx, %rdx\n"                                             \
            "    call " chooser "\n"                                           \
            "    pop %rdx; .cfi_adjust_cfa_offset -8\n"                        \
            "    pop %rsi; .cfi_adjust_cfa_offset -8\n"                        \
            "    pop %rdi; .cfi_adjust_cfa_offset -8\n"                        \
            "    jmp *%rax\n"                                                  \
            "    .cfi_endproc\n"                                               \
            ".size " name ", . - " name "\n"                                   \
            ".popsection")

any_function *choose_dlsym(void *handle, const char *name, const void *caller);
any_function *choose_dlvsym(void *handle, const char *name, const void *caller);

any_function *choose_dlopen(const char *name);

JUMPS_TO_CHOICE("dlopen", "choose_dlopen");
JUMPS_TO_CHOICE("dlsym", "choose_dlsym");
JUMPS_TO_CHOICE("dlvsym", "choose_dlvsym");

/* A library that was opened with RTLD_LOCAL also sees the libraries that it needs. */
static void *find_near(const void *caller, const char *name, const char *version)
{
    const char *path = loader_library_at(caller);
    void *library = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return NULL;
    void *found = loader_find(library, name, version);
    dlclose(library);
    return found;
}

/** Gives what the look-up would find without the tracer. Its last step sets dlerror() as the
 *  program expects. */
static void *find_untraced(void *handle, const struct hook *hook, const char *version,
                           const void *caller)
{
    void *found = loader_find(handle, hook->name, version);
    if ((uintptr_t)found == (uintptr_t)hook->own)
        found = loader_find(RTLD_NEXT, hook->name, version);
    if (found || handle != RTLD_DEFAULT)
        return found;
    found = find_near(caller, hook->name, version);
    return found && (uintptr_t)found != (uintptr_t)hook->own
               ? found
               : loader_find(RTLD_NEXT, hook->name, version);
}

/* The result is replaced by the hook only if it is the function that the hook calls. Another tool
 * may stand between the hook and HIP, and ask HIP's handle for the real function. If that tool got
 * the hook, the two would call each other for ever. */
static void *find_traced(void *handle, const char *name, const char *version, const void *caller)
{
    struct hook *hook = hook_named(name);
    uintptr_t next = (uintptr_t)hook_next(hook);
    void *found = find_untraced(handle, hook, version, caller);
    if (!found || (uintptr_t)found != next)
        return found;
    if (!loader_starts_with(name, "hsa_"))
        hook_attach();
    return (void *)(uintptr_t)hook->own;
}

static void *traced_dlsym(void *handle, const char *name)
{
    return find_traced(handle, name, NULL, CALLER);
}

static void *traced_dlvsym(void *handle, const char *name, const char *version)
{
    return find_traced(handle, name, version, CALLER);
}

static bool is_hooked(void *handle, const char *name)
{
    others_note_lookup(handle, name);
    return hook_named(name);
}

/* With RTLD_NEXT, the loader finds the hook without help. That is wrong only if there is no real
 * function behind the hook. */
__attribute__((used)) any_function *choose_dlsym(void *handle, const char *name, const void *caller)
{
    bool is_ours = is_hooked(handle, name) &&
                   (handle != RTLD_NEXT ||
                    (loader_precedes_tracer(caller) && !loader_find(RTLD_NEXT, name, NULL)));
    return is_ours ? (any_function *)traced_dlsym : loader_dlsym();
}

/* dlvsym() with RTLD_NEXT would skip the hook, because the hook has no symbol version. */
__attribute__((used)) any_function *choose_dlvsym(void *handle, const char *name,
                                                  const void *caller)
{
    bool is_ours =
        is_hooked(handle, name) && (handle != RTLD_NEXT || loader_precedes_tracer(caller));
    return is_ours ? (any_function *)traced_dlvsym : loader_dlvsym();
}

static void *open_loaded_libomp(const char *name, int flags)
{
    (void)name;
    return dlopen(loader_library("libomp.so"), flags);
}

/* libomptarget reaches OMPT by opening "libomp.so", and says nothing if that fails. Debian has that
 * name only in a folder that the loader does not search. So the libomp that is already loaded is
 * opened instead. */
__attribute__((used)) any_function *choose_dlopen(const char *name)
{
    static any_function *_Atomic next;
    bool is_libomp = name && loader_starts_with(name, "libomp.so") && !name[sizeof "libomp.so" - 1];
    return is_libomp && loader_library("libomp.so") ? (any_function *)open_loaded_libomp
                                                    : loader_next(&next, "dlopen");
}
