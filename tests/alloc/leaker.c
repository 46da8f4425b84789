/* Leaks one block of the kind named, frees another in an exit handler, and forks a child that
 * exits after it. */
#include <umx.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *tidy;

static void free_tidy(void)
{
    umx_free(tidy);
}

int main(int argc, char **argv)
{
    enum { BYTES = 4 << 20 };
    umx_kind kind;
    void *leaked;
    int parent_alive[2];
    atexit(free_tidy);
    if (argc != 2 || umx_kind_parse(argv[1], &kind) || umx_alloc(&leaked, BYTES, kind, "leaked") ||
        umx_alloc(&tidy, 8, UMX_KIND_SYSTEM, "tidy") || pipe(parent_alive) != 0)
        return EXIT_FAILURE;
    memset(leaked, 1, BYTES);
    if (chdir("/") != 0)
        return EXIT_FAILURE;
    if (kind == UMX_KIND_MANAGED)
        return umx_prefetch(leaked, 0, 0) ? EXIT_FAILURE : EXIT_SUCCESS;
    if (fork() == 0) {
        char nothing;
        close(parent_alive[1]);
        return read(parent_alive[0], &nothing, 1) || umx_free(leaked);
    }
    return EXIT_SUCCESS;
}
