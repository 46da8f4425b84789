/* Flat, global, scratch and buffer instructions, which differ only in how they form addresses. */
#include "emu/isa/core/access.h"
#include "emu/isa/core/buffer.h"
#include "emu/isa/core/decode.h"
#include "emu/isa/observe.h"

static void locate_global(struct isa_wave *wave, const struct isa_instruction *instruction,
                          struct isa_access *access)
{
    const uint32_t *rows = isa_row(wave, instruction->source[0].value);
    const struct isa_operand *base = &instruction->addressing.base;
    uint64_t offset = isa_scalar(wave, base) + (uint64_t)instruction->immediate;
    if (base->kind == ISA_ABSENT) {
        EACH_LANE(i)
            access->address[i] = wide_lane(rows, i) + offset;
    } else {
        EACH_LANE(i)
            access->address[i] = rows[i] + offset;
    }
    access->global = isa_exec(wave);
}

/* A wave that walks an array in global memory needs only its first address. */
static bool locate_run(struct isa_wave *wave, const struct isa_instruction *instruction,
                       struct isa_access *access)
{
    const struct isa_addressing *addressing = &instruction->addressing;
    const uint32_t *rows = isa_row(wave, instruction->source[0].value);
    bool wide = addressing->base.kind == ISA_ABSENT;
    if ((addressing->segment != ISA_GLOBAL && addressing->segment != ISA_FLAT) ||
        !isa_is_run(wave, rows, instruction->opcode->bytes) ||
        (wide && !isa_is_run(wave, rows + ISA_LANES, 0)))
        return false;
    uint64_t first = wide ? wide_lane(rows, 0) : isa_scalar(wave, &addressing->base) + rows[0];
    access->address[0] = first + (uint64_t)instruction->immediate;
    access->bytes = instruction->opcode->bytes;
    access->global = ISA_ALL_LANES;
    access->lds = access->scratch = 0;
    access->is_run = true;
    access->is_cut = false;
    return first < ISA_LDS_APERTURE;
}

static uint64_t lanes_in_aperture(const uint32_t *high_words, uint64_t aperture)
{
    uint32_t inside[ISA_LANES];
    EACH_LANE(i)
        inside[i] = all_if(high_words[i] == (uint32_t)(aperture >> 32));
    return gather_mask(inside);
}

static void locate_flat(struct isa_wave *wave, const struct isa_instruction *instruction,
                        struct isa_access *access)
{
    const uint32_t *high_words = isa_row(wave, instruction->source[0].value + 1);
    locate_global(wave, instruction, access);
    access->lds = access->global & lanes_in_aperture(high_words, ISA_LDS_APERTURE);
    access->scratch = access->global & lanes_in_aperture(high_words, ISA_SCRATCH_APERTURE);
    access->global &= ~(access->lds | access->scratch);
}

static void locate_private(struct isa_wave *wave, const uint32_t *row, bool uses_row,
                           uint32_t offset, struct isa_access *access)
{
    uint32_t used = all_if(uses_row);
    EACH_LANE(i)
        access->address[i] = (row[i] & used) + offset;
    access->scratch = isa_exec(wave);
}

static void locate_scratch(struct isa_wave *wave, const struct isa_instruction *instruction,
                           struct isa_access *access)
{
    const struct isa_addressing *addressing = &instruction->addressing;
    uint32_t base = (uint32_t)isa_scalar(wave, &addressing->base);
    locate_private(wave, isa_row(wave, instruction->source[0].value), addressing->offset,
                   base + (uint32_t)instruction->immediate, access);
}

/* Where a buffer is measured in bytes, the scalar offset counts in the range check too. */
static void locate_buffer(struct isa_wave *wave, const struct isa_instruction *instruction,
                          struct isa_access *access)
{
    const struct isa_addressing *addressing = &instruction->addressing;
    struct isa_buffer buffer = isa_buffer_at(wave, addressing->base.value);
    uint32_t skipped = (uint32_t)isa_scalar(wave, &instruction->source[2]);
    uint64_t base = buffer.base + skipped;
    const uint32_t *indexes = isa_row(wave, instruction->source[0].value);
    const uint32_t *offsets = indexes + (addressing->indexed ? ISA_LANES : 0);
    uint32_t immediate = (uint32_t)instruction->immediate;
    if (buffer.swizzled) { /* Its base counts the bytes of a whole wave. */
        locate_private(wave, offsets, addressing->offset, (uint32_t)(base / ISA_LANES) + immediate,
                       access);
        return;
    }
    bool counts_records = buffer.stride && addressing->indexed;
    memset(&access->data, 0, sizeof access->data);
    for (unsigned i = 0; i < ISA_LANES; i++) {
        uint64_t index = (addressing->indexed ? indexes[i] : 0) + (buffer.adds_lane ? i : 0);
        uint64_t offset = (addressing->offset ? offsets[i] : 0) + immediate;
        bool inside = counts_records ? index < buffer.records
                                     : skipped + offset + access->bytes <= buffer.records;
        access->address[i] = base + index * buffer.stride + offset;
        access->global |= (uint64_t)inside << i;
        access->is_cut |= !inside && !counts_records && isa_bit(isa_exec(wave), i) &&
                          skipped + offset + sizeof(uint32_t) <= buffer.records;
    }
    access->global &= isa_exec(wave);
}

void isa_locate(struct isa_wave *wave, const struct isa_instruction *instruction,
                struct isa_access *access)
{
    static void (*const locators[])(struct isa_wave *, const struct isa_instruction *,
                                    struct isa_access *) = {
        [ISA_FLAT] = locate_flat,
        [ISA_SCRATCH] = locate_scratch,
        [ISA_GLOBAL] = locate_global,
        [ISA_BUFFER] = locate_buffer,
    };
    access->global = access->lds = access->scratch = 0;
    access->bytes = instruction->opcode->bytes;
    access->is_run = access->is_cut = false;
    locators[instruction->addressing.segment](wave, instruction, access);
}

static enum isa_step deliver(struct isa_wave *wave, const struct isa_instruction *instruction,
                             const struct isa_access *access)
{
    isa_unpack(wave, instruction->opcode, access, instruction->destination);
    if (!instruction->addressing.coherent || !access->global)
        return ISA_NEXT;
    unsigned lane = first_lane(access->global);
    return isa_poll(wave, access->address[lane], isa_row(wave, instruction->destination)[lane]);
}

/* Each lane writes a whole word, in order from M0. The instruction's offset counts here too. */
static enum isa_step deliver_to_lds(struct isa_wave *wave,
                                    const struct isa_instruction *instruction,
                                    const struct isa_access *loaded)
{
    uint32_t first = isa_bits(wave->s[ISA_M0], 17, 0) + (uint32_t)instruction->immediate;
    struct isa_access access = {.lds = isa_exec(wave), .bytes = sizeof(uint32_t)};
    isa_unpack(wave, instruction->opcode, loaded, ISA_SPARE_VGPR);
    memcpy(access.data.words, isa_row(wave, ISA_SPARE_VGPR), ISA_LANES * sizeof(uint32_t));
    EACH_LANE(i)
        access.address[i] = first + i * sizeof(uint32_t);
    return isa_transfer(wave, &access, true);
}

static void observe(struct isa_wave *wave, const struct isa_instruction *instruction,
                    const struct isa_access *access, enum checker_way way)
{
    if (wave->core->tlb.memory->observe && access->global)
        isa_observe(wave, instruction, way,
                    &(struct isa_lane_addresses){access->address, access->global, access->is_run});
}

ALWAYS_INLINE enum isa_step load_located(struct isa_wave *wave,
                                         const struct isa_instruction *instruction,
                                         struct isa_access *access)
{
    observe(wave, instruction, access, CHECKER_LOAD);
    if (isa_transfer(wave, access, false) != ISA_NEXT)
        return ISA_STOPPED;
    if (instruction->addressing.into_lds)
        return deliver_to_lds(wave, instruction, access);
    return deliver(wave, instruction, access);
}

ALWAYS_INLINE enum isa_step store_located(struct isa_wave *wave,
                                          const struct isa_instruction *instruction,
                                          struct isa_access *access)
{
    isa_pack(wave, instruction->opcode, access, instruction->source[1].value);
    observe(wave, instruction, access, CHECKER_STORE);
    return isa_transfer(wave, access, true);
}

/* A buffer's range is checked for each word, so an access that its end cuts becomes several of one
 * word. All their addresses are taken first, since a result may replace their register. */
static enum isa_step move_by_words(struct isa_wave *wave, const struct isa_instruction *whole,
                                   bool write)
{
    enum { LOAD_DWORD = VMEM + 0x14, STORE_DWORD = VMEM + 0x1c };
    struct isa_instruction parts[ISA_MAX_LANE_WORDS];
    struct isa_access accesses[ISA_MAX_LANE_WORDS];
    unsigned count = whole->opcode->bytes / 4u;
    for (unsigned i = 0; i < count; i++) {
        parts[i] = *whole;
        parts[i].opcode =
            isa_find_opcode(wave->core->dispatch->target, write ? STORE_DWORD : LOAD_DWORD);
        parts[i].immediate += (int32_t)(4 * i);
        parts[i].destination = (uint16_t)(whole->destination + i);
        parts[i].source[1].value += i;
        isa_locate(wave, &parts[i], &accesses[i]);
    }
    enum isa_step step = ISA_NEXT;
    for (unsigned i = 0; i < count && step != ISA_STOPPED; i++)
        step = write ? store_located(wave, &parts[i], &accesses[i])
                     : load_located(wave, &parts[i], &accesses[i]);
    return step;
}

static enum isa_step load(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    struct isa_access access;
    if (!locate_run(wave, instruction, &access))
        isa_locate(wave, instruction, &access);
    return access.is_cut ? move_by_words(wave, instruction, false)
                         : load_located(wave, instruction, &access);
}

static enum isa_step store(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    struct isa_access access;
    if (!locate_run(wave, instruction, &access))
        isa_locate(wave, instruction, &access);
    return access.is_cut ? move_by_words(wave, instruction, true)
                         : store_located(wave, instruction, &access);
}

static enum isa_step atomic(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    struct isa_access access;
    isa_locate(wave, instruction, &access);
    access.is_system_wide = instruction->addressing.scope == ISA_SCOPE_SYSTEM;
    uint64_t data = instruction->source[1].value;
    observe(wave, instruction, &access,
            instruction->opcode->atomic == ISA_SWAP ? CHECKER_EXCHANGE : CHECKER_UPDATE);
    if (isa_atomic(wave, instruction->opcode->atomic, &access, isa_row(wave, data),
                   isa_row(wave, data + access.bytes / 4)) != ISA_NEXT)
        return ISA_STOPPED;
    return instruction->addressing.coherent ? deliver(wave, instruction, &access) : ISA_NEXT;
}

const struct isa_opcode isa_memory_opcodes[] = {
    {"load_ubyte", load, .number = VMEM + 0x10, .bytes = 1},
    {"load_sbyte", load, .number = VMEM + 0x11, .bytes = 1, .traits = SIGNED},
    {"load_ushort", load, .number = VMEM + 0x12, .bytes = 2},
    {"load_sshort", load, .number = VMEM + 0x13, .bytes = 2, .traits = SIGNED},
    {"load_dword", load, .number = VMEM + 0x14, .bytes = 4},
    {"load_dwordx2", load, .number = VMEM + 0x15, .bytes = 8},
    {"load_dwordx3", load, .number = VMEM + 0x16, .bytes = 12},
    {"load_dwordx4", load, .number = VMEM + 0x17, .bytes = 16},
    {"store_byte", store, .number = VMEM + 0x18, .bytes = 1},
    {"store_byte_d16_hi", store, .number = VMEM + 0x19, .bytes = 1, .traits = KEEPS_LOW},
    {"store_short", store, .number = VMEM + 0x1a, .bytes = 2},
    {"store_short_d16_hi", store, .number = VMEM + 0x1b, .bytes = 2, .traits = KEEPS_LOW},
    {"store_dword", store, .number = VMEM + 0x1c, .bytes = 4},
    {"store_dwordx2", store, .number = VMEM + 0x1d, .bytes = 8},
    {"store_dwordx3", store, .number = VMEM + 0x1e, .bytes = 12},
    {"store_dwordx4", store, .number = VMEM + 0x1f, .bytes = 16},
    {"load_ubyte_d16", load, .number = VMEM + 0x20, .bytes = 1, .traits = KEEPS_HIGH},
    {"load_ubyte_d16_hi", load, .number = VMEM + 0x21, .bytes = 1, .traits = KEEPS_LOW},
    {"load_sbyte_d16", load, .number = VMEM + 0x22, .bytes = 1, .traits = SIGNED | KEEPS_HIGH},
    {"load_sbyte_d16_hi", load, .number = VMEM + 0x23, .bytes = 1, .traits = SIGNED | KEEPS_LOW},
    {"load_short_d16", load, .number = VMEM + 0x24, .bytes = 2, .traits = KEEPS_HIGH},
    {"load_short_d16_hi", load, .number = VMEM + 0x25, .bytes = 2, .traits = KEEPS_LOW},
    {"load_lds_ubyte", load, .number = VMEM_TO_LDS + 0x26, .bytes = 1, .traits = GFX942_ONLY},
    {"load_lds_sbyte", load, .number = VMEM_TO_LDS + 0x27, .bytes = 1,
     .traits = SIGNED | GFX942_ONLY},
    {"load_lds_ushort", load, .number = VMEM_TO_LDS + 0x28, .bytes = 2, .traits = GFX942_ONLY},
    {"load_lds_sshort", load, .number = VMEM_TO_LDS + 0x29, .bytes = 2,
     .traits = SIGNED | GFX942_ONLY},
    {"load_lds_dword", load, .number = VMEM_TO_LDS + 0x2a, .bytes = 4, .traits = GFX942_ONLY},
    {"atomic_swap", atomic, .number = VMEM + 0x40, .bytes = 4, .atomic = ISA_SWAP},
    {"atomic_cmpswap", atomic, .number = VMEM + 0x41, .bytes = 4, .atomic = ISA_CAS},
    {"atomic_add", atomic, .number = VMEM + 0x42, .bytes = 4, .atomic = ISA_ADD},
    {"atomic_sub", atomic, .number = VMEM + 0x43, .bytes = 4, .atomic = ISA_SUB},
    {"atomic_smin", atomic, .number = VMEM + 0x44, .bytes = 4, .atomic = ISA_MIN_SIGNED},
    {"atomic_umin", atomic, .number = VMEM + 0x45, .bytes = 4, .atomic = ISA_MIN},
    {"atomic_smax", atomic, .number = VMEM + 0x46, .bytes = 4, .atomic = ISA_MAX_SIGNED},
    {"atomic_umax", atomic, .number = VMEM + 0x47, .bytes = 4, .atomic = ISA_MAX},
    {"atomic_and", atomic, .number = VMEM + 0x48, .bytes = 4, .atomic = ISA_AND},
    {"atomic_or", atomic, .number = VMEM + 0x49, .bytes = 4, .atomic = ISA_OR},
    {"atomic_xor", atomic, .number = VMEM + 0x4a, .bytes = 4, .atomic = ISA_XOR},
    {"atomic_inc", atomic, .number = VMEM + 0x4b, .bytes = 4, .atomic = ISA_INCREMENT},
    {"atomic_dec", atomic, .number = VMEM + 0x4c, .bytes = 4, .atomic = ISA_DECREMENT},
    {"atomic_add_f32", atomic, .number = VMEM + 0x4d, .bytes = 4, .traits = GFX90A_ONLY,
     .atomic = ISA_ADD_FLUSHED},
    {"atomic_add_f32", atomic, .number = VMEM + 0x4d, .bytes = 4, .traits = GFX942_ONLY,
     .atomic = ISA_ADD_FLOAT},
    {"atomic_pk_add_f16", atomic, .number = VMEM + 0x4e, .bytes = 4, .atomic = ISA_ADD_HALVES},
    {"atomic_add_f64", atomic, .number = VMEM + 0x4f, .bytes = 8, .atomic = ISA_ADD_FLOAT},
    {"atomic_min_f64", atomic, .number = VMEM + 0x50, .bytes = 8, .atomic = ISA_MIN_FLOAT},
    {"atomic_max_f64", atomic, .number = VMEM + 0x51, .bytes = 8, .atomic = ISA_MAX_FLOAT},
    {"atomic_pk_add_bf16", atomic, .number = VMEM + 0x52, .bytes = 4, .traits = GFX942_ONLY,
     .atomic = ISA_ADD_BF16_HALVES},
    {"atomic_swap_x2", atomic, .number = VMEM + 0x60, .bytes = 8, .atomic = ISA_SWAP},
    {"atomic_cmpswap_x2", atomic, .number = VMEM + 0x61, .bytes = 8, .atomic = ISA_CAS},
    {"atomic_add_x2", atomic, .number = VMEM + 0x62, .bytes = 8, .atomic = ISA_ADD},
    {"atomic_sub_x2", atomic, .number = VMEM + 0x63, .bytes = 8, .atomic = ISA_SUB},
    {"atomic_smin_x2", atomic, .number = VMEM + 0x64, .bytes = 8, .atomic = ISA_MIN_SIGNED},
    {"atomic_umin_x2", atomic, .number = VMEM + 0x65, .bytes = 8, .atomic = ISA_MIN},
    {"atomic_smax_x2", atomic, .number = VMEM + 0x66, .bytes = 8, .atomic = ISA_MAX_SIGNED},
    {"atomic_umax_x2", atomic, .number = VMEM + 0x67, .bytes = 8, .atomic = ISA_MAX},
    {"atomic_and_x2", atomic, .number = VMEM + 0x68, .bytes = 8, .atomic = ISA_AND},
    {"atomic_or_x2", atomic, .number = VMEM + 0x69, .bytes = 8, .atomic = ISA_OR},
    {"atomic_xor_x2", atomic, .number = VMEM + 0x6a, .bytes = 8, .atomic = ISA_XOR},
    {"atomic_inc_x2", atomic, .number = VMEM + 0x6b, .bytes = 8, .atomic = ISA_INCREMENT},
    {"atomic_dec_x2", atomic, .number = VMEM + 0x6c, .bytes = 8, .atomic = ISA_DECREMENT},
    {"wbl2", fence, .number = VMEM + 0x28},
    {"invl2", fence, .number = VMEM + 0x29, .traits = GFX90A_ONLY},
    {"inv", fence, .number = VMEM + 0x29, .traits = GFX942_ONLY},
    {"wbinvl1", fence, .number = VMEM + 0x3e},
    {"wbinvl1_vol", fence, .number = VMEM + 0x3f},
    {0},
};
