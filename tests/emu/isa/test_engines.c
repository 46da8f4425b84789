/* Blocks give the same registers, memory and counts as the plain loop, for each width of vectors
 * that this host has. Each test runs random code twice from one random state. */
#include "emu/isa/core/decode.h"
#include "emu/isa/engines.h"
#include "emu/isa/machine.h"
#include "emu/isa/worker.h"
#include "support/suite.h"

#define S_ENDPGM 0xbf810000
#define S_WAITCNT 0xbf8c0000
#define S_BRANCHES 0xbf840000

/** The code uses so few registers that sources and destinations often overlap. */
enum { VGPRS = 8, ROWS_KEPT = VGPRS + 8, SGPRS = 8 };
enum { DATA_BYTES = 8 * ISA_PAGE_BYTES, LDS_BYTES = 2048, CODE_BYTES = 1 << 20, BUDGET = 50 };

struct state {
    uint32_t s[ISA_SGPRS], v[ROWS_KEPT][ISA_LANES];
    uint32_t data[DATA_BYTES / 4], lds[LDS_BYTES / 4];
    uint32_t mode, scc, turns;
    uint64_t cycles;
    struct isa_result result;
};

static uint32_t *code, *data;
static struct isa_dispatch dispatch;
static struct state start, plain, quick;
static bool may_use_any_register;
static uint64_t seed = 1;

static uint32_t below(uint32_t limit)
{
    return (uint32_t)(machine_random(&seed) % limit);
}

static void run(isa_executor *execute, struct state *end)
{
    static struct isa_wave wave;
    struct isa_worker *worker = isa_worker_take(&machine_memory);
    struct isa_core *core = &worker->core;
    core->dispatch = &dispatch;
    core->tlb.reuse = isa_reuse_take();
    isa_begin_stretch(core);
    *end = start;
    memset(&wave, 0, may_use_any_register ? sizeof wave : offsetof(struct isa_wave, v));
    wave.core = core;
    wave.pc = (uintptr_t)code;
    wave.lds = (unsigned char *)end->lds;
    wave.lds_bytes = LDS_BYTES;
    wave.mode = start.mode;
    memcpy(wave.s, start.s, sizeof start.s);
    memcpy(wave.v, start.v, sizeof start.v);
    memcpy(data, start.data, sizeof start.data);
    while (execute(&wave, BUDGET) < ISA_ENDED)
        end->turns++;
    isa_reuse_finish(core->tlb.reuse, &core->result.counts);
    memcpy(end->s, wave.s, sizeof end->s);
    memcpy(end->v, wave.v, sizeof end->v);
    memcpy(end->data, data, sizeof end->data);
    end->mode = wave.mode;
    end->scc = wave.scc;
    end->cycles = wave.cycles;
    end->result = core->result;
    isa_worker_return(worker);
}

/* Which NaN an operation gives depends on the order in which the compiler names its operands. */
static void forget_nans(struct state *state, const struct isa_instruction *instruction)
{
    unsigned type = instruction->opcode->result;
    if (!isa_is_float(type) || instruction->number >= SOP2 || instruction->destination >= VGPRS)
        return;
    uint32_t(*rows)[ISA_LANES] = &state->v[instruction->destination];
    for (unsigned lane = 0; lane < ISA_LANES; lane++) {
        if (type == ISA_F64 && ((rows[1][lane] & INT32_MAX) | !!rows[0][lane]) > 0x7ff00000)
            rows[0][lane] = rows[1][lane] = UINT32_MAX;
        for (unsigned half = 0; type == ISA_F32 && half < 2; half++)
            if ((rows[half][lane] & INT32_MAX) > 0x7f800000)
                rows[half][lane] = UINT32_MAX;
    }
}

#define CHECK_SAME(field)                                                                       \
    if (memcmp(&plain.field, &quick.field, sizeof plain.field) != 0)                            \
    ck_abort_msg("%s differs with %s, for code that starts with %s (%08x %08x)", #field, width, \
                 name, code[0], code[1])

static void compare(const char *width, const struct isa_instruction *first)
{
    char name[ISA_NAME_BYTES];
    isa_name(first, name);
    CHECK_SAME(result.end);
    CHECK_SAME(result.pc);
    if (plain.result.end != ISA_DONE) {
        CHECK_SAME(result.address);
        return;
    }
    CHECK_SAME(s);
    CHECK_SAME(v);
    CHECK_SAME(data);
    CHECK_SAME(lds);
    CHECK_SAME(mode);
    CHECK_SAME(scc);
    CHECK_SAME(turns);
    CHECK_SAME(cycles);
    CHECK_SAME(result.counts);
}

/** @return Whether the code ran to its end. */
static bool check_code(uint32_t *end)
{
    static const char *const widths[] = {"avx2", "avx512"};
    struct isa_instruction first;
    isa_decode(dispatch.target, code[0], code[1], &first);
    *end = S_ENDPGM;
    run(isa_execute, &plain);
    forget_nans(&plain, &first);
    for (unsigned i = 0; i < 2; i++) {
        run(isa_best_executor(widths[i]), &quick);
        forget_nans(&quick, &first);
        compare(widths[i], &first);
    }
    return plain.result.end == ISA_DONE;
}

static uint32_t random_word(unsigned sort)
{
    static const uint32_t edges[] = {0,          1,          UINT32_MAX, 0x80000000, 0x7f800000,
                                     0x7ff00000, 0x00800000, 0x00100000, 0x3f800000, 0x3ff00000};
    uint32_t bits = (uint32_t)machine_random(&seed);
    uint32_t words[] = {bits, (bits & 0x8fffffff) + 0x38000000, edges[below(10)], bits % 70};
    return words[sort < 4 ? sort : below(4)];
}

static uint64_t random_lanes(void)
{
    uint64_t masks[] = {UINT64_MAX,
                        UINT64_MAX,
                        UINT64_MAX >> below(64),
                        UINT64_MAX << below(64),
                        machine_random(&seed),
                        below(2)};
    return masks[below(6)];
}

static void start_anew(void)
{
    static const uint32_t modes[] = {0xf0, 0xf0, 0xf0, 0xf0, 0xf0, 0xc0, 0xf5};
    if (!code) {
        code = machine_alloc(CODE_BYTES);
        data = machine_alloc(DATA_BYTES);
        for (size_t i = 0; i < DATA_BYTES / 4; i++)
            start.data[i] = start.lds[i % (LDS_BYTES / 4)] = random_word(0);
    }
    unsigned sort = below(5);
    for (unsigned i = 0; i < ISA_SGPRS; i++)
        start.s[i] = random_word(sort);
    for (unsigned i = 0; i < (VGPRS + 1) * ISA_LANES; i++)
        start.v[i / ISA_LANES][i % ISA_LANES] = random_word(sort);
    memcpy(&start.s[ISA_EXEC], &(uint64_t){random_lanes()}, sizeof(uint64_t));
    memcpy(&start.s[ISA_VCC], &(uint64_t){below(2) ? random_lanes() : 0}, sizeof(uint64_t));
    start.mode = modes[below(7)];
    dispatch.target = below(ISA_TARGETS);
}

static uint32_t random_source(void)
{
    static const uint32_t others[] = {ISA_VCC, ISA_EXEC, 128, 131, 193, 242, ISA_SCC};
    return below(3) ? 256 + below(VGPRS) : below(2) ? below(SGPRS) : others[below(7)];
}

static uint32_t few_bits(unsigned width)
{
    uint32_t bits = below(1u << width);
    return bits & below(1u << width);
}

/* Any operation of the vector ALU, in the long encoding, with a few modifiers. */
static uint32_t *append_arithmetic(uint32_t *at, bool with_floats)
{
    for (;;) {
        struct isa_instruction made;
        uint32_t number = below(SOP2), modifiers = below(3) ? 0 : few_bits(8);
        at[0] = 0xd0000000 | number << 16 | modifiers << 8 | below(VGPRS);
        at[1] = (below(3) ? 0 : few_bits(5)) << 27 | random_source() << 18 | random_source() << 9 |
                random_source();
        isa_decode(dispatch.target, at[0], at[1], &made);
        const struct isa_opcode *opcode = made.opcode;
        bool has_floats = isa_is_float(opcode->result) || isa_is_float(opcode->sources[0]);
        bool has_halves = isa_is_half(opcode->result) || isa_is_half(opcode->sources[0]);
        if (made.run && !opcode->matrix && !(has_floats && (!with_floats || has_halves)))
            return at + made.bytes / 4;
    }
}

START_TEST(arithmetic_agrees)
{
    for (unsigned i = 0; i < 30000; i++) {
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
static void fill_offsets(uint32_t *row, uint32_t base, uint32_t size)
{
    static const uint32_t strides[] = {0, 4, 4, 8, 8, 16, 16, 24, -4u};
    unsigned group = below(2) ? ISA_LANES : 1u << below(6);
    uint32_t stride = strides[below(9)], alignment = below(8) ? 4u << below(5) : 1, first = 0;
    for (unsigned lane = 0; lane < ISA_LANES; lane++) {
        if (lane % group == 0)
            first = below(size) / alignment * alignment;
        row[lane] = base + (first + lane % group * stride) % size;
    }
}

static uint32_t memory_registers(void)
{
    return below(VGPRS) << 24 | below(VGPRS) << 8;
}

static uint32_t *append_global(uint32_t *at)
{
    enum { FLAT = 0, GLOBAL = 2, NO_BASE = 0x7f };
    uint32_t form = below(3), operation = (below(2) ? 0x14 : 0x1c) + below(4), shift = 4 * below(9);
    uint64_t base = (uintptr_t)data + shift;
    memcpy(start.s, &base, sizeof base);
    fill_offsets(start.v[2], form ? (uint32_t)base : 0, below(2) ? DATA_BYTES - 128 : 4096);
    for (unsigned lane = 0; lane < ISA_LANES; lane++)
        start.v[3][lane] = (uint32_t)(base >> 32) + !below(4000);
    at[0] = 0xdc000000 | operation << 18 | (form == 2 ? FLAT : GLOBAL) << 14 | 4 * below(16);
    at[1] = memory_registers() | (form ? NO_BASE : 0) << 16 | 2;
    return at + 2;
}

static uint32_t *append_lds(uint32_t *at)
{
    static const uint32_t operations[] = {0x0d, 0x0e, 0x0f, 0x4d, 0x4e, 0x4f, 0xdf,
                                          0x36, 0x37, 0x38, 0x76, 0x77, 0x78, 0xff};
    fill_offsets(start.v[2], 0, below(4) ? LDS_BYTES / 2 : LDS_BYTES);
    at[0] = 0xd8000000 | operations[below(14)] << 17 | below(2) << 8 | 4 * below(2);
    at[1] = memory_registers() | below(VGPRS) << 16 | 2;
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

START_TEST(memory_accesses_agree)
{
    static uint32_t *(*const appenders[])(uint32_t *) = {append_global, append_global, append_lds,
                                                         append_scalar_load};
    enum { PROGRAMS = 12000 };
    unsigned finished = 0;
    for (unsigned i = 0; i < PROGRAMS; i++) {
        start_anew();
        machine_kind(data)->uncached = !below(4);
        uint32_t *end = code;
        for (unsigned count = 1 + below(3); count; count--) {
            end = appenders[i % 4](end);
            *end = S_WAITCNT;
            end += below(2);
        }
        finished += check_code(end);
    }
    ck_assert_uint_gt(finished, PROGRAMS / 2);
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
    return suite_of("engines",
                    (const TTest *[]){arithmetic_agrees, sums_in_halves_agree,
                                      memory_accesses_agree, branching_code_agrees,
                                      constants_do_not_depend_on_an_earlier_dispatch, NULL});
}
