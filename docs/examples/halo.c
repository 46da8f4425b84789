/* Allocates a managed buffer, moves half of it to the GPU, and reads its record. */
#include <umx.h>

#include <stdlib.h>
#include <string.h>

static void check(umx_status status)
{
    if (status != UMX_OK) {
        fprintf(stderr, "%s\n", umx_last_error());
        exit(1);
    }
}

int main(void)
{
    const size_t bytes = 8 << 20;
    void *halo;
    check(umx_alloc(&halo, bytes, UMX_KIND_MANAGED, "halo"));
    memset(halo, 0, bytes);
    check(umx_prefetch(halo, bytes / 2, UMX_CURRENT_DEVICE));

    umx_info info = UMX_INFO_INIT;
    check(umx_observe(halo, &info));
    printf("%s: %s grain, %zu pages on the GPU and %zu on the host (%s)\n", info.tag,
           umx_grain_name(info.grain), info.pages_device, info.pages_host,
           umx_basis_name(info.pages_basis));

    umx_atomics verdict;
    const char *why;
    check(umx_fp_atomics(halo, UMX_CURRENT_DEVICE, &verdict, &why));
    printf("hardware FP atomics are %s: %s\n", umx_atomics_name(verdict), why);
    check(umx_free(halo));
    return 0;
}
