/* What the kernel's page tables and NUMA policy show, with glibc's own malloc. */
#include "support/checks.h"

#include <numa.h>
#include <numaif.h>
#include <stdlib.h>

START_TEST(counts_touched_pages)
{
    umx_options options = UMX_OPTIONS_INIT;
    options.alignment = UMX_PAGE_BYTES;
    void *block;
    assert_ok(umx_alloc_with(&block, 64 * UMX_MIB, UMX_KIND_SYSTEM, &options));
    ck_assert_int_eq(queried(block).pages_basis, UMX_BASIS_UNKNOWN);
    memset(block, 1, 16 * UMX_MIB);
    umx_info info = observed(block);
    ck_assert_int_eq(info.pages_basis, UMX_BASIS_MEASURED);
    ck_assert_uint_ge(info.pages_host, 4096);
    ck_assert_uint_le(info.pages_host, 4096 + 512); /* A huge page may run on. */
    ck_assert_uint_eq(info.pages_host + info.pages_untouched, 16384);
    ck_assert_int_ge(info.numa_node, 0);
    assert_ok(umx_free(block));
}
END_TEST

START_TEST(says_when_a_block_is_in_the_heap)
{
    char on_stack[64];
    ck_assert(queried(allocated(64, UMX_KIND_SYSTEM, "")).traps & UMX_TRAP_IN_HEAP);
    ck_assert_uint_eq(queried(allocated(64 * UMX_MIB, UMX_KIND_SYSTEM, "")).traps, 0);
    assert_ok(umx_adopt(on_stack, sizeof on_stack, ""));
    ck_assert(queried(on_stack).traps & UMX_TRAP_IN_HEAP);
}
END_TEST

static int policy_at(void *address)
{
    int mode = -1;
    ck_assert_int_eq(get_mempolicy(&mode, NULL, 0, address, MPOL_F_ADDR), 0);
    return mode;
}

START_TEST(binds_only_its_own_pages)
{
    umx_options options = UMX_OPTIONS_INIT;
    while (!numa_bitmask_isbitset(numa_all_nodes_ptr, (unsigned)++options.numa_node))
        continue;
    char *neighbour = allocated(64, UMX_KIND_SYSTEM, "");
    void *block;
    assert_ok(umx_alloc_with(&block, 5000, UMX_KIND_SYSTEM, &options));
    memset(block, 1, 5000);
    ck_assert_int_eq(policy_at((char *)block + 4999), MPOL_BIND);
    ck_assert_int_eq(policy_at(neighbour), MPOL_DEFAULT);
    ck_assert_int_eq(observed(block).numa_node, options.numa_node);
    assert_ok(umx_free(block));
    ck_assert_int_eq(policy_at(block), MPOL_DEFAULT);

    options.numa_node = numa_max_node() + 1;
    assert_fails(umx_alloc_with(&block, 8, UMX_KIND_SYSTEM, &options), UMX_ERR_INVALID,
                 "NUMA node");
}
END_TEST

Suite *test_suite(void)
{
    if (numa_available() < 0 || move_pages(0, 0, NULL, NULL, NULL, 0) != 0)
        suite_skip("this kernel or container refuses the NUMA system calls");
    setenv("UMX_BACKEND", "host", 1);
    unsetenv("UMX_KINDS");
    return suite_of("pages",
                    (const TTest *[]){counts_touched_pages, says_when_a_block_is_in_the_heap,
                                      binds_only_its_own_pages, NULL});
}
