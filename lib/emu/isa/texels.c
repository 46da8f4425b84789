#include "emu/isa/texels.h"

#include "emu/isa/core/floats.h"

/* Numbered as in a descriptor. */
enum { UNORM = 0, SNORM = 1, UINT = 4, SINT = 5, FLOAT = 7 };
enum { SELECT_ONE = 1, SELECT_FIRST_CHANNEL = 4 };

static const struct {
    uint8_t channels, channel_bytes;
} layouts[] = {
    [1] = {1, 1},  [2] = {1, 2},  [3] = {2, 1},  [4] = {1, 4},  [5] = {2, 2},
    [10] = {4, 1}, [11] = {2, 4}, [12] = {4, 2}, [13] = {3, 4}, [14] = {4, 4},
};

static bool can_hold(unsigned channel_bytes, unsigned numbers)
{
    if (numbers == UNORM || numbers == SNORM)
        return channel_bytes < 4;
    return numbers == UINT || numbers == SINT || (numbers == FLOAT && channel_bytes > 1);
}

struct isa_format isa_format_of(unsigned data_format, unsigned num_format, uint32_t selects)
{
    if (data_format >= sizeof layouts / sizeof *layouts ||
        !can_hold(layouts[data_format].channel_bytes, num_format))
        return (struct isa_format){0};
    return (struct isa_format){layouts[data_format].channels, layouts[data_format].channel_bytes,
                               num_format, selects};
}

bool isa_format_is_integer(struct isa_format format)
{
    return format.numbers == UINT || format.numbers == SINT;
}

static bool is_signed(struct isa_format format)
{
    return format.numbers == SNORM || format.numbers == SINT;
}

static uint32_t largest(struct isa_format format)
{
    return UINT32_MAX >> (32 - 8 * format.channel_bytes + is_signed(format));
}

static unsigned select_of(struct isa_format format, unsigned component)
{
    return isa_bits(format.selects, 3 * component + 2, 3 * component);
}

static void widen(struct isa_format format, uint32_t row[ISA_LANES])
{
    if (format.numbers == FLOAT && format.channel_bytes == 2)
        EACH_LANE(i)
            row[i] = f32_bits(f16_value(row[i]));
    if (is_signed(format))
        EACH_LANE(i)
            row[i] = (uint32_t)isa_signed(row[i], 8 * format.channel_bytes);
    if (format.numbers == UNORM || format.numbers == SNORM)
        EACH_LANE(i)
            row[i] = f32_bits((float)MAX((int32_t)row[i] / (double)largest(format), -1));
}

static inline uint32_t narrow(struct isa_format format, uint32_t bits)
{
    int64_t high = largest(format);
    if (format.numbers == FLOAT)
        return format.channel_bytes == 2 ? f16_bits(f32_value(bits)) : bits;
    if (format.numbers == UINT)
        return (uint32_t)MIN(bits, high);
    if (format.numbers == SINT)
        return (uint32_t)within((int32_t)bits, -high - 1, high);
    return (uint32_t)normalise(f32_value(bits), is_signed(format) ? -1 : 0, (double)high);
}

/** memcpy() for a channel's 1, 2 or 4 @p bytes, without a call. */
static inline void copy_channel(void *to, const void *from, unsigned bytes)
{
    if (bytes == 4)
        memcpy(to, from, 4);
    else if (bytes == 2)
        memcpy(to, from, 2);
    else
        memcpy(to, from, 1);
}

void isa_texels_read(struct isa_format format, const uint8_t *bytes, struct isa_texels *texels)
{
    uint32_t one = isa_format_is_integer(format) ? 1 : f32_bits(1);
    for (unsigned component = 0; component < ISA_COMPONENTS; component++) {
        uint32_t *row = texels->rows[component];
        size_t select = select_of(format, component), channel = select - SELECT_FIRST_CHANNEL;
        EACH_LANE(i)
            row[i] = select == SELECT_ONE ? one : 0;
        if (channel >= format.channels)
            continue;
        EACH_LANE(i)
            copy_channel(&row[i], bytes + (i * format.channels + channel) * format.channel_bytes,
                         format.channel_bytes);
        widen(format, row);
    }
}

/** The first component that a read would give @p channel to, or zeros if there is none. */
static const uint32_t *row_for(struct isa_format format, const struct isa_texels *texels,
                               size_t channel)
{
    static const uint32_t zeros[ISA_LANES];
    for (unsigned component = 0; component < ISA_COMPONENTS; component++)
        if (select_of(format, component) == SELECT_FIRST_CHANNEL + channel)
            return texels->rows[component];
    return zeros;
}

void isa_texels_write(struct isa_format format, const struct isa_texels *texels, uint8_t *bytes)
{
    for (size_t channel = 0; channel < format.channels; channel++) {
        const uint32_t *row = row_for(format, texels, channel);
        EACH_LANE(i)
            copy_channel(bytes + (i * format.channels + channel) * format.channel_bytes,
                         &(uint32_t){narrow(format, row[i])}, format.channel_bytes);
    }
}
