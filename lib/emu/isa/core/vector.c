#include "emu/isa/core/vector.h"

#include "emu/isa/core/floats.h"

#include <fenv.h>

ALWAYS_INLINE void read_flag(const struct isa_wave *wave, const struct isa_instruction *instruction,
                             uint32_t *flag)
{
    if (instruction->opcode->traits & FLAG_IN)
        spread_mask(flag, isa_scalar(wave, &instruction->flag));
}

ALWAYS_INLINE void write_flag(struct isa_wave *wave, const struct isa_instruction *instruction,
                              const uint32_t *flag, uint64_t active)
{
    uint32_t traits = instruction->opcode->traits;
    if (!(traits & FLAG_OUT))
        return;
    uint64_t set = gather_mask(flag) & active;
    isa_set_pair(wave, instruction->flag_destination, set);
    if (traits & SETS_EXEC)
        isa_set_pair(wave, ISA_EXEC, set);
}

enum isa_step isa_run_plain(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    if ((wave->mode & (ISA_MODE_FLOAT | ISA_MODE_INDEXING)) != ISA_MODE_IEEE_DEFAULTS)
        return isa_run_modified(wave, instruction);
    const struct isa_opcode *opcode = instruction->opcode;
    uint64_t exec = isa_exec(wave);
    uint32_t *destination = isa_row(wave, instruction->destination);
    struct isa_rows a, b, c, d, flag;
    struct isa_lanes lanes = {
        .d = exec == ISA_ALL_LANES ? destination : d.words,
        .a = source_rows(wave, &instruction->source[0], &a),
        .b = source_rows(wave, &instruction->source[1], &b),
        .c = source_rows(wave, &instruction->source[2], &c),
        .flag = flag.words,
        .test = (unsigned)instruction->number - opcode->number,
    };
    read_flag(wave, instruction, flag.words);
    opcode->lanes(&lanes);
    if (exec != ISA_ALL_LANES)
        merge_rows(destination, d.words, isa_words_of(opcode->result), exec);
    write_flag(wave, instruction, flag.words, exec);
    return ISA_NEXT;
}

/* MODE has two bits for each of f32 and the other types: first to keep denormal inputs, then
 * results. */
static bool flushes(const struct isa_wave *wave, unsigned type, bool result)
{
    return isa_is_float(type) && !isa_bit(wave->mode, (type == ISA_F32 ? 4u : 6u) + result);
}

static uint32_t sign_bit(unsigned type)
{
    return isa_is_half(type) ? 0x8000 : 0x80000000;
}

static void flush_rows(uint32_t *rows, unsigned type)
{
    uint32_t exponent = type == ISA_F16 ? 0x7c00 : type == ISA_F32 ? 0x7f800000 : 0x7ff00000;
    uint32_t sign = sign_bit(type);
    uint32_t *top = rows + (isa_is_wide(type) ? ISA_LANES : 0);
    if (isa_is_wide(type))
        EACH_LANE(i)
            rows[i] &= all_if(top[i] & exponent);
    EACH_LANE(i)
        top[i] &= all_if(top[i] & exponent) | sign;
}

static void extract_field(uint32_t *row, struct isa_field field, bool sign_extend)
{
    unsigned above = 32u - field.shift - field.width, below = 32u - field.width;
    if (sign_extend) {
        EACH_LANE(i)
            row[i] = (uint32_t)((int32_t)(row[i] << above) >> below);
    } else {
        EACH_LANE(i)
            row[i] = row[i] << above >> below;
    }
}

static void change_sign(uint32_t *rows, const struct isa_operand *source)
{
    uint32_t *top = rows + (isa_is_wide(source->type) ? ISA_LANES : 0);
    uint32_t cleared = source->absolute ? sign_bit(source->type) : 0;
    uint32_t flipped = source->negate ? sign_bit(source->type) : 0;
    EACH_LANE(i)
        top[i] = (top[i] & ~cleared) ^ flipped;
}

static const uint32_t *modify(const struct isa_wave *wave, const struct isa_operand *source,
                              const uint32_t *rows, struct isa_rows *room)
{
    bool flush = flushes(wave, source->type, false);
    if (!source->field.width && !source->absolute && !source->negate && !flush)
        return rows;
    uint32_t *own = room->words;
    if (rows != own)
        memcpy(own, rows, isa_words_of(source->type) * sizeof *own * ISA_LANES);
    if (source->field.width)
        extract_field(own, source->field, source->sign_extend);
    if (source->absolute || source->negate)
        change_sign(own, source);
    if (flush)
        flush_rows(own, source->type);
    if (source->widen)
        EACH_LANE(i)
            own[i] = f32_bits(f16_value(own[i]));
    return own;
}

const uint32_t *isa_vector_source(struct isa_wave *wave, const struct isa_operand *source,
                                  struct isa_rows *room)
{
    return modify(wave, source, source_rows(wave, source, room), room);
}

/* Clamping turns NaN into 0. */
ALWAYS_INLINE double limit(double value, double scale, bool clamp)
{
    value *= scale;
    return !clamp ? value : value > 1 ? 1 : value > 0 ? value : 0;
}

static void limit_rows(uint32_t *rows, unsigned type, const struct isa_modifiers *modifiers)
{
    static const double scales[] = {1, 2, 4, 0.5};
    double scale = scales[modifiers->scale];
    bool clamp = modifiers->clamp;
    if (type == ISA_F16) {
        EACH_LANE(i)
            rows[i] = f16_bits(limit(f16_value(rows[i]), scale, clamp));
    } else if (type == ISA_F32) {
        EACH_LANE(i)
            rows[i] = f32_bits((float)limit(f32_value(rows[i]), scale, clamp));
    } else {
        EACH_LANE(i)
            set_wide_lane(rows, i, f64_bits(limit(f64_value(wide_lane(rows, i)), scale, clamp)));
    }
}

void isa_vector_finish(const struct isa_wave *wave, const struct isa_instruction *instruction,
                       struct isa_lanes *lanes)
{
    static const int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    const struct isa_modifiers *modifiers = &instruction->modifiers;
    unsigned type = instruction->opcode->result;
    bool follows_mode = isa_is_float(type) && !(instruction->opcode->traits & OWN_ROUNDING);
    unsigned rounding = follows_mode ? wave->mode >> (type == ISA_F32 ? 0 : 2) & 3 : 0;
    lanes->test = (unsigned)instruction->number - instruction->opcode->number;
    lanes->clamp = modifiers->clamp;
    if (rounding)
        fesetround(roundings[rounding]);
    instruction->opcode->lanes(lanes);
    if (rounding)
        fesetround(FE_TONEAREST);
    if (isa_is_float(type) && (modifiers->scale || modifiers->clamp))
        limit_rows(lanes->d, type, modifiers);
    if (flushes(wave, type, true))
        flush_rows(lanes->d, type);
}

static void insert_field(uint32_t *row, const uint32_t *old, const struct isa_modifiers *modifiers)
{
    unsigned shift = modifiers->field.shift, width = modifiers->field.width;
    uint32_t field = ((UINT32_C(1) << width) - 1) << shift;
    uint32_t taken = modifiers->rest == ISA_REST_SIGN ? UINT32_MAX : field;
    uint32_t kept = modifiers->rest == ISA_REST_KEPT ? ~field : 0;
    EACH_LANE(i)
        row[i] = ((uint32_t)isa_signed(row[i], width) << shift & taken) | (old[i] & kept);
}

/* After s_set_gpr_idx_on, M0 holds an index and a bit for each source and the destination. */
static uint64_t indexed(const struct isa_wave *wave, uint64_t vgpr, unsigned operand)
{
    uint32_t m0 = wave->s[ISA_M0];
    if (!(wave->mode & ISA_MODE_INDEXING) || !isa_bit(m0, 12 + operand))
        return vgpr;
    return (vgpr + isa_bits(m0, 7, 0)) % ISA_VGPRS;
}

static const uint32_t *indexed_rows(struct isa_wave *wave, const struct isa_operand *sources,
                                    unsigned operand, struct isa_rows *room)
{
    if (sources[operand].kind == ISA_VGPR)
        return isa_row(wave, indexed(wave, sources[operand].value, operand));
    return source_rows(wave, &sources[operand], room);
}

enum isa_step isa_run_modified(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    const struct isa_operand *sources = instruction->source;
    uint64_t active = isa_exec(wave);
    struct isa_rows a, b, c, d, flag;
    const uint32_t *first = indexed_rows(wave, sources, 0, &a);
    if (instruction->modifiers.dpp) {
        active = isa_dpp(instruction, active, first, &a);
        first = a.words;
    }
    struct isa_lanes lanes = {
        .d = d.words,
        .a = modify(wave, &sources[0], first, &a),
        .b = modify(wave, &sources[1], indexed_rows(wave, sources, 1, &b), &b),
        .c = modify(wave, &sources[2], indexed_rows(wave, sources, 2, &c), &c),
        .flag = flag.words,
    };
    read_flag(wave, instruction, flag.words);
    isa_vector_finish(wave, instruction, &lanes);
    uint32_t *destination = isa_row(wave, indexed(wave, instruction->destination, 3));
    if (instruction->modifiers.field.width)
        insert_field(d.words, destination, &instruction->modifiers);
    merge_rows(destination, d.words, isa_words_of(instruction->opcode->result), active);
    write_flag(wave, instruction, flag.words, active);
    return ISA_NEXT;
}
