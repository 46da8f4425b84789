/* Texels: how the format in a descriptor turns memory into four components, and back. */
#ifndef UMX_EMU_ISA_TEXELS_H
#define UMX_EMU_ISA_TEXELS_H

#include "emu/isa/wave.h"

enum { ISA_COMPONENTS = 4 };

struct isa_format {
    unsigned channels, channel_bytes; /**< Both are 0 if the format is not emulated. */
    unsigned numbers;                 /**< The descriptor's NUM_FORMAT. */
    uint32_t selects;                 /**< Its DST_SEL: three bits for each component. */
};

/** From the fields that the descriptors of buffers and of images share. */
struct isa_format isa_format_of(unsigned data_format, unsigned num_format, uint32_t selects);

static inline unsigned isa_texel_bytes(struct isa_format format)
{
    return format.channels * format.channel_bytes;
}

/** Otherwise the components are f32. */
bool isa_format_is_integer(struct isa_format format);

/** A row of lanes for each component of a wave's texels. */
struct isa_texels {
    uint32_t rows[ISA_COMPONENTS][ISA_LANES];
};

/** In @p bytes, the lanes' texels follow each other. */
void isa_texels_read(struct isa_format format, const uint8_t *bytes, struct isa_texels *texels);

/** A value that a channel cannot hold saturates. */
void isa_texels_write(struct isa_format format, const struct isa_texels *texels, uint8_t *bytes);

#endif
