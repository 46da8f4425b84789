/* Code and dispatches that are wrong must end with a reason, and never crash the interpreter. */
#include "emu/isa/machine.h"
#include "support/suite.h"

#include <string.h>

#define S_ENDPGM 0xbf810000
#define S_NOP 0xbf800000

static struct isa_result run_on(enum isa_target target, uint32_t word, uint32_t next)
{
    static uint32_t *code;
    if (!code)
        code = machine_alloc(ISA_PAGE_BYTES);
    memcpy(code, (uint32_t[]){word, next, S_ENDPGM}, 3 * sizeof *code);
    struct isa_dispatch dispatch = machine_code(code, NULL);
    dispatch.target = target;
    struct isa_result result = machine_run(dispatch);
    ck_assert(result.end == ISA_DONE || result.pc == (uintptr_t)code);
    return result;
}

static struct isa_result run_words(uint32_t word, uint32_t next)
{
    return run_on(ISA_GFX90A, word, next);
}

static void check_refusal(struct isa_result result, const char *message)
{
    ck_assert_int_eq(result.end, ISA_UNSUPPORTED);
    ck_assert_str_eq(result.message, message);
}

START_TEST(a_sample_of_linear_memory_names_the_right_call)
{
    const uint32_t words[] = {0xbe830081 /* s_mov_b32 s3, 1 */, 0xf0800100, 0, S_ENDPGM};
    check_refusal(
        machine_run(machine_code(memcpy(machine_alloc(sizeof words), words, sizeof words), NULL)),
        "image_sample with linear memory, which only tex1Dfetch() can read");
}
END_TEST

START_TEST(what_cannot_run_is_named)
{
    check_refusal(run_words(0xd1c40000, 0x04020300), "v_cubeid_f32 (d1c40000 04020300)");
    check_refusal(run_words(0xf0040100, 0), "an image instruction (f0040100 00000000)");
    check_refusal(run_words(0xf0000100, 0), "image_load with a cube, mipmaps or no image");
    check_refusal(run_words(0xffffffff, 0), "an unknown instruction (ffffffff)");
    check_refusal(run_words(0xbf900001, S_NOP), "s_sendmsg 1");
}
END_TEST

START_TEST(each_target_refuses_what_only_the_other_has)
{
    const uint32_t mac = 0x2c000000, move_pair = 0x7e007080, read_xcc_id = 0xb880f814;
    ck_assert_int_eq(run_on(ISA_GFX90A, mac, S_NOP).end, ISA_DONE);
    check_refusal(run_on(ISA_GFX942, mac, S_NOP), "v_mac_f32 (not an instruction of gfx942)");
    ck_assert_int_eq(run_on(ISA_GFX942, move_pair, S_NOP).end, ISA_DONE);
    check_refusal(run_words(move_pair, S_NOP), "v_mov_b64 (not an instruction of gfx90a)");
    ck_assert_int_eq(run_on(ISA_GFX942, read_xcc_id, S_NOP).end, ISA_DONE);
    check_refusal(run_words(read_xcc_id, S_NOP), "s_getreg_b32 of register 20");
    check_refusal(run_on(ISA_GFX942, 0xd3d50000, 0x04020300),
                  "v_mfma_i32_16x16x16i8 (not an instruction of gfx942)");
}
END_TEST

START_TEST(code_can_be_replaced_at_the_same_address)
{
    ck_assert_int_eq(run_words(S_NOP, S_NOP).end, ISA_DONE);
    ck_assert_int_eq(run_words(0xbf920002 /* s_trap 2 */, S_NOP).end, ISA_TRAP);
    ck_assert_uint_eq(run_words(S_NOP, S_NOP).counts.instructions, 3);
}
END_TEST

static void note_event(void *context, uint32_t event)
{
    *(uint32_t *)context = event;
}

START_TEST(an_interrupt_carries_its_event)
{
    static uint32_t event;
    machine_memory.context = &event;
    machine_memory.interrupt = note_event;
    ck_assert_int_eq(run_words(0xbefc00a5 /* s_mov_b32 m0, 37 */, 0xbf900001).end, ISA_DONE);
    ck_assert_uint_eq(event, 37);
}
END_TEST

START_TEST(fetching_stops_at_the_end_of_the_code)
{
    uint32_t *end = (uint32_t *)machine_alloc(ISA_PAGE_BYTES) + ISA_PAGE_BYTES / 4;
    end[-1] = S_ENDPGM;
    ck_assert_int_eq(machine_run(machine_code(end - 1, NULL)).end, ISA_DONE);
    end[-1] = 0xbe8000ff; /* s_mov_b32 with a literal */
    struct isa_result result = machine_run(machine_code(end - 1, NULL));
    ck_assert(result.end == ISA_FAULT && result.address == (uintptr_t)end);
    result = machine_run(machine_code(NULL, NULL));
    ck_assert(result.end == ISA_FAULT && result.address == 0);
}
END_TEST

static void change_loop(void *code, uint32_t event)
{
    (void)event;
    *(uint32_t *)code = S_ENDPGM;
    machine_epoch++;
}

START_TEST(a_new_epoch_reaches_a_loop_that_reads_nothing)
{
    uint32_t *code = machine_alloc(ISA_PAGE_BYTES);
    memcpy(code, (uint32_t[]){0xbf900001 /* s_sendmsg */, 0xbf82fffe /* s_branch back */}, 8);
    machine_memory.context = code;
    machine_memory.interrupt = change_loop;
    struct isa_result result = machine_run(machine_code(code, NULL));
    ck_assert_int_eq(result.end, ISA_DONE);
}
END_TEST

START_TEST(impossible_dispatches_are_refused)
{
    const struct isa_dispatch good = machine_code(NULL, NULL);
    struct isa_dispatch bad = good;
    bad.workgroup[1] = 17;
    check_refusal(machine_run(bad), "a workgroup of 64 x 17 x 1 work-items");
    bad.workgroup[1] = 0;
    check_refusal(machine_run(bad), "a workgroup of 64 x 0 x 1 work-items");
    bad = good;
    bad.lds_bytes = 65537;
    check_refusal(machine_run(bad), "65537 bytes of LDS");
    bad = good;
    bad.private_bytes = UINT32_MAX;
    check_refusal(machine_run(bad), "4294967295 bytes of private memory");
    bad = good;
    memset(bad.grid, 0xff, sizeof bad.grid);
    check_refusal(machine_run(bad), "a grid of more than 2^63 workgroups");
    bad = good;
    bad.descriptor = 64;
    ck_assert_int_eq(machine_run(bad).end, ISA_FAULT);
    bad.grid[2] = 0;
    ck_assert_int_eq(machine_run(bad).end, ISA_DONE);
}
END_TEST

START_TEST(random_instructions_end_with_a_reason)
{
    enum { PROGRAMS = 20000, LENGTH = 16 };
    uint32_t *code = machine_map(ISA_PAGE_BYTES, (struct isa_page){0});
    void *data = machine_alloc(ISA_PAGE_BYTES);
    unsigned ends[ISA_UNSUPPORTED + 1] = {0};
    uint64_t seed = 1;
    for (unsigned program = 0; program < PROGRAMS; program++) {
        enum isa_target target = program % ISA_TARGETS;
        uint32_t *end = code;
        for (unsigned i = 0; i < LENGTH; i++)
            end = machine_append_random(target, end, &seed);
        *end = S_ENDPGM;
        struct isa_dispatch dispatch = machine_code(code, data);
        dispatch.target = target;
        dispatch.lds_bytes = dispatch.private_bytes = program % 3 * 512;
        ends[machine_run(dispatch).end]++;
    }
    ck_assert_uint_gt(ends[ISA_DONE], PROGRAMS / 100);
    ck_assert_uint_gt(ends[ISA_FAULT], PROGRAMS / 100);
}
END_TEST

Suite *test_suite(void)
{
    return suite_of(
        "bad code",
        (const TTest *[]){
            what_cannot_run_is_named, a_sample_of_linear_memory_names_the_right_call,
            each_target_refuses_what_only_the_other_has, code_can_be_replaced_at_the_same_address,
            an_interrupt_carries_its_event, fetching_stops_at_the_end_of_the_code,
            a_new_epoch_reaches_a_loop_that_reads_nothing, impossible_dispatches_are_refused,
            random_instructions_end_with_a_reason, NULL});
}
