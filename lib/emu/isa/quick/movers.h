/* The functions that moves can run. Those that work on rows exist once for each width of the
 * host's vectors. */
#ifndef UMX_EMU_ISA_QUICK_MOVERS_H
#define UMX_EMU_ISA_QUICK_MOVERS_H

#include "emu/isa/blocks.h"

/** Runs the move's instruction by its handler in core/. */
isa_mover isa_move_plainly;

/** Leaves the block for the instruction after the move's. */
isa_mover isa_move_out;

/** Counts a wait for the loads that are under way. */
isa_mover isa_move_wait;

/** Each gives NULL if @p instruction has no move of that sort. A scalar load takes its base
 *  address as the first source, and adds the other two. */
isa_mover *isa_control_mover(const struct isa_instruction *instruction);
isa_mover *isa_scalar_mover(const struct isa_instruction *instruction);
isa_mover *isa_scalar_load_mover(const struct isa_instruction *instruction);

/** Both are NULL for an operation that has no moves. */
struct isa_operation_movers {
    isa_mover *on_rows;
    /** Optional. Its first source is a scalar, and it may use that source's rows as room. */
    isa_mover *on_scalar;
    bool inverts; /**< They make the opposite comparison. */
};

/** Each pair is for 32 bits, then 64. Those movers prepare a source in all lanes of spare rows. */
struct isa_arithmetic_movers {
    struct isa_operation_movers (*find)(const struct isa_instruction *operation);
    /** For v_add_co_u32 and a v_addc_co_u32 just after it, by whether each has a scalar first. It
     * takes the place of the first one's mover, and passes the carry to the second without a
     * register. */
    isa_mover *add_in_halves[2][2];
    isa_mover *spread[2];
    /** Copies the first rows. The top word is ANDed with the first scalar, and XORed with the
     * second. */
    isa_mover *change_sign[2];
};

/** What a lane may move: 1, 2, 4, 8, 12 or 16 bytes. */
enum { ISA_ACCESS_SIZES = 6 };

static inline unsigned isa_access_size(size_t bytes)
{
    return (unsigned)(bytes < 4 ? bytes - 1 : bytes / 4 + 1);
}

/** Loads, then stores. An address is the sum of the lane's word in the first row and the first two
 *  scalars. If there is a second row, it has the high word. The data are at @c to. */
struct isa_access_movers {
    isa_mover *by_size[2][ISA_ACCESS_SIZES];
    /** Optional, for 4 and for 8 bytes. It takes the place of the first of two loads with the same
     *  row of addresses, and may do the second too. */
    isa_mover *load_twice[2];
};

/** The permutations take their data from the second row, and give 0 for a lane that is inactive. */
struct isa_cross_lane_movers {
    /** Each lane takes the one whose byte address is in the first row, plus the second scalar. */
    isa_mover *by_address;
    /** These follow an isa_lane_pattern. Its 64 bytes lie just after the move's instruction, and
     *  its other two fields are the first two scalars, as masks. The second move also narrows EXEC
     *  to the lanes that it has written, until @c restore_exec runs. */
    isa_mover *by_pattern, *by_pattern_for_next, *restore_exec;
    /** The lane is the second scalar, and a value to write is the first. */
    isa_mover *read_first_lane, *read_lane, *write_lane;
};

/** @p test has the bits that isa_lanes describes. */
struct isa_operation_movers isa_comparison_movers_avx2(enum isa_type type, unsigned test);
struct isa_operation_movers isa_comparison_movers_avx512(enum isa_type type, unsigned test);

extern const struct isa_arithmetic_movers isa_arithmetic_movers_avx2, isa_arithmetic_movers_avx512;
extern const struct isa_access_movers isa_global_movers_avx2, isa_global_movers_avx512;
extern const struct isa_access_movers isa_lds_movers_avx2, isa_lds_movers_avx512;
extern const struct isa_access_movers isa_private_movers_avx2, isa_private_movers_avx512;
extern const struct isa_cross_lane_movers isa_cross_lane_movers_avx2, isa_cross_lane_movers_avx512;

/** The movers for one width. */
struct isa_row_movers {
    const struct isa_arithmetic_movers *arithmetic;
    const struct isa_access_movers *global, *lds, *private;
    const struct isa_cross_lane_movers *cross_lane;
};

static inline bool overlap(uint64_t a, unsigned a_count, uint64_t b, unsigned b_count)
{
    return a_count && b_count && a < b + b_count && b < a + a_count;
}

#endif
