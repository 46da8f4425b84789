/* Between registers, which hold a row for each word, and the staging area, which holds an array. */
#include "emu/isa/core/access.h"

static void extend(uint32_t *row, uint32_t traits, const struct isa_access *access)
{
    unsigned bytes = access->bytes;
    struct isa_extension extension = isa_extension_of(traits, bytes);
    EACH_LANE(i)
        row[i] = isa_extended(bytes == 1 ? access->data.bytes[i] : access->data.halves[i], bytes,
                              extension);
}

void isa_unpack(struct isa_wave *wave, const struct isa_opcode *opcode,
                const struct isa_access *access, unsigned vgpr)
{
    alignas(64) uint32_t room[ISA_MAX_LANE_WORDS * ISA_LANES];
    uint64_t exec = isa_exec(wave);
    uint32_t *registers = isa_row(wave, vgpr);
    uint32_t *rows = exec == ISA_ALL_LANES ? registers : room;
    unsigned count = access->bytes / 4;
    if (count == 1)
        split_words(rows, access->data.words, 1);
    else if (count == 2)
        split_words(rows, access->data.words, 2);
    else if (count == 3)
        split_words(rows, access->data.words, 3);
    else if (count == 4)
        split_words(rows, access->data.words, 4);
    else
        extend(rows, opcode->traits, access);
    if (exec != ISA_ALL_LANES)
        merge_rows(registers, rows, count ? count : 1, exec);
}

void isa_pack(struct isa_wave *wave, const struct isa_opcode *opcode, struct isa_access *access,
              uint64_t vgpr)
{
    const uint32_t *rows = isa_row(wave, vgpr);
    unsigned shift = opcode->traits & KEEPS_LOW ? 16 : 0;
    switch (access->bytes) {
    case 1:
        EACH_LANE(i)
            access->data.bytes[i] = (uint8_t)(rows[i] >> shift);
        break;
    case 2:
        EACH_LANE(i)
            access->data.halves[i] = (uint16_t)(rows[i] >> shift);
        break;
    case 4:
        join_words(access->data.words, rows, 1);
        break;
    case 8:
        join_words(access->data.words, rows, 2);
        break;
    case 12:
        join_words(access->data.words, rows, 3);
        break;
    default:
        join_words(access->data.words, rows, 4);
    }
}
