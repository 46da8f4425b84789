/* Applies an operation on one lane's bits to all lanes. Everything here is inlined into each
 * operation's own function, where the types are constants. */
#ifndef UMX_EMU_ISA_OPERATION_H
#define UMX_EMU_ISA_OPERATION_H

#include "emu/isa/core/lanes.h"

#ifdef __AVX2__
#include "emu/isa/core/part.h"
#endif

typedef uint64_t lane_operation(const struct isa_lanes *lanes, size_t i, uint64_t a, uint64_t b,
                                uint64_t c, uint32_t *flag);

struct signature {
    enum isa_type d, a, b, c;
    uint32_t traits;
};

ALWAYS_INLINE uint64_t read_lane(const uint32_t *rows, size_t lane, enum isa_type type)
{
    return type == ISA_NONE ? 0 : isa_is_wide(type) ? wide_lane(rows, lane) : rows[lane];
}

ALWAYS_INLINE void apply_by_lane(struct isa_lanes lanes, struct signature is,
                                 lane_operation *operation)
{
    EACH_LANE(i) {
        uint32_t flag = is.traits & FLAG_IN ? lanes.flag[i] : 0;
        uint64_t a = read_lane(lanes.a, i, is.a), b = read_lane(lanes.b, i, is.b);
        if (is.traits & MULTIPLIES)
            a = is.a == ISA_I32 ? (uint64_t)((int64_t)(int32_t)a * (int32_t)b) : a * b;
        uint64_t result = operation(&lanes, i, a, b, read_lane(lanes.c, i, is.c), &flag);
        if (isa_is_wide(is.d))
            set_wide_lane(lanes.d, i, result);
        else if (is.d != ISA_NONE)
            lanes.d[i] = (uint32_t)result;
        if (is.traits & FLAG_OUT)
            lanes.flag[i] = is.d == ISA_NONE ? (uint32_t)result : flag;
    }
}

#ifdef __AVX2__

ALWAYS_INLINE union wide_values read_values(const uint32_t *rows, enum isa_type type)
{
    return widened(type == ISA_NONE ? (part){0} : load_part(rows),
                   isa_is_wide(type) ? load_part(rows + ISA_LANES) : (part){0});
}

ALWAYS_INLINE void write_values(uint32_t *rows, const union wide_values *values, enum isa_type type)
{
    if (type != ISA_NONE)
        store_part(rows, narrow(values->halves, 0));
    if (isa_is_wide(type))
        store_part(rows + ISA_LANES, narrow(values->halves, 1));
}

ALWAYS_INLINE void apply_by_part(struct isa_lanes lanes, struct signature is,
                                 lane_operation *operation)
{
    EACH_PART(first) {
        union wide_values a = read_values(lanes.a + first, is.a);
        union wide_values b = read_values(lanes.b + first, is.b);
        union wide_values c = read_values(lanes.c + first, is.c), d, flags;
        for (unsigned half = 0; is.traits & MULTIPLIES && half < 2; half++)
            a.halves[half] = multiply(a.halves[half], b.halves[half], is.a == ISA_I32);
        if (is.traits & FLAG_IN)
            flags = read_values(lanes.flag + first, ISA_U32);
            /* Unrolled early, the loop would not be vectorised. */
#pragma GCC unroll 2
        for (size_t i = 0; i < PART_LANES; i++) {
            uint32_t flag = is.traits & FLAG_IN ? (uint32_t)flags.lanes[i] : 0;
            d.lanes[i] = operation(&lanes, 0, a.lanes[i], b.lanes[i], c.lanes[i], &flag);
            if (is.d != ISA_NONE)
                flags.lanes[i] = flag;
        }
        write_values(lanes.d + first, &d, is.d);
        if (is.traits & FLAG_OUT)
            write_values(lanes.flag + first, is.d == ISA_NONE ? &d : &flags, ISA_U32);
    }
}

#endif

/** An operation on 64-bit values may be given any number for its lane. */
ALWAYS_INLINE void apply(const struct isa_lanes *lanes, struct signature is,
                         lane_operation *operation)
{
#ifdef __AVX2__
    if (isa_is_wide(is.d) || isa_is_wide(is.a)) {
        apply_by_part(*lanes, is, operation);
        return;
    }
#endif
    apply_by_lane(*lanes, is, operation);
}

#endif
