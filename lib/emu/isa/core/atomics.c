/* Atomic operations in every address space. Lanes take effect in order, lowest first. */
#include "emu/isa/core/access.h"
#include "emu/isa/core/small_floats.h"

enum { INSTRUCTION_BYTES = 8 };

struct atomic {
    enum isa_atomic_op op;
    bool wide;
    const uint32_t *data, *second;
    struct isa_access *access;
    uint64_t instruction; /**< Its address. */
};

ALWAYS_INLINE uint64_t operand(const struct atomic *atomic, const uint32_t *rows, unsigned lane)
{
    return atomic->wide ? wide_lane(rows, lane) : rows[lane];
}

ALWAYS_INLINE int64_t as_signed(uint64_t bits, bool wide)
{
    return wide ? (int64_t)bits : (int32_t)bits;
}

ALWAYS_INLINE double as_float(uint64_t bits, bool wide)
{
    return wide ? f64_value(bits) : f32_value((uint32_t)bits);
}

ALWAYS_INLINE uint64_t float_bits(double value, bool wide)
{
    return wide ? f64_bits(value) : f32_bits((float)value);
}

static uint32_t add_halves(uint32_t a, uint32_t b)
{
    return join16(f16_bits((double)f16_value(a >> 16) + f16_value(b >> 16)),
                  f16_bits((double)f16_value(a) + f16_value(b)));
}

static uint32_t add_bf16_halves(uint32_t a, uint32_t b)
{
    return join16(bf16_bits(bf16_value(a >> 16) + bf16_value(b >> 16)),
                  bf16_bits(bf16_value(a) + bf16_value(b)));
}

ALWAYS_INLINE bool matches(const struct atomic *atomic, unsigned lane, uint64_t old)
{
    uint64_t expected = operand(atomic, atomic->second, lane);
    return atomic->op == ISA_CAS ? old == expected
                                 : as_float(old, atomic->wide) == as_float(expected, atomic->wide);
}

/* The value that @p lane leaves in memory. A narrow one may have stray high bits. */
ALWAYS_INLINE uint64_t combine(const struct atomic *atomic, unsigned lane, uint64_t old)
{
    bool wide = atomic->wide;
    uint64_t data = operand(atomic, atomic->data, lane);
    switch (atomic->op) {
    case ISA_SWAP:
        return data;
    case ISA_CAS:
    case ISA_CAS_FLOAT:
        return matches(atomic, lane, old) ? data : old;
    case ISA_ADD:
        return old + data;
    case ISA_SUB:
        return old - data;
    case ISA_SUB_FROM:
        return data - old;
    case ISA_MIN:
        return MIN(old, data);
    case ISA_MAX:
        return MAX(old, data);
    case ISA_MIN_SIGNED:
        return as_signed(data, wide) < as_signed(old, wide) ? data : old;
    case ISA_MAX_SIGNED:
        return as_signed(data, wide) > as_signed(old, wide) ? data : old;
    case ISA_AND:
        return old & data;
    case ISA_OR:
        return old | data;
    case ISA_XOR:
        return old ^ data;
    case ISA_MASK_OR:
        return (old & ~data) | operand(atomic, atomic->second, lane);
    case ISA_INCREMENT:
        return old >= data ? 0 : old + 1;
    case ISA_DECREMENT:
        return old == 0 || old > data ? data : old - 1;
    case ISA_ADD_FLOAT:
    case ISA_ADD_FLUSHED: /* With 32 bits, these go to fold_floats(). */
        return f64_bits(f64_value(old) + f64_value(data));
    case ISA_ADD_HALVES:
        return add_halves((uint32_t)old, (uint32_t)data);
    case ISA_ADD_BF16_HALVES:
        return add_bf16_halves((uint32_t)old, (uint32_t)data);
    case ISA_MIN_FLOAT:
        return float_bits(min_f64(as_float(old, wide), as_float(data, wide)), wide);
    case ISA_MAX_FLOAT:
        return float_bits(max_f64(as_float(old, wide), as_float(data, wide)), wide);
    }
    return old;
}

static enum isa_atomic_class class_of(enum isa_atomic_op op)
{
    if (op == ISA_CAS || op == ISA_CAS_FLOAT)
        return ISA_ATOMIC_CAS;
    return op >= ISA_ADD_FLOAT ? ISA_ATOMIC_FP : ISA_ATOMIC_INT;
}

ALWAYS_INLINE uint64_t read_value(const struct atomic *atomic, const unsigned char *from)
{
    uint64_t wide;
    uint32_t narrow;
    if (atomic->wide)
        return memcpy(&wide, from, sizeof wide), wide;
    return memcpy(&narrow, from, sizeof narrow), narrow;
}

ALWAYS_INLINE void write_value(const struct atomic *atomic, unsigned char *to, uint64_t value)
{
    if (atomic->wide)
        memcpy(to, &value, sizeof value);
    else
        memcpy(to, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

ALWAYS_INLINE unsigned char *staged(const struct atomic *atomic, unsigned lane)
{
    return &atomic->access->data.bytes[lane * (atomic->wide ? 8 : 4)];
}

/* A sum stays in a floating-point register, and takes a branch in the rare case that it has to be
 * flushed. Either saves most of the time from one lane's addition to the next. */
ALWAYS_INLINE uint32_t fold_floats(const struct atomic *atomic, uint64_t lanes, uint32_t bits)
{
    bool flushes = atomic->op == ISA_ADD_FLUSHED;
    float sum = flushes ? flush(f32_value(bits)) : f32_value(bits);
    for (; lanes; lanes &= lanes - 1) {
        float addend = f32_value(atomic->data[first_lane(lanes)]);
        write_value(atomic, staged(atomic, first_lane(lanes)), bits);
        sum += flushes ? flush(addend) : addend;
        if (flushes && __builtin_expect(fpclassify(sum) == FP_SUBNORMAL, 0))
            sum = flush(sum);
        bits = f32_bits(sum);
    }
    return bits;
}

/* Applies @p lanes in turn to @p value, staging what each one found. */
ALWAYS_INLINE uint64_t fold(const struct atomic *atomic, uint64_t lanes, uint64_t value)
{
    if ((atomic->op == ISA_ADD_FLOAT || atomic->op == ISA_ADD_FLUSHED) && !atomic->wide)
        return fold_floats(atomic, lanes, (uint32_t)value);
    for (; lanes; lanes &= lanes - 1) {
        write_value(atomic, staged(atomic, first_lane(lanes)), value);
        value =
            combine(atomic, first_lane(lanes), value) & (atomic->wide ? UINT64_MAX : UINT32_MAX);
    }
    return value;
}

/* All lanes on one address make a single update of the host's memory, which other threads share. */
ALWAYS_INLINE void update(const struct atomic *atomic, uint64_t lanes, void *host)
{
    uint64_t *wide = host;
    uint32_t *narrow = host;
    for (;;) {
        uint64_t old = atomic->wide ? __atomic_load_n(wide, __ATOMIC_SEQ_CST)
                                    : __atomic_load_n(narrow, __ATOMIC_SEQ_CST);
        uint64_t value = fold(atomic, lanes, old);
        if (value == old ||
            (atomic->wide ? __sync_bool_compare_and_swap(wide, old, value)
                          : __sync_bool_compare_and_swap(narrow, (uint32_t)old, (uint32_t)value)))
            return;
    }
}

static unsigned group_by_hashing(const uint64_t *address, uint64_t lanes, uint64_t sets[ISA_LANES])
{
    uint8_t slots[256] = {0}; /* A hash table of 1 + the index of a set. */
    uint64_t keys[ISA_LANES];
    unsigned count = 0;
    for (; lanes; lanes &= lanes - 1) {
        uint64_t key = address[first_lane(lanes)];
        uint8_t slot = (uint8_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 56);
        while (slots[slot] && keys[slots[slot] - 1] != key)
            slot++;
        if (!slots[slot]) {
            keys[count] = key;
            sets[count] = 0;
            slots[slot] = (uint8_t)++count;
        }
        sets[slots[slot] - 1] |= lanes & -lanes;
    }
    return count;
}

/* Lists the sets of @p lanes that share an address, in order of their first lanes. Most often all
 * have the same address, or each has a higher one than the last. */
static unsigned group_by_address(const uint64_t *address, uint64_t lanes, uint64_t sets[ISA_LANES])
{
    uint64_t first = address[first_lane(lanes)], differences = 0, falls = 0;
    sets[0] = lanes;
    if (count_lanes(lanes) == 1)
        return 1;
    EACH_LANE(i)
        differences |= address[i] ^ first;
    if (!differences)
        return 1;
    for (size_t i = 1; i < ISA_LANES; i++)
        falls |= address[i] <= address[i - 1];
    if (falls)
        return group_by_hashing(address, lanes, sets);
    unsigned count = 0;
    for (; lanes; lanes &= lanes - 1)
        sets[count++] = lanes & -lanes;
    return count;
}

/* @p part gathers one instruction's figures for one place. */
ALWAYS_INLINE void count_set(const struct atomic *atomic, uint64_t lanes, struct isa_atomics *part)
{
    part->instructions = 1;
    part->lanes += count_lanes(lanes);
    part->serial = MAX(part->serial, count_lanes(lanes));
    if (class_of(atomic->op) == ISA_ATOMIC_CAS)
        for (; lanes; lanes &= lanes - 1)
            part->failed += !matches(atomic, first_lane(lanes),
                                     read_value(atomic, staged(atomic, first_lane(lanes))));
}

static void count_on_page(struct atomic atomic, uint64_t lanes, bool is_lost,
                          struct isa_page_atomics *counts)
{
    bool is_integer = class_of(atomic.op) == ISA_ATOMIC_INT;
    bool is_beyond_pcie = atomic.access->is_system_wide && isa_exceeds_pcie(atomic.op);
    counts->lanes[class_of(atomic.op)] += count_lanes(lanes);
    if (is_integer && is_lost)
        counts->lost_integers += count_lanes(lanes);
    if (is_beyond_pcie)
        counts->beyond_pcie += count_lanes(lanes);
    if ((is_integer && !is_lost && !is_beyond_pcie) || counts->address)
        return;
    counts->address = atomic.access->address[first_lane(lanes)];
    counts->instruction = atomic.instruction;
    counts->wide = atomic.wide;
}

static void add_part(struct isa_atomics *total, const struct isa_atomics *part)
{
    total->lanes += part->lanes;
    total->instructions += part->instructions;
    total->serial += part->serial;
    total->failed += part->failed;
}

static bool is_dropped(enum isa_atomic_op op, const struct isa_page *page)
{
    if (class_of(op) == ISA_ATOMIC_FP)
        return page->drops_fp_atomics;
    return page->drops_int_atomics && isa_exceeds_pcie(op);
}

ALWAYS_INLINE enum isa_step apply_global(struct isa_core *core, const struct atomic *atomic)
{
    struct isa_access *access = atomic->access;
    struct isa_atomics parts[ISA_PLACES] = {0};
    uint64_t sets[ISA_LANES], start = 0;
    unsigned count = group_by_address(access->address, access->global, sets);
    const struct isa_page *page = NULL;
    isa_tlb_refresh(&core->tlb);
    for (unsigned i = 0; i < count; i++) {
        uint64_t address = access->address[first_lane(sets[i])];
        if (!page || address - start >= ISA_PAGE_BYTES) {
            page = isa_tlb_find(&core->tlb, address, true);
            start = address - address % ISA_PAGE_BYTES;
        }
        if (!page || address % (atomic->wide ? 8 : 4))
            return isa_fault(&core->result, address, true);
        bool is_lost = is_dropped(atomic->op, page);
        if (is_lost)
            parts[page->place].failed += count_lanes(sets[i]);
        else
            update(atomic, sets[i], page->host + (address - start));
        count_set(atomic, sets[i], &parts[page->place]);
        if (page->atomics)
            count_on_page(*atomic, sets[i], is_lost, page->atomics);
    }
    for (unsigned place = 0; place < ISA_PLACES; place++)
        add_part(&core->result.counts.global[place][class_of(atomic->op)], &parts[place]);
    return ISA_NEXT;
}

ALWAYS_INLINE void apply_lds(struct isa_wave *wave, const struct atomic *atomic)
{
    struct isa_access *access = atomic->access;
    struct isa_atomics part = {0};
    uint64_t sets[ISA_LANES];
    unsigned count = group_by_address(access->address, access->lds, sets);
    for (unsigned i = 0; i < count; i++) {
        size_t offset = (uint32_t)access->address[first_lane(sets[i])];
        if (offset + access->bytes <= wave->lds_bytes)
            write_value(atomic, wave->lds + offset,
                        fold(atomic, sets[i], read_value(atomic, wave->lds + offset)));
        count_set(atomic, sets[i], &part);
    }
    add_part(&wave->core->result.counts.lds[class_of(atomic->op)], &part);
}

/** @p op and @p wide are the atomic's own, or constants that equal them. */
ALWAYS_INLINE enum isa_step apply_shared(struct isa_wave *wave, struct atomic atomic,
                                         enum isa_atomic_op op, bool wide)
{
    atomic.op = op;
    atomic.wide = wide;
    if (atomic.access->lds)
        apply_lds(wave, &atomic);
    return atomic.access->global ? apply_global(wave->core, &atomic) : ISA_NEXT;
}

/* The commonest operations are compiled apart, so that their loops have no choices to make. */
ALWAYS_INLINE enum isa_step apply_by_operation(struct isa_wave *wave, struct atomic atomic,
                                               bool wide)
{
    if (atomic.op == ISA_ADD)
        return apply_shared(wave, atomic, ISA_ADD, wide);
    if (atomic.op == ISA_CAS)
        return apply_shared(wave, atomic, ISA_CAS, wide);
    if (atomic.op == ISA_ADD_FLOAT)
        return apply_shared(wave, atomic, ISA_ADD_FLOAT, wide);
    if (atomic.op == ISA_ADD_FLUSHED && !wide)
        return apply_shared(wave, atomic, ISA_ADD_FLUSHED, wide);
    return apply_shared(wave, atomic, atomic.op, wide);
}

/* No other lane can see private memory, so a load and a store will do. */
static enum isa_step apply_private(struct isa_wave *wave, const struct atomic *atomic)
{
    struct isa_access own = *atomic->access;
    own.global = own.lds = 0;
    if (isa_transfer(wave, &own, false) != ISA_NEXT)
        return ISA_STOPPED;
    for (uint64_t left = own.scratch; left; left &= left - 1) {
        unsigned char *value = &own.data.bytes[first_lane(left) * own.bytes];
        write_value(atomic, value, fold(atomic, left & -left, read_value(atomic, value)));
    }
    return isa_transfer(wave, &own, true);
}

enum isa_step isa_atomic(struct isa_wave *wave, enum isa_atomic_op op, struct isa_access *access,
                         const uint32_t *data, const uint32_t *second)
{
    const struct atomic atomic = {op,     access->bytes == 8,          data, second,
                                  access, wave->pc - INSTRUCTION_BYTES};
    wave->clock_pc = 0;
    memset(access->data.bytes, 0, ISA_LANES * sizeof(uint64_t));
    if (access->scratch && apply_private(wave, &atomic) != ISA_NEXT)
        return ISA_STOPPED;
    return atomic.wide ? apply_by_operation(wave, atomic, true)
                       : apply_by_operation(wave, atomic, false);
}
