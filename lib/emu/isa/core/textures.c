/* The instructions behind arrays, textures and surfaces: those for images, and those that read or
 * write a buffer in its format. */
#include "emu/isa/core/access.h"
#include "emu/isa/core/decode.h"
#include "emu/isa/core/floats.h"
#include "emu/isa/image.h"
#include "emu/isa/observe.h"

/** The instruction as a plain access to one texel for each lane. @p opcode holds its size. */
static struct isa_instruction as_plain(const struct isa_instruction *instruction,
                                       struct isa_opcode *opcode, struct isa_format format)
{
    struct isa_instruction plain = *instruction;
    *opcode = *instruction->opcode;
    opcode->bytes = (uint8_t)isa_texel_bytes(format);
    plain.opcode = opcode;
    return plain;
}

static enum isa_step transfer(struct isa_wave *wave, const struct isa_instruction *instruction,
                              struct isa_format format, struct isa_access *access, bool write)
{
    struct isa_opcode opcode;
    struct isa_instruction plain = as_plain(instruction, &opcode, format);
    access->bytes = opcode.bytes;
    if (wave->core->tlb.memory->observe && access->global)
        isa_observe(wave, &plain, write ? CHECKER_STORE : CHECKER_LOAD,
                    &(struct isa_lane_addresses){access->address, access->global, false});
    return isa_transfer(wave, access, write);
}

static enum isa_step read_texels(struct isa_wave *wave, const struct isa_instruction *instruction,
                                 struct isa_format format, struct isa_access *access,
                                 struct isa_texels *texels)
{
    if (transfer(wave, instruction, format, access, false) != ISA_NEXT)
        return ISA_STOPPED;
    isa_texels_read(format, access->data.bytes, texels);
    return ISA_NEXT;
}

/** Moves the components that the instruction names to or from its registers, in order. */
static void exchange(struct isa_wave *wave, const struct isa_instruction *instruction,
                     struct isa_texels *texels, bool to_registers)
{
    unsigned vgpr = instruction->destination;
    for (unsigned component = 0; component < ISA_COMPONENTS; component++) {
        if (!isa_bit(instruction->addressing.components, component))
            continue;
        uint32_t *row = isa_row(wave, vgpr++);
        if (to_registers)
            merge_rows(row, texels->rows[component], 1, isa_exec(wave));
        else
            memcpy(texels->rows[component], row, sizeof *texels->rows);
    }
}

static enum isa_step move_located(struct isa_wave *wave, const struct isa_instruction *instruction,
                                  struct isa_format format, struct isa_access *access)
{
    struct isa_texels texels = {0};
    if (instruction->opcode->traits & STORES) {
        exchange(wave, instruction, &texels, false);
        isa_texels_write(format, &texels, access->data.bytes);
        return transfer(wave, instruction, format, access, true);
    }
    if (read_texels(wave, instruction, format, access, &texels) != ISA_NEXT)
        return ISA_STOPPED;
    exchange(wave, instruction, &texels, true);
    return ISA_NEXT;
}

static enum isa_step refuse(struct isa_wave *wave, const struct isa_instruction *instruction,
                            const char *what)
{
    char name[ISA_NAME_BYTES];
    isa_name(instruction, name);
    return isa_refuse(&wave->core->result, "%s with %s", name, what);
}

static enum isa_step move_buffer(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    uint32_t word = wave->s[instruction->addressing.base.value + 3];
    struct isa_format format =
        isa_format_of(isa_bits(word, 18, 15), isa_bits(word, 14, 12), isa_bits(word, 11, 0));
    struct isa_opcode opcode;
    struct isa_instruction plain = as_plain(instruction, &opcode, format);
    struct isa_access access = {0};
    if (!format.channels)
        return refuse(wave, instruction, "a packed or scaled format");
    isa_locate(wave, &plain, &access);
    return move_located(wave, instruction, format, &access);
}

/** What the emulator lacks to use the image, or NULL. */
static const char *lack_of(const struct isa_image *image)
{
    if (image->is_buffer)
        return "linear memory, which only tex1Dfetch() can read";
    return !image->axes              ? "a cube, mipmaps or no image"
           : !image->format.channels ? "a packed, scaled or sRGB format"
                                     : NULL;
}

static enum isa_step move_image(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    struct isa_image image = isa_image_of(&wave->s[instruction->addressing.base.value]);
    struct isa_access access = {0};
    if (lack_of(&image))
        return refuse(wave, instruction, lack_of(&image));
    for (uint64_t left = isa_exec(wave); left; left &= left - 1) {
        unsigned lane = first_lane(left);
        uint32_t index[ISA_AXES] = {0};
        for (unsigned axis = 0; axis < image.axes; axis++)
            index[axis] = isa_row(wave, instruction->source[0].value + axis)[lane];
        access.global |= (uint64_t)isa_image_find(&image, index, &access.address[lane]) << lane;
    }
    return move_located(wave, instruction, image.format, &access);
}

/** The texels around each lane's sample. Each bit of a corner's number chooses a side on one axis.
 */
struct samples {
    struct isa_image image;
    struct isa_neighbours around[ISA_LANES][ISA_AXES];
};

static void locate_corner(const struct samples *samples, uint64_t lanes, unsigned corner,
                          struct isa_access *access, float weights[ISA_LANES])
{
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = first_lane(lanes);
        uint32_t index[ISA_AXES] = {0};
        weights[lane] = 1;
        for (unsigned axis = 0; axis < samples->image.axes; axis++) {
            index[axis] = samples->around[lane][axis].index[isa_bit(corner, axis)];
            weights[lane] *= samples->around[lane][axis].weight[isa_bit(corner, axis)];
        }
        if (weights[lane] > 0 && isa_image_find(&samples->image, index, &access->address[lane]))
            access->global |= UINT64_C(1) << lane;
    }
}

/* A texel that has all the weight is kept bit for bit, since it may hold integers. */
static void blend(struct isa_texels *sums, const struct isa_texels *texels,
                  const float weights[ISA_LANES])
{
    for (size_t component = 0; component < ISA_COMPONENTS; component++)
        EACH_LANE(i) {
            uint32_t *sum = &sums->rows[component][i], part = texels->rows[component][i];
            uint32_t mixed = f32_bits(f32_value(*sum) + weights[i] * f32_value(part));
            *sum = weights[i] >= 1 ? part : weights[i] > 0 ? mixed : *sum;
        }
}

static enum isa_step filter(struct isa_wave *wave, const struct isa_instruction *instruction,
                            const struct samples *samples, unsigned corners)
{
    struct isa_texels sums = {0}, texels;
    for (unsigned corner = 0; corner < corners; corner++) {
        struct isa_access access = {0};
        float weights[ISA_LANES] = {0};
        locate_corner(samples, isa_exec(wave), corner, &access, weights);
        if (read_texels(wave, instruction, samples->image.format, &access, &texels) != ISA_NEXT)
            return ISA_STOPPED;
        blend(&sums, &texels, weights);
    }
    exchange(wave, instruction, &sums, true);
    return ISA_NEXT;
}

static enum isa_step sample(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    struct samples samples = {.image = isa_image_of(&wave->s[instruction->addressing.base.value])};
    struct isa_sampler sampler = isa_sampler_of(&wave->s[instruction->source[2].value]);
    const struct isa_image *image = &samples.image;
    if (lack_of(image))
        return refuse(wave, instruction, lack_of(image));
    if (!sampler.is_emulated)
        return refuse(wave, instruction, "an address mode or a border that HIP does not have");
    sampler.is_normalised &= !instruction->addressing.in_texels;
    sampler.is_linear &= !isa_format_is_integer(image->format);
    for (unsigned axis = 0; axis < image->axes; axis++) {
        const uint32_t *row = isa_row(wave, instruction->source[0].value + axis);
        for (size_t lane = 0; lane < ISA_LANES; lane++)
            samples.around[lane][axis] =
                isa_sample_axis(image, &sampler, axis, f32_value(row[lane]));
    }
    return filter(wave, instruction, &samples,
                  sampler.is_linear ? 1u << (image->axes - image->is_layered) : 1);
}

/* The bytes are the most that reach the registers. */
const struct isa_opcode isa_texture_opcodes[] = {
    {"load_format_x", move_buffer, .number = VMEM + 0x00, .bytes = 4, .traits = CONVERTS},
    {"load_format_xy", move_buffer, .number = VMEM + 0x01, .bytes = 8, .traits = CONVERTS},
    {"load_format_xyz", move_buffer, .number = VMEM + 0x02, .bytes = 12, .traits = CONVERTS},
    {"load_format_xyzw", move_buffer, .number = VMEM + 0x03, .bytes = 16, .traits = CONVERTS},
    {"store_format_x", move_buffer, .number = VMEM + 0x04, .bytes = 4, .traits = CONVERTS | STORES},
    {"store_format_xy", move_buffer, .number = VMEM + 0x05, .bytes = 8,
     .traits = CONVERTS | STORES},
    {"store_format_xyz", move_buffer, .number = VMEM + 0x06, .bytes = 12,
     .traits = CONVERTS | STORES},
    {"store_format_xyzw", move_buffer, .number = VMEM + 0x07, .bytes = 16,
     .traits = CONVERTS | STORES},
    {"image_load", move_image, .number = IMAGE + 0x00, .bytes = 16,
     .traits = CONVERTS | GFX90A_ONLY},
    {"image_store", move_image, .number = IMAGE + 0x08, .bytes = 16,
     .traits = CONVERTS | STORES | GFX90A_ONLY},
    {"image_sample", sample, .number = IMAGE + 0x20, .bytes = 16, .traits = CONVERTS | GFX90A_ONLY},
    {0},
};
