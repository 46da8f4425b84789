/* Blocks and their translations give the same registers, memory and counts as the plain loop, for
 * each sort of instruction. */
#include "emu/isa/engines.h"
#include "emu/isa/trial.h"
#include "journal/checker.h"
#include "support/suite.h"

START_TEST(arithmetic_agrees)
{
    for (unsigned i = 0; i < 40000; i++) {
        start_anew();
        check_code(append_arithmetic(code, true));
    }
}
END_TEST

/* v_add_co_u32 and v_addc_co_u32, which blocks join if the carry passes from one to the other. */
START_TEST(sums_in_halves_agree)
{
    for (unsigned i = 0; i < 3000; i++) {
        start_anew();
        for (unsigned half = 0; half < 2; half++) {
            code[2 * half] =
                0xd0000000 | (VOP2 + 0x19 + 3 * half) << 16 | 2 * !below(8) << 8 | below(VGPRS);
            code[2 * half + 1] = 2 * !below(8) << 18 | random_source() << 9 | random_source();
        }
        ck_assert(check_code(code + 4));
    }
}
END_TEST

/* Offsets in which groups of lanes walk an array, share an address or lie anywhere. */
static void fill_offsets(uint32_t *row, uint32_t base, uint32_t size, uint32_t lane_bytes)
{
    static const uint32_t strides[] = {0, 0, 2, 4, 8, 16, 24, 64, 68, 200, -4u};
    unsigned group = below(2) ? ISA_LANES : 1u << below(6);
    uint32_t stride = below(2) ? lane_bytes : strides[below(11)];
    uint32_t alignment = below(8) ? 4u << below(5) : 1, first = 0;
    for (unsigned lane = 0; lane < ISA_LANES; lane++) {
        if (lane % group == 0)
            first = below(size) / alignment * alignment;
        row[lane] = base + (first + lane % group * stride) % size;
    }
}

/* The addresses are in v2, or v[2:3]. */
static uint32_t memory_registers(void)
{
    return below(VGPRS) << 24 | below(VGPRS) << 8 | 2;
}

static uint32_t bytes_for_each_lane(const uint32_t *at)
{
    struct isa_instruction made;
    isa_decode(dispatch.target, at[0], at[1], &made);
    return made.opcode->bytes;
}

enum { FLAT = 0xdc000000, SCRATCH = FLAT | 1 << 14, GLOBAL = FLAT | 2 << 14, NO_BASE = 0x7f << 16 };

/* Any load or store, and now and then an atomic. Some loads are volatile on each target. */
static uint32_t random_access(void)
{
    return (below(16) ? 0x10 + below(0x16) : 0x40 + below(13)) << 18;
}

/* The data repeat all through 12 GiB around this address, so that lanes can have different high
 * words, and low words can wrap. */
#define MIRROR (UINT64_C(1) << 40)

static bool translate_with_mirror(void *context, uint64_t address, bool write,
                                  struct isa_page *page)
{
    const struct isa_memory *memory = context;
    if ((address >> 32) - (MIRROR >> 32) + 1 > 2)
        return memory->translate(NULL, address, write, page);
    bool found = memory->translate(NULL, (uintptr_t)data + address % DATA_BYTES, write, page);
    page->place = address >= MIRROR ? ISA_HOST : ISA_DEVICE;
    page->source = address / ISA_PAGE_BYTES % 3;
    return found;
}

static uint32_t *append_global(uint32_t *at)
{
    enum { COHERENT = 1 << 16 | 1 << 25, IMMEDIATE = 0x1fff };
    uint32_t form = below(3), size = below(2) ? DATA_BYTES - 128 : 256u << below(5);
    bool is_mirrored = below(2), has_far_lanes = is_mirrored && !below(3);
    uint64_t base = (is_mirrored ? MIRROR : (uintptr_t)data + 32) + 4 * below(9);
    uint32_t lowest = (form ? (uint32_t)base : 0) - (is_mirrored ? below(2) * size / 2 : 0);
    at[0] = (form == 2 ? FLAT : GLOBAL) | random_access() | (below(4) ? 0 : COHERENT) |
            (4 * below(16) - (form == 2 ? 0 : 32)) % (IMMEDIATE + 1);
    at[1] = memory_registers() | (form ? NO_BASE : 0);
    memcpy(start.s, &base, sizeof base);
    fill_offsets(start.v[2], lowest, size, bytes_for_each_lane(at));
    for (unsigned lane = 0; lane < ISA_LANES; lane++)
        start.v[3][lane] = (uint32_t)(base >> 32) - !below(has_far_lanes ? 3 : 4000);
    return at + 2;
}

/* A flat access to LDS or to private memory, in which a lane may stray into the other. */
static uint32_t *append_flat(uint32_t *at)
{
    uint64_t apertures[] = {ISA_LDS_APERTURE, ISA_SCRATCH_APERTURE};
    unsigned which = below(2);
    at[0] = FLAT | random_access() | 4 * below(4);
    at[1] = memory_registers() | NO_BASE;
    fill_offsets(start.v[2], 0, which ? PRIVATE_BYTES - 28 : LDS_BYTES, bytes_for_each_lane(at));
    for (unsigned lane = 0; lane < ISA_LANES; lane++)
        start.v[3][lane] = (uint32_t)(apertures[which ^ !below(1000)] >> 32);
    return at + 2;
}

/* A scratch instruction, or a buffer instruction whose descriptor is in s[4:7]. */
static uint32_t *append_private(uint32_t *at)
{
    enum { BUFFER_ACCESS = 0xe0000000, SWIZZLED = 1u << 31 };
    uint32_t offset = below(4) ? 4 * below(4) : below(16), has_row = below(2);
    bool is_buffer = below(2);
    start.s[0] = 4 * below(4) * (is_buffer ? ISA_LANES : 1);
    start.s[4] = 4 * below(2) * ISA_LANES;
    start.s[5] = SWIZZLED;
    at[0] = random_access() | offset;
    at[1] = memory_registers();
    if (is_buffer) {
        at[0] |= BUFFER_ACCESS | has_row << 12;
        at[1] = (at[1] & 0xffff) | 1 << 16;
    } else {
        at[0] |= SCRATCH | (dispatch.target == ISA_GFX942 ? has_row << 13 : 0);
        at[1] |= below(2) ? NO_BASE : 0;
    }
    fill_offsets(start.v[2], 0, PRIVATE_BYTES - (below(8) ? 48 : 0), bytes_for_each_lane(at));
    return at + 2;
}

static uint32_t *append_lds(uint32_t *at)
{
    struct isa_instruction made;
    do {
        at[0] = 0xd8000000 | below(256) << 17 | below(2) << 8 | 4 * below(2);
        at[1] = memory_registers() | below(VGPRS) << 16;
        isa_decode(dispatch.target, at[0], at[1], &made);
    } while (!made.run || !made.opcode->bytes || made.opcode->atomic);
    fill_offsets(start.v[2], 0, below(4) ? LDS_BYTES / 2 : LDS_BYTES, made.opcode->bytes);
    return at + 2;
}

static uint32_t *append_scalar_load(uint32_t *at)
{
    memcpy(start.s, &data, sizeof(uint64_t));
    dispatch.arguments = (uintptr_t)data + 64;
    at[0] = 0xc0020000 | below(5) << 18 | (4 + 4 * below(4)) << 6;
    at[1] = 4 * below(40) + (below(2) ? 0 : ISA_PAGE_BYTES - 80);
    return at + 2;
}

static void observe(struct checker_visit *visit, const struct checker_access *access)
{
    (void)visit;
    uint64_t facts[] = {access->way, access->instruction, access->is_uniform,
                        access->addresses ? access->lanes : access->offset << 16 | access->bytes};
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        *observed = *observed * 1000003 + facts[i];
}

static uint32_t *append_access(uint32_t *at, unsigned sort)
{
    static uint32_t *(*const appenders[])(uint32_t *) = {
        append_global,  append_global, append_global, append_flat,
        append_private, append_lds,    append_lds,    append_scalar_load};
    uint32_t *end = appenders[sort % (sizeof appenders / sizeof *appenders)](at);
    *end = S_WAITCNT;
    return end + below(2);
}

START_TEST(memory_accesses_agree)
{
    enum { PROGRAMS = 16000 };
    static struct isa_memory own;
    unsigned finished = 0, turns = 0;
    own = machine_memory;
    machine_memory.translate = translate_with_mirror;
    machine_memory.context = &own;
    for (unsigned i = 0; i < PROGRAMS; i++) {
        start_anew();
        machine_kind(data)->uncached = !below(4);
        machine_kind(data)->visit = below(8) ? NULL : (void *)&own;
        machine_memory.observe = machine_kind(data)->visit ? observe : NULL;
        uint32_t *end = code;
        for (unsigned count = below(2) ? 1 : 1 + below(3); count; count--)
            end = append_access(end, i);
        finished += check_code(below(8) ? end : append_loop(end));
        turns += plain.turns;
    }
    machine_memory = own;
    ck_assert_uint_gt(finished, PROGRAMS / 2);
    ck_assert_uint_gt(turns, 10);
}
END_TEST

/* Any operation of VOP1, VOP2 or VOPC, and most often v_mov_b32. */
static uint32_t *append_dpp(uint32_t *at)
{
    enum { DPP = 250, V_MOV_B32 = 0x7e000200, VOP1_CODE = 0x7e000000 };
    for (;;) {
        struct isa_instruction made;
        uint32_t operations[] = {V_MOV_B32, VOP1_CODE | below(0x60) << 9,
                                 below(63) << 25 | below(VGPRS) << 9};
        at[0] = operations[below(3)] | below(VGPRS) << 17 | DPP;
        at[1] = (below(2) ? 0xff : below(256)) << 24 | few_bits(4) << 20 | below(2) << 19 |
                (below(4) ? 0x100 + below(0x60) : below(0x100)) << 8 | below(VGPRS);
        isa_decode(dispatch.target, at[0], at[1], &made);
        if (made.run && !isa_is_half(made.opcode->result) && !isa_is_half(made.opcode->sources[0]))
            return at + 2;
    }
}

/* ds_swizzle_b32, ds_permute_b32 or ds_bpermute_b32. */
static uint32_t *append_permutation(uint32_t *at)
{
    at[0] = 0xd8000000 | (0x3d + below(3)) << 17 | below(0xc100);
    at[1] = memory_registers();
    return at + 2;
}

/* v_readfirstlane_b32, v_readlane_b32 or v_writelane_b32. */
static uint32_t *append_one_lane(uint32_t *at)
{
    static const uint32_t numbers[] = {VOP1 + 0x02, VOP3 + 0x289, VOP3 + 0x28a};
    at[0] = 0xd0000000 | numbers[below(3)] << 16 | (below(16) ? below(VGPRS) : ISA_EXEC);
    at[1] = random_source() << 9 | random_source();
    return at + 2;
}

START_TEST(values_cross_lanes_alike)
{
    static uint32_t *(*const appenders[])(uint32_t *) = {append_dpp, append_dpp, append_permutation,
                                                         append_one_lane};
    enum { PROGRAMS = 4000 };
    unsigned finished = 0;
    for (unsigned i = 0; i < PROGRAMS; i++) {
        start_anew();
        finished += check_code(appenders[i % 4](code));
    }
    ck_assert_uint_gt(finished, PROGRAMS * 9 / 10);
}
END_TEST

static uint32_t *append_scalar(uint32_t *at)
{
    for (;;) {
        struct isa_instruction made;
        uint32_t *end = machine_append_random(dispatch.target, at, &seed);
        isa_decode(dispatch.target, at[0], at[1], &made);
        bool is_sopp = made.number >= SOPP && made.number < SMEM;
        if (made.number >= SOP2 && made.number < SMEM && (!is_sopp || !below(20)))
            return end;
    }
}

/* Now and then the code is longer than all the room for blocks. */
START_TEST(branching_code_agrees)
{
    enum { PROGRAMS = 1500 };
    unsigned finished = 0, turns = 0;
    may_use_any_register = true;
    for (unsigned i = 0; i < PROGRAMS; i++) {
        start_anew();
        uint32_t *end = code;
        for (unsigned count = i % 750 ? below(100) : 40000; count; count--) {
            uint32_t *branch = below(4) ? NULL : end++;
            end = i % 750 && below(2) ? append_scalar(end) : append_arithmetic(end, false);
            if (branch)
                *branch = (S_BRANCHES + (below(6) << 16)) | (uint32_t)(end - branch - 1);
        }
        finished += check_code(end);
        turns += plain.turns;
    }
    ck_assert_uint_gt(finished, PROGRAMS / 4);
    ck_assert_uint_gt(turns, PROGRAMS / 4);
}
END_TEST

/* The second wave of the later dispatch lies where the earlier one had its LDS. */
START_TEST(constants_do_not_depend_on_an_earlier_dispatch)
{
    static const uint32_t fill_lds[] = {
        0x24020082,             /* v_lshlrev_b32 v1, 2, v0 */
        0x7e0402c1,             /* v_mov_b32 v2, -1 */
        0xd81a0000, 0x00000201, /* ds_write_b32 v1, v2 */
        S_ENDPGM,
    };
    static const uint32_t compare_constants[] = {
        0xbf078281, /* s_cmp_lg_u32 1, 2 */
        0xbf850001, /* s_cbranch_scc1 1 */
        0xbf920002, /* s_trap 2 */
        S_ENDPGM,
    };
    start_anew();
    struct isa_dispatch earlier = machine_code(memcpy(code, fill_lds, sizeof fill_lds), NULL);
    earlier.lds_bytes = LDS_BYTES;
    earlier.private_bytes = 8192;
    ck_assert_int_eq(machine_run(earlier).end, ISA_DONE);
    struct isa_dispatch later =
        machine_code(memcpy(code, compare_constants, sizeof compare_constants), NULL);
    later.grid[0] = later.workgroup[0] = 2 * ISA_LANES;
    ck_assert_int_eq(machine_run(later).end, ISA_DONE);
}
END_TEST

Suite *test_suite(void)
{
    if (isa_best_executor(NULL) == isa_execute)
        suite_skip("needs a host with AVX2");
    return suite_of(
        "engines", (const TTest *[]){arithmetic_agrees, sums_in_halves_agree, memory_accesses_agree,
                                     values_cross_lanes_alike, branching_code_agrees,
                                     constants_do_not_depend_on_an_earlier_dispatch, NULL});
}
