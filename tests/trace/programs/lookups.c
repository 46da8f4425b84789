/* Links no HIP, and takes its functions from the loader in the way that its first argument names.
 * The second is the runtime's path. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { BYTES = 12345 };

static void print_lookups(void *library)
{
    static const char *const names[] = {"hipMalloc",        "hipMemAdvise_v2", "hipLaunchKernelExC",
                                        "hsa_queue_create", "hipNoSuchCall",   "puts"};
    void *const handles[] = {RTLD_DEFAULT, RTLD_NEXT, dlopen(NULL, RTLD_NOW), library};
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) {
        for (size_t j = 0; j < sizeof names / sizeof *names; j++) {
            const char *found = dlsym(handles[i], names[j]) ? "found" : "missing";
            printf("%zu %s %s, %s\n", i, names[j], found, dlerror() ? "an error" : "no error");
        }
    }
}

/* What follows the program has to be the first preloaded library that defines it, or libc. */
static void print_next_definition(void)
{
    Dl_info library;
    dladdr(dlsym(RTLD_NEXT, "malloc"), &library);
    puts(basename(library.dli_fname));
}

static int allocate_with(void *function)
{
    int (*allocate)(void **, size_t);
    void *block;
    memcpy(&allocate, &function, sizeof allocate);
    return function ? allocate(&block, BYTES) : 1;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    if (strcmp(argv[1], "handle") == 0)
        return allocate_with(dlsym(dlopen(argv[2], RTLD_NOW | RTLD_LOCAL), "hipMalloc"));
    if (strcmp(argv[1], "version") == 0)
        return allocate_with(dlvsym(dlopen(argv[2], RTLD_LAZY), "hipMalloc", "hip_4.2"));
    if (strcmp(argv[1], "default") == 0 && dlopen(argv[2], RTLD_NOW | RTLD_GLOBAL))
        return allocate_with(dlsym(RTLD_DEFAULT, "hipMalloc"));
    if (strcmp(argv[1], "next") == 0 && dlopen(argv[2], RTLD_NOW | RTLD_GLOBAL))
        return allocate_with(dlvsym(RTLD_NEXT, "hipMalloc", "hip_4.2"));
    if (strcmp(argv[1], "next-malloc") == 0) {
        print_next_definition();
        return 0;
    }
    print_lookups(dlopen("libm.so.6", RTLD_NOW));
    print_lookups(dlopen(argv[2], RTLD_NOW | RTLD_LOCAL));
    print_lookups(dlopen(argv[2], RTLD_NOW | RTLD_GLOBAL));
    return 0;
}
