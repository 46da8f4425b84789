/* Finding the device code of an ELF file. */
#include "base/error.h"
#include "base/util.h"
#include "binary/elf_file.h"
#include "binary/reader.h"

#include <stdlib.h>

/* A segment is searched in windows. They overlap by SIGN_BYTES, so that the start of a bundle is
 * never split between two windows. */
enum { WINDOW_BYTES = 32 << 10, SIGN_BYTES = 64 };

static const struct section_kind {
    const char *name;
    umx_reader *read;
    unsigned trait;
} section_kinds[] = {
    {".hip_fatbin", umx_read_bundles, 0},
    {".llvm.offloading", umx_read_images, 0},
    {"omp_offloading_entries", umx_read_entries, 0},
    {"llvm_offload_entries", umx_read_entries, 0},
    {".rocm_kpack_ref", umx_read_kpack_reference, UMX_BINARY_KPACK},
    {".hipFatBinSegment", NULL, UMX_BINARY_HOST_ONLY},
    {".nv_fatbin", NULL, UMX_BINARY_CUDA},
    {".nvFatBinSegment", NULL, UMX_BINARY_CUDA},
    {"__nv_relfatbin", NULL, UMX_BINARY_CUDA},
};

static umx_status read_section(umx_binary *binary, const struct umx_elf *elf,
                               const Elf64_Shdr *section, unsigned *traits)
{
    const struct section_kind *kind = section_kinds;
    struct umx_span span;
    while (strcmp(umx_elf_name(elf, section), kind->name) != 0)
        if (++kind == section_kinds + UMX_COUNT(section_kinds))
            return UMX_OK;
    if (section->sh_type == SHT_NOBITS) {
        *traits |= kind->read && kind->read != umx_read_entries ? UMX_BINARY_DEBUG_ONLY : 0;
        return UMX_OK;
    }
    *traits |= kind->trait;
    if (!kind->read)
        return UMX_OK;
    UMX_TRY(umx_span_part(elf->span, section->sh_offset, section->sh_size, kind->name, &span));
    return kind->read(binary, span);
}

/* A -fgpu-rdc object has a section for each target, named after the entry's id. */
static umx_status read_rdc(umx_binary *binary, const struct umx_elf *elf)
{
    size_t before = binary->bundle_count;
    for (size_t i = 0; i < elf->section_count; i++) {
        const Elf64_Shdr *section = &elf->sections[i];
        const char *name = umx_elf_name(elf, section);
        struct umx_target target;
        struct umx_span span;
        if (!umx_starts_with(name, UMX_BUNDLE_MAGIC) || strnlen(name, 512) == 512 ||
            section->sh_type == SHT_NOBITS || !umx_sort_triple(binary, name))
            continue;
        UMX_TRY(umx_span_part(elf->span, section->sh_offset, section->sh_size, "a section", &span));
        if (binary->bundle_count == before)
            UMX_TRY(umx_add_bundle(binary, UMX_CONTAINER_RDC, elf->span));
        UMX_TRY(umx_read_code(binary, span, umx_target_parse(name, &target) ? &target : NULL,
                              section->sh_offset));
    }
    return UMX_OK;
}

static umx_status read_sections(umx_binary *binary, const struct umx_elf *elf)
{
    size_t before = binary->bundle_count;
    unsigned traits = 0;
    for (size_t i = 0; i < elf->section_count; i++)
        UMX_TRY(read_section(binary, elf, &elf->sections[i], &traits));
    UMX_TRY(read_rdc(binary, elf));
    if (traits & UMX_BINARY_KPACK) /* Splitting leaves an empty .hip_fatbin behind. */
        traits &= ~(unsigned)UMX_BINARY_DEBUG_ONLY;
    if (binary->bundle_count > before || traits & (UMX_BINARY_KPACK | UMX_BINARY_DEBUG_ONLY))
        traits &= ~(unsigned)UMX_BINARY_HOST_ONLY;
    binary->traits |= traits;
    return UMX_OK;
}

typedef umx_status part_reader(umx_binary *binary, struct umx_span span, uint64_t *used);

/* The HIP runtime contains each magic number as an ordinary string, so the bytes after it are
 * checked too. */
static part_reader *reader_for(const char *sign)
{
    if (sign[0] == '_' && umx_starts_with(sign, UMX_BUNDLE_MAGIC))
        return umx_number_at(sign + 48, 8) < 256 &&
                       (umx_starts_with(sign + 56, "host-") || umx_starts_with(sign + 56, "hip"))
                   ? umx_read_bundle
                   : NULL;
    if (sign[0] == 'C' && umx_starts_with(sign, UMX_COMPRESSED_MAGIC))
        return umx_number_at(sign + 4, 2) - 1 < 16 && umx_number_at(sign + 6, 2) < 2
                   ? umx_read_bundle
                   : NULL;
    if (sign[0] == UMX_OFFLOAD_MAGIC[0] && umx_starts_with(sign, UMX_OFFLOAD_MAGIC))
        return umx_number_at(sign + 16, 8) == 32 ? umx_read_image_run : NULL;
    return NULL;
}

static umx_status scan(umx_binary *binary, struct umx_span span)
{
    char window[WINDOW_BYTES + SIGN_BYTES];
    while (span.size > 0) {
        uint64_t at = 0, used = 0, end = span.size < WINDOW_BYTES ? span.size : WINDOW_BYTES;
        part_reader *read = NULL;
        UMX_TRY(umx_span_peek(span, window, sizeof window));
        while (at < end && !(read = reader_for(window + at)))
            at++;
        span = umx_span_from(span, at);
        if (read)
            UMX_TRY(read(binary, span, &used));
        span = umx_span_from(span, used);
    }
    return UMX_OK;
}

/* With no section table, only a search of what is loaded finds the bundles. */
static umx_status scan_segments(umx_binary *binary, const struct umx_elf *elf)
{
    for (size_t i = 0; i < elf->header.e_phnum; i++) {
        const Elf64_Phdr *segment = &elf->segments[i];
        struct umx_span span;
        if (segment->p_type != PT_LOAD)
            continue;
        UMX_TRY(umx_span_part(elf->span, segment->p_offset, segment->p_filesz, "a segment", &span));
        UMX_TRY(scan(binary, span));
    }
    return UMX_OK;
}

static umx_status read_contents(umx_binary *binary, const struct umx_elf *elf)
{
    if (elf->header.e_machine == EM_AMDGPU) {
        UMX_TRY(umx_add_bundle(binary, UMX_CONTAINER_BARE, elf->span));
        return umx_read_code(binary, elf->span, NULL, 0);
    }
    if (elf->header.e_machine == EM_CUDA)
        binary->traits |= UMX_BINARY_CUDA;
    else if (binary->depth == 0 && (elf->header.e_type == ET_EXEC || elf->header.e_type == ET_DYN))
        binary->traits |= UMX_BINARY_LOADABLE;
    return elf->section_count ? read_sections(binary, elf) : scan_segments(binary, elf);
}

umx_status umx_read_elf(umx_binary *binary, struct umx_span span)
{
    struct umx_elf elf;
    umx_status status = umx_elf_open(&elf, span);
    if (!status)
        status = read_contents(binary, &elf);
    umx_elf_close(&elf);
    return status;
}
