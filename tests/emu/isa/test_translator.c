/* What only the translator can get wrong: values that pass from one instruction to the next in the
 * host's registers, scalar instructions that overtake vector ones, and code that is kept. */
#include "emu/isa/trial.h"
#include "emu/isa/worker.h"
#include "support/suite.h"

#include <sys/prctl.h>
#include <unistd.h>

enum { FIRST_VGPR = 256, FIRST_FLAG = SGPRS, FLAGS = 9, NAN_FLAG = 30, NAN_ROW = ROWS_KEPT - 1 };
enum { OFFSETS_ROW = NAN_ROW - 1, BASE = 32, SDWA = 249, ONE = 129 };

/** What the instructions of one program choose from. */
static struct {
    unsigned vgprs;
    /** The bits of a NaN may differ. So such code marks the lanes that have had one, and keeps
     *  its flags, through which those lanes could reach the others, apart from its data. */
    bool has_floats;
} program;

static uint32_t any_flag(void)
{
    if (!below(3))
        return ISA_VCC;
    return program.has_floats || below(2) ? FIRST_FLAG + 2 * below(FLAGS) : below(SGPRS);
}

static uint32_t any_scalar(void)
{
    if (!below(3))
        return below(2) ? 128 + below(81) : 240 + below(9);
    return program.has_floats ? below(SGPRS - 1) : below(8) ? any_flag() : ISA_EXEC;
}

/* Pairs are mostly aligned, so that a 64-bit result is often the next one's source. */
static uint32_t any_vgpr(void)
{
    return below(program.vgprs) & (below(3) ? ~1u : ~0u);
}

static uint32_t any_source(void)
{
    return below(4) ? FIRST_VGPR + any_vgpr() : any_scalar();
}

static uint32_t *append_long(uint32_t *at, uint32_t number, uint32_t to, uint32_t a, uint32_t b,
                             uint32_t c)
{
    at[0] = 0xd0000000 | number << 16 | to;
    at[1] = c << 18 | b << 9 | a;
    return at + 2;
}

static void write_with_modifiers(uint32_t *at)
{
    uint32_t number = below(8) ? VOP2 + below(SOP2 - VOP2) : below(VOP2);
    const struct isa_opcode *opcode = isa_find_opcode(dispatch.target, number);
    bool reads_flag = opcode->traits & FLAG_IN && opcode->sources[2] == ISA_NONE;
    uint32_t to = number < VOP2 ? any_flag() : any_vgpr();
    uint32_t modifiers = below(4) ? 0 : few_bits(8);
    if (number >= VOP2 && opcode->traits & FLAG_OUT)
        modifiers = any_flag();
    append_long(at, number, modifiers << 8 | to, any_source(), any_source(),
                reads_flag ? any_flag() : any_source());
    at[1] |= (below(4) ? 0 : few_bits(5)) << 27;
}

static void write_with_fields(uint32_t *at)
{
    at[0] = below(62) << 25 | any_vgpr() << 17 | any_vgpr() << 9 | SDWA;
    at[1] = below(64) << 24 | below(64) << 16 | below(3) << 11 | below(7) << 8 | any_vgpr();
}

static bool is_vector_that_suits(const struct isa_instruction *made)
{
    const struct isa_opcode *opcode = made->opcode;
    if (!made->run || !opcode->lanes || (opcode->traits & SETS_EXEC && program.has_floats))
        return false;
    if (!isa_is_float(opcode->result))
        return !(opcode->traits & MIXED) && opcode->sources[0] != ISA_F16;
    return program.has_floats && opcode->result != ISA_F16 && !made->modifiers.field.width;
}

static uint32_t *append_nan_mark(uint32_t *at, const struct isa_instruction *made)
{
    enum { V_CMP_U_F32 = VOPC + 0x48, V_CMP_U_F64 = VOPC + 0x68, V_CNDMASK_B32 = VOP2 };
    uint32_t test = isa_is_wide(made->opcode->result) ? V_CMP_U_F64 : V_CMP_U_F32;
    for (unsigned i = 0; i < (made->opcode->traits & PACKED ? 2 : 1); i++) {
        uint32_t result = FIRST_VGPR + made->destination + i;
        at = append_long(at, test, NAN_FLAG, result, result, 0);
        at = append_long(at, V_CNDMASK_B32, NAN_ROW, FIRST_VGPR + NAN_ROW, ONE, NAN_FLAG);
    }
    return at;
}

static uint32_t *append_vector(uint32_t *at)
{
    struct isa_instruction made;
    do {
        (below(30) ? write_with_modifiers : write_with_fields)(at);
        isa_decode(dispatch.target, at[0], at[1], &made);
    } while (!is_vector_that_suits(&made));
    at += made.bytes / 4;
    return isa_is_float(made.opcode->result) ? append_nan_mark(at, &made) : at;
}

static bool is_scalar_that_suits(const struct isa_instruction *made)
{
    enum { S_GETPC = SOP1 + 0x1c, S_RFE = SOP1 + 0x1f, S_SET_GPR_IDX_ON = SOPC + 0x11 };
    if (!made->run || (made->number >= S_GETPC && made->number <= S_RFE))
        return false;
    return !program.has_floats ||
           !(made->opcode->traits & SAVES_EXEC || made->number == S_SET_GPR_IDX_ON);
}

static uint32_t *append_scalar(uint32_t *at)
{
    enum { S_MOV_B32 = 0xbe800000, LITERAL = 255 };
    struct isa_instruction made;
    do {
        uint32_t to = program.has_floats ? below(SGPRS - 1) : below(30) ? any_flag() : ISA_EXEC;
        const uint32_t words[] = {
            0x80000000 | below(0x35) << 23 | to << 16 | any_scalar() << 8 | any_scalar(),
            0xb0000000 | below(0x10) << 23 | to << 16 | below(0x10000),
            0xbe800000 | to << 16 | below(below(2) ? 6 : 0x28) << 8 | any_scalar(),
            0xbf000000 | below(0x14) << 16 | any_scalar() << 8 | any_scalar(),
            S_MOV_B32 | to << 16 | LITERAL,
        };
        at[0] = words[below(sizeof words / sizeof *words)];
        at[1] = random_word(4);
        isa_decode(dispatch.target, at[0], at[1], &made);
    } while (!is_scalar_that_suits(&made));
    return at + made.bytes / 4;
}

/* Loads or stores 1 to 4 words for each lane, which decides whether their registers are needed. */
static uint32_t *append_access(uint32_t *at)
{
    uint32_t first = below(program.vgprs > 4 ? program.vgprs - 3 : 1);
    at[0] = 0xdc008000 | ((below(2) ? 0x14 : 0x1c) + below(4)) << 18;
    at[1] = first << 24 | BASE << 16 | first << 8 | OFFSETS_ROW;
    return at + 2;
}

static uint32_t *append_scalar_load(uint32_t *at)
{
    at[0] = 0xc0020000 | below(3) << 18 | 4 * below(2) << 6 | BASE / 2;
    at[1] = 4 * below(40);
    at[2] = S_WAITCNT;
    return at + 2 + below(2);
}

static uint32_t *append_any(uint32_t *at, unsigned scalars_in_8)
{
    if (below(8) < scalars_in_8)
        return below(8) ? append_scalar(at) : append_scalar_load(at);
    return program.has_floats || below(8) ? append_vector(at) : append_access(at);
}

static void forget_lanes_with_nans(struct state *state)
{
    for (unsigned lane = 0; lane < ISA_LANES; lane++) {
        if (!state->v[NAN_ROW][lane])
            continue;
        for (unsigned row = 0; row < NAN_ROW; row++)
            state->v[row][lane] = 0;
        for (unsigned pair = FIRST_FLAG; pair <= ISA_VCC; pair += 2)
            state->s[pair + lane / 32] &= ~(1u << lane % 32);
    }
}

static void start_program(bool has_floats)
{
    unsigned sort = has_floats && below(4) ? 1 : below(5);
    start_anew();
    program.vgprs = below(2) ? 2 + below(6) : 2 + below(OFFSETS_ROW - 3);
    program.has_floats = has_floats;
    may_use_any_register = true;
    forget_differences = forget_lanes_with_nans;
    for (unsigned i = 0; i < NAN_ROW * ISA_LANES; i++)
        start.v[i / ISA_LANES][i % ISA_LANES] = random_word(sort);
    for (unsigned i = 0; i < FIRST_FLAG + 2 * FLAGS; i++)
        start.s[i] = random_word(i < FIRST_FLAG ? sort : 0);
    for (unsigned lane = 0; lane < ISA_LANES; lane++)
        start.v[OFFSETS_ROW][lane] = 16 * lane;
    memcpy(&start.s[BASE], &data, sizeof(uint64_t));
}

static unsigned lanes_without_nans(void)
{
    unsigned count = 0;
    for (unsigned lane = 0; lane < ISA_LANES; lane++)
        count += !plain.v[NAN_ROW][lane] && isa_bit(start.s[ISA_EXEC + lane / 32], lane % 32);
    return count;
}

static void check_programs(bool has_floats, unsigned programs)
{
    unsigned finished = 0, lanes = 0;
    for (unsigned i = 0; i < programs; i++) {
        start_program(has_floats);
        uint32_t *end = code, scalars_in_8 = below(5);
        for (unsigned count = 1 + below(below(4) ? 12 : 150); count; count--)
            end = append_any(end, scalars_in_8);
        end = below(4) ? end : append_loop(end);
        finished += check_code(end);
        if (!quick.was_translated) /* A later block may have made all be forgotten. */
            check_code(end);
        ck_assert_msg(quick.was_translated, "program %u was not translated", i);
        lanes += lanes_without_nans();
    }
    ck_assert_uint_gt(finished, programs * 9 / 10);
    ck_assert_uint_gt(lanes, programs * ISA_LANES / 4);
}

START_TEST(runs_of_integer_operations_agree)
{
    check_programs(false, 5000);
}
END_TEST

START_TEST(runs_with_floats_agree)
{
    check_programs(true, 5000);
}
END_TEST

static bool divides_wide;

/** Divides v[0:1] by v[2:3] as compilers do. The Newton steps are cut short, which leaves the
 *  special instructions with the same sort of operands. */
static uint32_t *append_division(uint32_t *at)
{
    enum { N = FIRST_VGPR, D = N + 2, D2 = N + 4, N2 = N + 6, R = N + 8, Q = N + 10 };
    const uint32_t steps[][6] = {
        /* f32, f64, flag and destination, sources */
        {VOP3 + 0x1e0, VOP3 + 0x1e1, FIRST_FLAG << 8 | 4, D, D, N},
        {VOP1 + 0x22, VOP1 + 0x25, 8, D2},
        {VOP3 + 0x1e0, VOP3 + 0x1e1, ISA_VCC << 8 | 6, N, D, N},
        {VOP2 + 0x05, VOP3 + 0x281, 10, N2, R},
        {VOP3 + 0x1e2, VOP3 + 0x1e3, 10, 128, R, Q},
        {VOP3 + 0x1de, VOP3 + 0x1df, 12, Q, D, N},
    };
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        at = append_long(at, steps[i][divides_wide], steps[i][2], steps[i][3], steps[i][4],
                         steps[i][5]);
    return at;
}

static void keep_only_quotients(struct state *state)
{
    uint32_t infinity = divides_wide ? 0x7ff00000 : 0x7f800000;
    memset(state->v[4], 0, 8 * sizeof *state->v);
    for (unsigned lane = 0; lane < ISA_LANES; lane++)
        if ((state->v[12 + divides_wide][lane] & INT32_MAX) > infinity)
            state->v[12][lane] = state->v[13][lane] = UINT32_MAX;
}

/* Half the waves have moderate numbers only, some of them 0. The others have one extreme one. */
START_TEST(divisions_agree_with_and_without_a_detour)
{
    for (unsigned i = 0; i < 2000; i++) {
        start_program(true);
        divides_wide = i % 2;
        forget_differences = keep_only_quotients;
        for (unsigned lane = 0; lane < ISA_LANES; lane++) {
            for (unsigned row = 0; row < 4; row++)
                start.v[row][lane] = random_word(1);
            if (!below(8))
                start.v[0][lane] = start.v[1][lane] = 0;
        }
        if (below(2))
            start.v[below(4)][below(ISA_LANES)] = random_word(2 * below(2));
        ck_assert(check_code(append_division(code)));
    }
}
END_TEST

/* Few significant bits make many sums that are all but a tie between two f16 values. */
START_TEST(f16_operations_round_once)
{
    static const uint32_t numbers[] = {VOP3 + 0x206, VOP3 + 0x206, VOP2 + 0x1f, VOP2 + 0x22};
    for (unsigned i = 0; i < 4000; i++) {
        start_anew();
        start.mode = ISA_MODE_IEEE_DEFAULTS;
        for (unsigned lane = 0; lane < 3 * ISA_LANES; lane++)
            start.v[lane / ISA_LANES][lane % ISA_LANES] =
                below(2) << 15 | below(31) << 10 | (few_bits(10) & below(1024));
        ck_assert(check_code(
            append_long(code, numbers[i % 4], 3, FIRST_VGPR, FIRST_VGPR + 1, FIRST_VGPR + 2)));
    }
}
END_TEST

/* Every value is needed again at the end, and there are more of them than the host has registers
 * for. The copies make each register's old value outlive its store. */
START_TEST(values_that_do_not_fit_the_registers_survive)
{
    enum { V_MOV_B32 = VOP1 + 0x01, V_SUB_U32 = VOP2 + 0x35, ROWS = NAN_ROW - 1 };
    start_program(false);
    start.mode = ISA_MODE_IEEE_DEFAULTS;
    start.s[ISA_EXEC] = start.s[ISA_EXEC + 1] = UINT32_MAX;
    uint32_t *end = append_long(code, V_MOV_B32, ROWS, FIRST_VGPR, 0, 0);
    for (uint32_t row = 0; row < ROWS; row++)
        end = append_long(end, V_SUB_U32, row, FIRST_VGPR + row + 1, FIRST_VGPR + row, 0);
    for (uint32_t row = 0; row < 16; row++)
        end = append_long(end, VOP3 + 0x1ff, row, FIRST_VGPR + row, FIRST_VGPR + row + 15,
                          FIRST_VGPR + row + 31);
    ck_assert(check_code(end) && quick.was_translated);
}
END_TEST

/** A kernel that adds @p step to a word 2000 times, and stores that in its argument. */
static uint32_t sum_with(uint32_t step)
{
    const uint32_t words[] = {
        0xbe820080,                    /* s_mov_b32 s2, 0 */
        0x7e020280,                    /* v_mov_b32 v1, 0 */
        0x68020280 + step,             /* v_add_u32 v1, step, v1 */
        0x80028102,                    /* s_add_u32 s2, s2, 1 */
        0xb60207d0,                    /* s_cmpk_lt_u32 s2, 2000 */
        0xbf85fffc,                    /* s_cbranch_scc1 -4 */
        0x7e040280,                    /* v_mov_b32 v2, 0 */
        0xdc708000,        0x00000102, /* global_store_dword v2, v1, s[0:1] */
        S_ENDPGM,
    };
    ck_assert_int_eq(machine_run(machine_code(memcpy(code, words, sizeof words), data)).end,
                     ISA_DONE);
    return *data;
}

START_TEST(new_code_at_an_old_address_is_not_taken_for_the_old)
{
    start_anew();
    for (uint32_t step = 1; step < 4; step++)
        for (unsigned again = 0; again < 2; again++)
            ck_assert_uint_eq(sum_with(step), 2000 * step);
}
END_TEST

/** How often the translations overflow in 160 waves that take each of a row of @p branches. */
static unsigned times_full_for(unsigned branches)
{
    enum { V_ADD_ONE = 0x68020281, SKIPPED = 4 };
    const uint32_t s_cbranch_execnz = 0xbf890000;
    start_anew();
    uint32_t *end = code;
    for (unsigned i = 0; i < branches * (SKIPPED + 1); i++)
        *end++ = i % (SKIPPED + 1) ? V_ADD_ONE : s_cbranch_execnz | SKIPPED;
    *end = S_ENDPGM;
    struct isa_dispatch many = machine_code(code, data);
    many.grid[0] = 160 * ISA_LANES;
    many.threads = 1;
    ck_assert_int_eq(machine_run(many).end, ISA_DONE);
    const struct isa_core *core = &isa_worker_take(&machine_memory)->core;
    ck_assert_ptr_nonnull(core->blocks.store);
    return core->blocks.times_full;
}

START_TEST(code_that_waves_skip_takes_little_room)
{
    ck_assert_uint_eq(times_full_for(2000), 0);
}
END_TEST

/* With no pause, it would overflow about once in 20 waves. */
START_TEST(code_that_does_not_fit_is_translated_less_and_less_often)
{
    unsigned times = times_full_for(6000);
    ck_assert(times >= 1 && times <= 3);
}
END_TEST

/* As under some security policies. An older Linux cannot be asked to refuse, and translates. */
START_TEST(kernels_run_where_no_code_may_be_made)
{
    enum { SET_MEMORY_DENY_WRITE_EXECUTE = 65, REFUSE = 1 };
    bool is_refused = prctl(SET_MEMORY_DENY_WRITE_EXECUTE, (long)REFUSE, 0L, 0L, 0L) == 0;
    start_program(false);
    ck_assert(check_code(append_vector(code)));
    ck_assert(quick.was_translated == !is_refused);
    ck_assert_uint_eq(sum_with(3), 6000);
}
END_TEST

Suite *test_suite(void)
{
    if (!can_translate())
        suite_skip("needs Zydis and a host with AVX-512");
    return suite_of("translator",
                    (const TTest *[]){runs_of_integer_operations_agree, runs_with_floats_agree,
                                      divisions_agree_with_and_without_a_detour,
                                      f16_operations_round_once,
                                      values_that_do_not_fit_the_registers_survive,
                                      new_code_at_an_old_address_is_not_taken_for_the_old,
                                      code_that_waves_skip_takes_little_room,
                                      code_that_does_not_fit_is_translated_less_and_less_often,
                                      kernels_run_where_no_code_may_be_made, NULL});
}
