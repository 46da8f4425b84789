#include "emu/isa/image.h"

#include "emu/isa/core/floats.h"

/* Numbered as in a descriptor. */
enum { TYPE_1D = 8, TYPE_2D = 9, TYPE_3D = 10, TYPE_1D_ARRAY = 12, TYPE_2D_ARRAY = 13 };
enum { EDGE_WRAP = 0, EDGE_MIRROR = 1, EDGE_LAST_TEXEL = 2, EDGE_BORDER = 6 };

/* The hardware rounds a coordinate to this fraction of a texel. */
enum { STEPS_PER_TEXEL = 256 };

struct isa_image isa_image_of(const uint32_t words[8])
{
    static const uint8_t axes[16] = {
        [TYPE_1D] = 1, [TYPE_2D] = 2, [TYPE_3D] = 3, [TYPE_1D_ARRAY] = 2, [TYPE_2D_ARRAY] = 3};
    unsigned type = isa_bits(words[3], 31, 28), last_level = isa_bits(words[3], 19, 16);
    struct isa_format format = isa_format_of(isa_bits(words[1], 25, 20), isa_bits(words[1], 29, 26),
                                             isa_bits(words[3], 11, 0));
    uint32_t height = isa_bits(words[2], 27, 14) + 1, depth = isa_bits(words[4], 12, 0) + 1;
    uint64_t row = (uint64_t)(isa_bits(words[4], 28, 13) + 1) * isa_texel_bytes(format);
    return (struct isa_image){
        .base = (words[0] | (uint64_t)isa_bits(words[1], 7, 0) << 32) << 8,
        .format = format,
        .axes = last_level ? 0 : axes[type],
        .is_buffer = type < TYPE_1D && words[3], /* All zeros stand for none. */
        .is_layered = type >= TYPE_1D_ARRAY,
        .size = {isa_bits(words[2], 13, 0) + 1, type == TYPE_1D_ARRAY ? depth : height, depth},
        .step = {isa_texel_bytes(format), row, row * height},
    };
}

struct isa_sampler isa_sampler_of(const uint32_t words[4])
{
    bool has_empty_border = !isa_bits(words[3], 31, 30);
    struct isa_sampler sampler = {.is_normalised = !isa_bit(words[0], 15),
                                  .is_linear = isa_bit(words[2], 20),
                                  .is_emulated = has_empty_border};
    for (unsigned axis = 0; axis < ISA_AXES; axis++) {
        unsigned edge = isa_bits(words[0], 3 * axis + 2, 3 * axis);
        sampler.edges[axis] = (uint8_t)edge;
        sampler.is_emulated &= edge <= EDGE_LAST_TEXEL || edge == EDGE_BORDER;
    }
    return sampler;
}

bool isa_image_find(const struct isa_image *image, const uint32_t index[ISA_AXES],
                    uint64_t *address)
{
    uint64_t found = image->base;
    for (unsigned axis = 0; axis < image->axes; axis++) {
        if (index[axis] >= image->size[axis])
            return false;
        found += index[axis] * image->step[axis];
    }
    *address = found;
    return true;
}

static uint32_t past_edge(int64_t index, int64_t size, unsigned edge)
{
    if ((index >= 0 && index < size) || edge == EDGE_BORDER)
        return (uint32_t)index;
    int64_t turned = (index % (2 * size) + 2 * size) % (2 * size);
    if (edge == EDGE_WRAP)
        return (uint32_t)(turned % size);
    if (edge == EDGE_MIRROR)
        return (uint32_t)MIN(turned, 2 * size - 1 - turned);
    return (uint32_t)within(index, 0, size - 1);
}

struct isa_neighbours isa_sample_axis(const struct isa_image *image,
                                      const struct isa_sampler *sampler, unsigned axis,
                                      float coordinate)
{
    uint32_t size = image->size[axis];
    if (image->is_layered && axis == image->axes - 1)
        return (struct isa_neighbours){
            {past_edge(to_i32(rintf(coordinate)), size, EDGE_LAST_TEXEL)}, {1}};
    double texels = (double)coordinate * (sampler->is_normalised ? size : 1);
    double place = rint(texels * STEPS_PER_TEXEL) / STEPS_PER_TEXEL - (sampler->is_linear ? .5 : 0);
    float past = sampler->is_linear && isfinite(place) ? (float)(place - floor(place)) : 0;
    int64_t first = to_i32(floor(place));
    unsigned edge = sampler->edges[axis];
    return (struct isa_neighbours){{past_edge(first, size, edge), past_edge(first + 1, size, edge)},
                                   {1 - past, past}};
}
