/* LDS accesses that the translator makes a part of its runs, and the guard that stands before them.
 */
#include "emu/isa/translate/lds_guard.h"
#include "emu/isa/trial.h"
#include "emu/isa/worker.h"
#include "support/suite.h"

/** The rows of addresses. Arithmetic leaves them alone. */
enum { WALKING = 16, SHARED };
enum { READ_B32 = 0x36, READ2_B32, READ_B64 = 0x76, READ2_B64, READ_B96 = 0xfe, READ_B128 };
enum { WRITE_B32 = 0x0d, WRITE2_B32, WRITE_B64 = 0x4d, WRITE2_B64 };

static uint32_t *append_lds(uint32_t *at, uint32_t opcode, uint32_t row, uint32_t offset)
{
    at[0] = 0xd8000000 | opcode << 17 | offset;
    at[1] = below(VGPRS) << 24 | below(VGPRS) << 16 | below(VGPRS) << 8 | row;
    known_misfits[at - code] = row == SHARED ? ISA_WALKS : 0;
    return at + 2;
}

/** Each part of the wave gets its own start, and inactive lanes get any address. */
static void fill_addresses(unsigned row, uint32_t step, bool ascends)
{
    uint32_t next = below(64);
    for (unsigned lane = 0; lane < ISA_LANES; lane++, next += step) {
        if (lane % 16 == 0)
            next = ascends ? next + 4 * few_bits(4) : 4 * below(100);
        bool is_active = isa_bit(start.s[ISA_EXEC + lane / 32], lane % 32);
        start.v[row][lane] = is_active ? next : random_word(0);
    }
}

/** Arithmetic that changes neither EXEC nor the count of a loop. */
static uint32_t *append_harmless(uint32_t *at)
{
    for (;;) {
        struct isa_instruction made;
        uint32_t *end = append_arithmetic(at, false);
        isa_decode(dispatch.target, at[0], at[1], &made);
        bool has_flag = made.opcode->traits & FLAG_OUT;
        if (!(made.opcode->traits & SETS_EXEC) && (!has_flag || made.flag_destination < SGPRS))
            return end;
    }
}

/** If it @p fits, all the addresses have the shapes that the translator expects. */
static uint32_t *append_step(uint32_t *at, bool is_wide, bool fits)
{
    static const uint32_t reads[] = {READ_B32, READ_B64, READ_B96, READ_B128};
    uint32_t pair = below(4) << 8 | below(4), offset = 4 * few_bits(3);
    uint32_t row = fits || below(8) ? WALKING : below(2) ? SHARED : below(VGPRS);
    switch (below(8)) {
    case 0:
        return append_lds(at, reads[is_wide], row, offset);
    case 1:
        return append_lds(at, is_wide ? READ2_B64 : READ2_B32, row, pair);
    case 2:
        return append_lds(at, reads[below(4)], SHARED, offset);
    case 3:
        return append_lds(at, is_wide ? WRITE_B64 : WRITE_B32, row, offset);
    case 4:
        if (!fits && below(2)) {
            *at = 0x68000084 | WALKING << 17 | WALKING << 9; /* v_add_u32, of 4 */
            return at + 1;
        }
        return append_lds(at, is_wide ? WRITE2_B64 : WRITE2_B32, row, pair);
    default:
        return append_harmless(at);
    }
}

/** Moves one lane, or moves all so that the first or the last is near an end of LDS. */
static void spoil_addresses(void)
{
    uint32_t *row = start.v[below(2) ? WALKING : SHARED];
    uint32_t shift = (below(2) ? 0 - row[0] : LDS_BYTES - row[ISA_LANES - 1]) - 4 * below(10);
    if (!below(3))
        row[below(ISA_LANES)] += 4;
    else
        for (unsigned lane = 0; lane < ISA_LANES; lane++)
            row[lane] += shift;
}

/** @return Whether the translation was kept. */
static bool check_program(bool fits)
{
    bool is_wide = below(2);
    start_anew();
    may_use_any_register = true;
    memset(known_misfits, 0, sizeof known_misfits);
    fill_addresses(WALKING, is_wide ? 8 : 4, fits || below(2));
    fill_addresses(SHARED, 0, false);
    if (!fits && below(2))
        spoil_addresses();
    uint32_t *end = code;
    for (unsigned count = 1 + below(below(4) ? 8 : 100); count; count--)
        end = append_step(end, is_wide, fits);
    end = below(2) ? end : append_loop(end);
    check_code(end);
    if (fits && !quick.was_translated) /* A later block may have made all be forgotten. */
        check_code(end);
    return quick.was_translated;
}

START_TEST(accesses_of_known_shapes_agree_and_keep_their_translation)
{
    for (unsigned i = 0; i < 3000; i++)
        ck_assert_msg(check_program(true), "program %u lost its translation", i);
}
END_TEST

START_TEST(accesses_of_other_shapes_agree)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < 3000; i++)
        kept += check_program(false);
    ck_assert_uint_lt(kept, 2700);
}
END_TEST

/* The loop runs three times: as walking an array, as sharing an address, and as neither. */
START_TEST(a_load_that_fits_no_shape_is_translated_again_without_a_guard)
{
    start_anew();
    may_use_any_register = true;
    start.s[ISA_EXEC] = start.s[ISA_EXEC + 1] = UINT32_MAX;
    for (unsigned lane = 0; lane < ISA_LANES; lane++)
        start.v[WALKING][lane] = lane * lane % 97 * 4;
    uint32_t *end = append_lds(code, READ_B32, WALKING, 0);
    ck_assert(check_code(end) && !quick.was_translated);
    ck_assert(check_code(append_loop(end)) && quick.was_translated);
}
END_TEST

/* If only the first load were blamed, the block would be translated again for each of them. */
START_TEST(loads_that_share_their_addresses_are_blamed_together)
{
    start_anew();
    may_use_any_register = true;
    start.s[ISA_EXEC] = start.s[ISA_EXEC + 1] = UINT32_MAX;
    memset(start.v[WALKING], 0, sizeof *start.v);
    uint32_t *end = code;
    for (uint32_t offset = 0; offset < 40; offset += 4)
        end = append_lds(end, READ_B32, WALKING, offset);
    ck_assert(check_code(append_loop(end)) && quick.was_translated);
    const uint64_t last_load = (uintptr_t)(end - 2);
    ck_assert_uint_eq(*isa_lds_misfits(&isa_worker_take(&machine_memory)->core, last_load),
                      ISA_WALKS);
}
END_TEST

Suite *test_suite(void)
{
    if (!can_translate())
        suite_skip("needs Zydis and a host with AVX-512");
    return suite_of("translated LDS",
                    (const TTest *[]){accesses_of_known_shapes_agree_and_keep_their_translation,
                                      accesses_of_other_shapes_agree,
                                      a_load_that_fits_no_shape_is_translated_again_without_a_guard,
                                      loads_that_share_their_addresses_are_blamed_together, NULL});
}
