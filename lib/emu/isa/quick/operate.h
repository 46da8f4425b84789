/* Applies an operation of core/vector_rows.h to a move's operands, a part at a time. Everything
 * here is inlined into each operation's own function, where the types are constants. */
#ifndef UMX_EMU_ISA_QUICK_OPERATE_H
#define UMX_EMU_ISA_QUICK_OPERATE_H

#include "emu/isa/core/operation.h"
#include "emu/isa/core/part.h"
#include "emu/isa/quick/move.h"

struct operands {
    const uint32_t *rows[3]; /**< The high words of a source are in the next row. */
    bool is_first_scalar;
    part first[2]; /**< If so, its words in every lane. */
    uint32_t *destination;
    uint64_t flags;
};

union narrow_values {
    part whole;
    uint32_t lanes[PART_LANES];
};

/** One part of an operation's result. */
struct outcome {
    part words[2], flags;
};

ALWAYS_INLINE part read_word(const struct operands *operands, unsigned index, unsigned word,
                             size_t first)
{
    if (index == 0 && operands->is_first_scalar)
        return operands->first[word];
    return load_part(operands->rows[index] + word * ISA_LANES + first);
}

ALWAYS_INLINE union narrow_values read_narrow(const struct operands *operands, unsigned index,
                                              enum isa_type type, size_t first)
{
    return (union narrow_values){type == ISA_NONE ? (part){0}
                                                  : read_word(operands, index, 0, first)};
}

ALWAYS_INLINE union wide_values read_wide(const struct operands *operands, unsigned index,
                                          enum isa_type type, size_t first)
{
    return widened(read_narrow(operands, index, type, first).whole,
                   isa_is_wide(type) ? read_word(operands, index, 1, first) : (part){0});
}

ALWAYS_INLINE part read_flags(const struct operands *operands, struct signature is, size_t first)
{
    return is.traits & FLAG_IN ? part_of_bits(bits_of_part(operands->flags, first)) : (part){0};
}

/* Unrolled early, the loops of these two would not be vectorised. */
ALWAYS_INLINE struct outcome operate_narrow(const struct operands *operands, struct signature is,
                                            lane_operation *operation, size_t first)
{
    union narrow_values a = read_narrow(operands, 0, is.a, first);
    union narrow_values b = read_narrow(operands, 1, is.b, first);
    union narrow_values c = read_narrow(operands, 2, is.c, first);
    union narrow_values d, flags = {read_flags(operands, is, first)};
#pragma GCC unroll 2
    for (size_t i = 0; i < PART_LANES; i++) {
        uint32_t flag = is.traits & FLAG_IN ? flags.lanes[i] : 0;
        d.lanes[i] = (uint32_t)operation(&(struct isa_lanes){0}, first + i, a.lanes[i], b.lanes[i],
                                         c.lanes[i], &flag);
        if (is.traits & FLAG_OUT && is.d != ISA_NONE)
            flags.lanes[i] = flag;
    }
    return (struct outcome){{d.whole}, is.d == ISA_NONE ? d.whole : flags.whole};
}

ALWAYS_INLINE struct outcome operate_wide(const struct operands *operands, struct signature is,
                                          lane_operation *operation, size_t first)
{
    union wide_values a = read_wide(operands, 0, is.a, first);
    union wide_values b = read_wide(operands, 1, is.b, first);
    union wide_values c = read_wide(operands, 2, is.c, first);
    union wide_values d, flags = widened(read_flags(operands, is, first), (part){0});
#pragma GCC unroll 2
    for (size_t i = 0; i < PART_LANES; i++) {
        uint32_t flag = is.traits & FLAG_IN ? (uint32_t)flags.lanes[i] : 0;
        d.lanes[i] =
            operation(&(struct isa_lanes){0}, 0, a.lanes[i], b.lanes[i], c.lanes[i], &flag);
        if (is.traits & FLAG_OUT && is.d != ISA_NONE)
            flags.lanes[i] = flag;
    }
    return (struct outcome){{narrow(d.halves, 0), narrow(d.halves, 1)},
                            narrow(is.d == ISA_NONE ? d.halves : flags.halves, 0)};
}

/** The two operations that MULTIPLIES marks. Compilers find neither these products nor this way to
 *  the flag, which is bit 64 of the exact sum. */
ALWAYS_INLINE struct outcome multiply_and_add(const struct operands *operands, struct signature is,
                                              size_t first)
{
    typedef uint64_t pairs __attribute__((vector_size(sizeof(part))));
    union wide_values a = read_wide(operands, 0, is.a, first),
                      b = read_wide(operands, 1, is.b, first);
    union wide_values c = read_wide(operands, 2, is.c, first);
    part products[2], sums[2];
    for (unsigned half = 0; half < 2; half++) {
        products[half] = multiply(a.halves[half], b.halves[half], is.a == ISA_I32);
        sums[half] = (part)((pairs)products[half] + (pairs)c.halves[half]);
    }
    part product = narrow(products, 1), addend = read_word(operands, 2, 1, first),
         sum = narrow(sums, 1);
    part carry = (product & addend) | ((product | addend) & ~sum);
    return (struct outcome){{narrow(sums, 0), sum},
                            is.a == ISA_I32 ? carry ^ product ^ addend : carry};
}

/** @return The part's flags, in their place among the wave's. */
ALWAYS_INLINE uint64_t operate_on_part(const struct operands *operands, struct signature is,
                                       lane_operation *operation, size_t first, unsigned active)
{
    struct outcome outcome;
    if (is.traits & MULTIPLIES)
        outcome = multiply_and_add(operands, is, first);
    else if (isa_is_wide(is.d) || isa_is_wide(is.a))
        outcome = operate_wide(operands, is, operation, first);
    else
        outcome = operate_narrow(operands, is, operation, first);
    if (is.d != ISA_NONE)
        store_lanes(operands->destination + first, outcome.words[0], active);
    if (isa_is_wide(is.d))
        store_lanes(operands->destination + ISA_LANES + first, outcome.words[1], active);
    return is.traits & FLAG_OUT ? (uint64_t)bits_of_signs(outcome.flags) << first : 0;
}

ALWAYS_INLINE struct operands operands_of(struct isa_wave *wave, const struct isa_move *move,
                                          bool is_first_scalar)
{
    return (struct operands){
        .rows = {word_at(wave, move->rows[0]), word_at(wave, move->rows[1]),
                 word_at(wave, move->rows[2])},
        .is_first_scalar = is_first_scalar,
        .first = {same_in_all(scalar_word(wave, move->scalars[0][0])),
                  same_in_all(scalar_word(wave, move->scalars[0][1]))},
        .destination = word_at(wave, move->to),
        .flags = isa_pair(wave, move->flag_from),
    };
}

ALWAYS_INLINE uint64_t outcome_of(const struct isa_move *move, struct signature is, uint64_t flags)
{
    return is.d == ISA_NONE && move->inverts ? ~flags : flags;
}

ALWAYS_INLINE void operate_on_all(struct isa_wave *wave, const struct isa_move *move,
                                  struct signature is, lane_operation *operation,
                                  bool is_first_scalar)
{
    struct operands operands = operands_of(wave, move, is_first_scalar);
    uint64_t flags = 0;
    UNROLLED EACH_PART(first) flags |= operate_on_part(&operands, is, operation, first, WHOLE_PART);
    if (is.traits & FLAG_OUT)
        isa_set_pair(wave, move->flag_to, outcome_of(move, is, flags));
}

ALWAYS_INLINE void operate_on_active(struct isa_wave *wave, const struct isa_move *move,
                                     struct signature is, lane_operation *operation)
{
    struct operands operands = operands_of(wave, move, false);
    uint64_t exec = isa_exec(wave), flags = 0;
    for (uint64_t left = exec; left;) {
        size_t first = first_lane(left) / PART_LANES * PART_LANES;
        flags |= operate_on_part(&operands, is, operation, first, bits_of_part(exec, first));
        left &= ~((uint64_t)WHOLE_PART << first);
    }
    if (is.traits & FLAG_OUT)
        isa_set_pair(wave, move->flag_to, outcome_of(move, is, flags) & exec);
}

/** Fills the rows at offset @p to with the words of the move's first scalar. */
ALWAYS_INLINE void spread(struct isa_wave *wave, const struct isa_move *move, uint32_t to,
                          bool is_wide)
{
    uint32_t *rows = word_at(wave, to);
    UNROLLED for (size_t word = 0; word <= is_wide; word++)
    {
        part value = same_in_all(scalar_word(wave, move->scalars[0][word]));
        UNROLLED EACH_PART(first) store_part(rows + word * ISA_LANES + first, value);
    }
}

/** Defines the two movers of an isa_operation_movers, and a third that both use when some lanes
 *  are inactive. That one is kept apart, so that the others need no stack frame. */
#define MOVERS(name, is, operation)                                             \
    __attribute__((noinline)) static const struct isa_move *name##_on_active(   \
        struct isa_wave *wave, const struct isa_move *move)                     \
    {                                                                           \
        operate_on_active(wave, move, is, operation);                           \
        return go_on(wave, move);                                               \
    }                                                                           \
    static const struct isa_move *name##_on_rows(struct isa_wave *wave,         \
                                                 const struct isa_move *move)   \
    {                                                                           \
        if (isa_exec(wave) != ISA_ALL_LANES)                                    \
            return name##_on_active(wave, move);                                \
        operate_on_all(wave, move, is, operation, false);                       \
        return go_on(wave, move);                                               \
    }                                                                           \
    static const struct isa_move *name##_on_scalar(struct isa_wave *wave,       \
                                                   const struct isa_move *move) \
    {                                                                           \
        if (isa_exec(wave) != ISA_ALL_LANES) {                                  \
            spread(wave, move, move->rows[0], isa_is_wide((is).a));             \
            return name##_on_active(wave, move);                                \
        }                                                                       \
        operate_on_all(wave, move, is, operation, true);                        \
        return go_on(wave, move);                                               \
    }

#endif
