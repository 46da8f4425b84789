/* The descriptors of images and samplers, and where they put a texel.
 *
 * Only kernels know how a tiled image lies in memory. So every image is kept row after row, which
 * fits in the memory of any tiling. */
#ifndef UMX_EMU_ISA_IMAGE_H
#define UMX_EMU_ISA_IMAGE_H

#include "emu/isa/texels.h"

enum { ISA_AXES = 3 };

struct isa_image {
    uint64_t base;
    struct isa_format format;
    unsigned axes;  /**< How many coordinates a texel has. 0 for a cube or an image with mipmaps. */
    bool is_buffer; /**< The descriptor is that of linear memory. It has no axes. */
    bool is_layered; /**< The last coordinate chooses a layer. */
    uint32_t size[ISA_AXES];
    uint64_t step[ISA_AXES]; /**< In bytes. */
};

struct isa_sampler {
    uint8_t edges[ISA_AXES]; /**< What lies beyond each axis: the descriptor's CLAMP fields. */
    bool is_normalised, is_linear;
    bool is_emulated;
};

/** The two texels of an axis between which a sample lies. An index outside the image is in its
 *  border. */
struct isa_neighbours {
    uint32_t index[2];
    float weight[2];
};

struct isa_image isa_image_of(const uint32_t words[8]);
struct isa_sampler isa_sampler_of(const uint32_t words[4]);

/** @return false, and leaves @p address alone, if the texel is outside the image. */
bool isa_image_find(const struct isa_image *image, const uint32_t index[ISA_AXES],
                    uint64_t *address);

/** Without linear filtering, the first has all the weight. */
struct isa_neighbours isa_sample_axis(const struct isa_image *image,
                                      const struct isa_sampler *sampler, unsigned axis,
                                      float coordinate);

#endif
