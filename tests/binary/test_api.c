/* The public functions, through libumx.so. */
#include "support/suite.h"

#include <umx_binary.h>

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define MI250X "gfx90a:sramecc+:xnack-"

START_TEST(the_rule_names_the_nearest_reason)
{
    static const struct {
        const char *code, *device;
        umx_match match;
    } rows[] = {
        {"gfx90a", MI250X, UMX_MATCH_PROCESSOR},
        {"gfx90a:xnack-:sramecc+", MI250X, UMX_MATCH_PROCESSOR},
        {"hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-", "amdgcn-amd-amdhsa--" MI250X,
         UMX_MATCH_PROCESSOR},
        {"gfx90a:xnack+", MI250X, UMX_MATCH_WRONG_XNACK},
        {"gfx90a:sramecc-:xnack+", MI250X, UMX_MATCH_WRONG_SRAMECC},
        {"gfx908", MI250X, UMX_MATCH_WRONG_PROCESSOR},
        {"gfx9-generic", MI250X, UMX_MATCH_WRONG_PROCESSOR},
        {"gfx90c:xnack-", "gfx90c", UMX_MATCH_WRONG_XNACK},
        {"gfx1030", "gfx1031", UMX_MATCH_WRONG_PROCESSOR},
        {"gfx10-3-generic", "gfx1031", UMX_MATCH_GENERIC},
        {"gfx9-4-generic:xnack+", "gfx942:sramecc+:xnack-", UMX_MATCH_WRONG_XNACK},
        {"hip-spirv64-amd-amdhsa-unknown-amdgcnspirv", "gfx1201", UMX_MATCH_SPIRV},
        {"gfx1399", "gfx1399:xnack+", UMX_MATCH_PROCESSOR},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        umx_match match;
        ck_assert_int_eq(umx_target_match(rows[i].code, rows[i].device, &match), UMX_OK);
        ck_assert_msg(match == rows[i].match, "%s on %s gave %d", rows[i].code, rows[i].device,
                      match);
    }
}
END_TEST

START_TEST(malformed_ids_are_refused)
{
    static const char *const ids[] = {
        "", "gfx", "sm_80", "gfx90a:xnack", "gfx90a:xnack+:xnack-", "gfx90a:ecc+", "gfx90a ", NULL};
    umx_match match;
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        ck_assert_int_eq(umx_target_match(ids[i], MI250X, &match), UMX_ERR_INVALID);
        ck_assert_int_eq(umx_target_match(MI250X, ids[i], &match), UMX_ERR_INVALID);
    }
}
END_TEST

#define ENTRY_ID "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+"

struct sample {
    char magic[24];
    uint64_t count, offset, size, id_length;
    char id[40];
    Elf64_Ehdr code;
};

static const struct sample sample = {
    "__CLANG_OFFLOAD_BUNDLE__",
    1,
    offsetof(struct sample, code),
    sizeof(Elf64_Ehdr),
    sizeof ENTRY_ID - 1,
    ENTRY_ID,
    {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, 1, 64, 3},
     .e_machine = EM_AMDGPU,
     .e_flags = 0x73f},
};

START_TEST(a_bundle_in_memory_is_listed_and_extracted)
{
    umx_binary *binary;
    void *bytes;
    ck_assert_int_eq(umx_binary_open_memory(&sample, sizeof sample, &binary), UMX_OK);
    const umx_bundle *bundle = umx_binary_bundle(binary, 0);
    const umx_code_object *code = umx_binary_code_object(binary, 0);
    ck_assert_str_eq(umx_container_name(bundle->container), "plain");
    ck_assert_uint_eq(bundle->count, 1);
    ck_assert_uint_eq(bundle->bytes, sizeof sample);
    ck_assert_str_eq(code->target, "gfx90a:xnack+");
    ck_assert_str_eq(code->built_for, "gfx90a:xnack+");
    ck_assert_str_eq(umx_code_format_name(code->format), "elf");
    ck_assert_uint_eq(code->version, 5);
    ck_assert_ptr_null(umx_binary_bundle(binary, 1));
    ck_assert_ptr_null(umx_binary_code_object(binary, 1));
    ck_assert_ptr_null(umx_binary_kpack_path(binary, 0));
    ck_assert_uint_eq(umx_binary_traits(binary), 0);

    ck_assert_int_eq(umx_binary_extract(binary, 0, &bytes), UMX_OK);
    ck_assert_mem_eq(bytes, &sample.code, sizeof sample.code);
    free(bytes);
    ck_assert_int_eq(umx_binary_extract(binary, 1, &bytes), UMX_ERR_NOT_FOUND);
    umx_binary_close(binary);
}
END_TEST

START_TEST(every_truncation_is_refused)
{
    for (size_t size = 0; size < sizeof sample; size++) {
        umx_binary *binary;
        umx_status expected = size < sizeof sample.magic ? UMX_ERR_UNSUPPORTED : UMX_ERR_INVALID;
        ck_assert_int_eq(umx_binary_open_memory(&sample, size, &binary), expected);
        ck_assert_ptr_null(binary);
    }
}
END_TEST

START_TEST(what_is_listed_lies_within_the_bytes)
{
    unsigned seed = 4, opened = 0;
    for (int round = 0; round < 5000; round++) {
        struct sample changed = sample;
        umx_binary *binary;
        for (int i = 0; i < 2; i++)
            ((unsigned char *)&changed)[(size_t)rand_r(&seed) % sizeof changed] =
                (unsigned char)rand_r(&seed);
        if (umx_binary_open_memory(&changed, sizeof changed, &binary))
            continue;
        const umx_code_object *code = umx_binary_code_object(binary, 0);
        if (code && (code->offset > sizeof changed || code->bytes > sizeof changed - code->offset))
            ck_abort_msg("round %d lists bytes that are not there", round);
        opened++;
        umx_binary_close(binary);
    }
    ck_assert_uint_gt(opened, 100);
}
END_TEST

START_TEST(paths_that_are_not_binaries_say_why)
{
    umx_binary *binary;
    ck_assert_int_eq(umx_binary_open("/no/such/file", &binary), UMX_ERR_IO);
    ck_assert_str_eq(umx_last_error(), "/no/such/file: No such file or directory");
    ck_assert_int_eq(umx_binary_open("/dev/zero", &binary), UMX_ERR_IO);
    ck_assert_int_eq(umx_binary_open(NULL, &binary), UMX_ERR_INVALID);
    ck_assert_int_eq(umx_binary_open("/proc/self/exe", &binary), UMX_OK);
    ck_assert_uint_eq(umx_binary_traits(binary), UMX_BINARY_LOADABLE);
    ck_assert_ptr_null(umx_binary_bundle(binary, 0));
    umx_binary_close(binary);
}
END_TEST

Suite *test_suite(void)
{
    return suite_of("binary", (const TTest *[]){
                                  the_rule_names_the_nearest_reason, malformed_ids_are_refused,
                                  a_bundle_in_memory_is_listed_and_extracted,
                                  every_truncation_is_refused, what_is_listed_lies_within_the_bytes,
                                  paths_that_are_not_binaries_say_why, NULL});
}
