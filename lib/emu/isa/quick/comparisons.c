/* The moves that compare. Each test has its own, except that a test and its opposite share one. */
#include "emu/isa/core/vector_rows.h"
#include "emu/isa/quick/movers.h"
#include "emu/isa/quick/operate.h"

/* A test is the set of outcomes that pass it. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, ORDERED = 7, ANY = 15 };

#define TEST(name, function, outcomes)                                                         \
    ALWAYS_INLINE uint64_t name##_in_lane(const struct isa_lanes *lanes, size_t i, uint64_t a, \
                                          uint64_t b, uint64_t c, uint32_t *flag)              \
    {                                                                                          \
        (void)lanes;                                                                           \
        return function##_in_lane(&(struct isa_lanes){.test = (outcomes)}, i, a, b, c, flag);  \
    }                                                                                          \
    MOVERS(name, function##_is, name##_in_lane)

/* Equality has no sign, so each signed type borrows it from the unsigned one. */
TEST(less_i32, v_cmp_i32, LESS)
TEST(greater_i32, v_cmp_i32, GREATER)
TEST(less_u32, v_cmp_u32, LESS)
TEST(equal_u32, v_cmp_u32, EQUAL)
TEST(greater_u32, v_cmp_u32, GREATER)
TEST(less_i64, v_cmp_i64, LESS)
TEST(greater_i64, v_cmp_i64, GREATER)
TEST(less_u64, v_cmp_u64, LESS)
TEST(equal_u64, v_cmp_u64, EQUAL)
TEST(greater_u64, v_cmp_u64, GREATER)
TEST(less_f32, v_cmp_f32, LESS)
TEST(equal_f32, v_cmp_f32, EQUAL)
TEST(at_most_f32, v_cmp_f32, LESS | EQUAL)
TEST(greater_f32, v_cmp_f32, GREATER)
TEST(at_least_f32, v_cmp_f32, GREATER | EQUAL)
TEST(less_f64, v_cmp_f64, LESS)
TEST(equal_f64, v_cmp_f64, EQUAL)
TEST(at_most_f64, v_cmp_f64, LESS | EQUAL)
TEST(greater_f64, v_cmp_f64, GREATER)
TEST(at_least_f64, v_cmp_f64, GREATER | EQUAL)

#define BOTH(name)                              \
    {                                           \
        name##_on_rows, name##_on_scalar, false \
    }

static const struct isa_operation_movers by_type[ISA_F64 + 1][ANY + 1] = {
    [ISA_I32] = {[LESS] = BOTH(less_i32), [EQUAL] = BOTH(equal_u32), [GREATER] = BOTH(greater_i32)},
    [ISA_U32] = {[LESS] = BOTH(less_u32), [EQUAL] = BOTH(equal_u32), [GREATER] = BOTH(greater_u32)},
    [ISA_I64] = {[LESS] = BOTH(less_i64), [EQUAL] = BOTH(equal_u64), [GREATER] = BOTH(greater_i64)},
    [ISA_U64] = {[LESS] = BOTH(less_u64), [EQUAL] = BOTH(equal_u64), [GREATER] = BOTH(greater_u64)},
    [ISA_F32] = {[LESS] = BOTH(less_f32),
                 [EQUAL] = BOTH(equal_f32),
                 [LESS | EQUAL] = BOTH(at_most_f32),
                 [GREATER] = BOTH(greater_f32),
                 [GREATER | EQUAL] = BOTH(at_least_f32)},
    [ISA_F64] = {[LESS] = BOTH(less_f64),
                 [EQUAL] = BOTH(equal_f64),
                 [LESS | EQUAL] = BOTH(at_most_f64),
                 [GREATER] = BOTH(greater_f64),
                 [GREATER | EQUAL] = BOTH(at_least_f64)},
};

struct isa_operation_movers FOR_THIS_WIDTH(isa_comparison_movers)(enum isa_type type, unsigned test)
{
    if (by_type[type][test].on_rows)
        return by_type[type][test];
    struct isa_operation_movers opposite =
        by_type[type][test ^ (isa_is_float(type) ? ANY : ORDERED)];
    opposite.inverts = true;
    return opposite;
}
