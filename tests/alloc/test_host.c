/* The public interface on a machine with no GPU, through the shared library. */
#include "support/checks.h"

#include <jansson.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

START_TEST(records_a_system_block)
{
    char tag[] = "halo";
    char *block = allocated(1000, UMX_KIND_SYSTEM, tag);
    memset(block, 1, 1000);
    tag[0] = 'X';
    umx_info info = queried(block + 999);
    ck_assert_ptr_eq(info.base, block);
    ck_assert_ptr_eq(info.device_pointer, block);
    ck_assert_uint_eq(info.bytes, 1000);
    ck_assert_str_eq(info.tag, "halo");
    ck_assert_int_eq(info.kind, UMX_KIND_SYSTEM);
    ck_assert_int_eq(info.grain, UMX_GRAIN_FINE);
    ck_assert_int_eq(info.grain_basis, UMX_BASIS_DOCUMENTED);
    ck_assert_int_eq(info.gpu_access, UMX_ACCESS_UNKNOWN);
    ck_assert_int_eq(info.events, UMX_EVENTS_UNAVAILABLE);
    assert_fails(umx_query(block + 1000, &info), UMX_ERR_NOT_FOUND, "no live");
    assert_ok(umx_free(block));
}
END_TEST

START_TEST(keeps_tags_of_every_length)
{
    char tag[UMX_TAG_MAX + 2] = "";
    for (size_t length = 0; length <= UMX_TAG_MAX; length++) {
        char *block = allocated(8, UMX_KIND_SYSTEM, tag);
        umx_info info = queried(block);
        ck_assert_str_eq(info.tag, tag);
        assert_ok(umx_free(block));
        tag[length] = (char)('a' + length % 26);
    }
    void *pointer = tag;
    assert_fails(umx_alloc(&pointer, 8, UMX_KIND_SYSTEM, tag), UMX_ERR_INVALID, "longer than 255");
    ck_assert_ptr_null(pointer);
}
END_TEST

START_TEST(names_each_wrong_free)
{
    char *block = allocated(100, UMX_KIND_SYSTEM, "grid"), foreign;
    assert_fails(umx_free(block + 40), UMX_ERR_INTERIOR, "40 bytes inside 'grid'");
    assert_fails(umx_free(&foreign), UMX_ERR_NOT_FOUND, "not allocated by umx");
    ck_assert_uint_eq(live_blocks(), 1);
    assert_ok(umx_free(block));
    assert_fails(umx_free(block), UMX_ERR_DOUBLE_FREE, "double free");
    assert_ok(umx_free(NULL));

    char *large = allocated(200 * UMX_MIB, UMX_KIND_SYSTEM, NULL);
    assert_fails(umx_free(large + 199 * UMX_MIB), UMX_ERR_INTERIOR, "inside");
    assert_ok(umx_free(large));
    assert_fails(umx_free(large), UMX_ERR_DOUBLE_FREE, "double free");
}
END_TEST

START_TEST(refuses_impossible_requests)
{
    void *p;
    umx_info unset = {0};
    assert_fails(umx_alloc(&p, SIZE_MAX, UMX_KIND_SYSTEM, "n"), UMX_ERR_OVERFLOW, "(-1)");
    assert_fails(umx_alloc(&p, (size_t)1 << 62, UMX_KIND_SYSTEM, "big"), UMX_ERR_NO_MEMORY,
                 "'big'");
    assert_fails(umx_alloc(&p, 8, UMX_KIND_COUNT, ""), UMX_ERR_INVALID, "not a umx_kind");
    assert_fails(umx_alloc(&p, 8, (umx_kind)-1, ""), UMX_ERR_INVALID, "not a umx_kind");
    assert_fails(umx_alloc(NULL, 8, UMX_KIND_SYSTEM, ""), UMX_ERR_INVALID, "somewhere");
    assert_fails(umx_query(&p, &unset), UMX_ERR_INVALID, "UMX_INFO_INIT");
    for (umx_kind kind = 1; kind < UMX_KIND_COUNT; kind++)
        assert_fails(umx_alloc(&p, 8, kind, ""), UMX_ERR_NO_DEVICE, "needs a GPU");
    assert_ok(umx_alloc(&p, 0, UMX_KIND_SYSTEM, "empty"));
    ck_assert_ptr_null(p);
    ck_assert_uint_eq(live_blocks(), 0);
}
END_TEST

START_TEST(aligns_and_checks_options)
{
    void *p;
    umx_options options = UMX_OPTIONS_INIT;
    for (options.alignment = 1; options.alignment <= 4 * UMX_MIB; options.alignment *= 2) {
        assert_ok(umx_alloc_with(&p, 100, UMX_KIND_SYSTEM, &options));
        ck_assert_uint_eq((uintptr_t)p % options.alignment, 0);
        memset(p, 0, 100);
        assert_ok(umx_free(p));
    }
    assert_fails(umx_alloc_with(&p, PTRDIFF_MAX, UMX_KIND_SYSTEM, &options), UMX_ERR_NO_MEMORY,
                 "out of");
    options.alignment = 48;
    assert_fails(umx_alloc_with(&p, 8, UMX_KIND_SYSTEM, &options), UMX_ERR_INVALID, "power of two");
    options.alignment = 0;
    options.flags = 1;
    assert_fails(umx_alloc_with(&p, 8, UMX_KIND_SYSTEM, &options), UMX_ERR_INVALID, "no flags");
    assert_fails(umx_alloc_with(&p, 8, UMX_KIND_SYSTEM, NULL), UMX_ERR_INVALID, "OPTIONS_INIT");
}
END_TEST

START_TEST(enforces_the_allow_list)
{
    void *p;
    setenv("UMX_KINDS", " Device, PINNED_coarse\r\n", 1);
    assert_fails(umx_alloc(&p, 8, UMX_KIND_SYSTEM, ""), UMX_ERR_NOT_ALLOWED,
                 "UMX_KINDS=pinned-coarse,device");
    assert_fails(umx_alloc(&p, 8, UMX_KIND_MANAGED, ""), UMX_ERR_NOT_ALLOWED, "managed");
    assert_fails(umx_kind_check(UMX_KIND_PINNED), UMX_ERR_NOT_ALLOWED, "pinned");
    assert_fails(umx_kind_check(UMX_KIND_DEVICE), UMX_ERR_NO_DEVICE, "needs a GPU");
}
END_TEST

START_TEST(allows_nothing_if_the_list_is_mistyped)
{
    void *p;
    setenv("UMX_KINDS", "system,pined", 1);
    assert_fails(umx_alloc(&p, 8, UMX_KIND_SYSTEM, ""), UMX_ERR_INVALID, "called 'pined'");
}
END_TEST

START_TEST(names_a_mistyped_backend)
{
    umx_machine machine = UMX_MACHINE_INIT;
    setenv("UMX_BACKEND", "rocm", 1);
    assert_fails(umx_machine_query(&machine), UMX_ERR_INVALID, "'rocm'");
    assert_fails(umx_kind_check(UMX_KIND_DEVICE), UMX_ERR_INVALID, "hip, cuda or host");
}
END_TEST

START_TEST(adopts_without_owning)
{
    static char outside[4096];
    assert_ok(umx_adopt(outside + 100, 1000, "static"));
    ck_assert(queried(outside + 500).adopted);
    assert_fails(umx_adopt(outside, 101, ""), UMX_ERR_OVERLAP, "'static'");
    assert_fails(umx_adopt(outside + 1099, 1, ""), UMX_ERR_OVERLAP, "'static'");
    assert_ok(umx_adopt(outside, 100, "before"));
    assert_fails(umx_adopt((void *)4096, 8, ""), UMX_ERR_INVALID, "not inside one allocation");
    assert_fails(umx_adopt(outside, SIZE_MAX, ""), UMX_ERR_OVERFLOW, "overflow");
    assert_fails(umx_adopt(outside + 2000, 0, ""), UMX_ERR_INVALID, "nothing");
    assert_ok(umx_free(outside + 100));
    assert_ok(umx_free(outside));
    ck_assert_uint_eq(live_blocks(), 0);
}
END_TEST

static json_t *dumped(void)
{
    FILE *file = tmpfile();
    assert_ok(umx_dump_json(file));
    rewind(file);
    json_t *document = json_loadf(file, JSON_REJECT_DUPLICATES, NULL);
    fclose(file);
    ck_assert_ptr_nonnull(document);
    return document;
}

START_TEST(dumps_blocks_and_totals)
{
    static const char *const tags[] = {"b \"quoted\"\n", "caf\xe9", "b \"quoted\"\n", "a"};
    char *blocks[4];
    for (size_t i = 0; i < 4; i++)
        blocks[i] = allocated(10 * (i + 1), UMX_KIND_SYSTEM, tags[i]);
    json_t *document = dumped();
    json_t *expected = json_loads(
        "[{\"tag\":\"a\",\"kind\":\"system\",\"blocks\":1,\"bytes\":40,\"events\":\"unavailable\"},"
        "{\"tag\":\"b "
        "\\\"quoted\\\"\\n\",\"kind\":\"system\",\"blocks\":2,\"bytes\":40,\"events\":"
        "\"unavailable\"},"
        "{\"tag\":\"caf\\\\xe9\",\"kind\":\"system\",\"blocks\":1,\"bytes\":20,\"events\":"
        "\"unavailable\"}]",
        0, NULL);
    ck_assert(json_equal(json_object_get(document, "totals"), expected));
    ck_assert_uint_eq(json_array_size(json_object_get(document, "allocations")), 4);
    json_decref(document);
    json_decref(expected);
    for (size_t i = 0; i < 4; i++)
        assert_ok(umx_free(blocks[i]));

    FILE *full = fopen("/dev/full", "w");
    assert_fails(umx_dump_json(full), UMX_ERR_IO, "No space");
    fclose(full);
}
END_TEST

static bool free_it(const umx_info *info, void *left)
{
    assert_ok(umx_free(info->base));
    return --*(int *)left > 0;
}

START_TEST(lets_a_visitor_free_and_stop)
{
    for (int i = 0; i < 5; i++)
        allocated(8, UMX_KIND_SYSTEM, "");
    int left = 3;
    assert_ok(umx_list(free_it, &left));
    ck_assert_uint_eq(live_blocks(), 2);
}
END_TEST

START_TEST(works_in_a_forked_child)
{
    char *block = allocated(8, UMX_KIND_SYSTEM, "inherited");
    pid_t child = fork();
    if (child == 0)
        _exit(umx_free(block) == UMX_OK && live_blocks() == 0 ? 42 : 1);
    int status;
    waitpid(child, &status, 0);
    ck_assert_int_eq(WEXITSTATUS(status), 42);
    assert_ok(umx_free(block));
}
END_TEST

Suite *test_suite(void)
{
    setenv("UMX_BACKEND", "host", 1);
    unsetenv("UMX_KINDS");
    return suite_of("host", (const TTest *[]){records_a_system_block, keeps_tags_of_every_length,
                                              names_each_wrong_free, refuses_impossible_requests,
                                              aligns_and_checks_options, enforces_the_allow_list,
                                              allows_nothing_if_the_list_is_mistyped,
                                              names_a_mistyped_backend, adopts_without_owning,
                                              dumps_blocks_and_totals, lets_a_visitor_free_and_stop,
                                              works_in_a_forked_child, NULL});
}
