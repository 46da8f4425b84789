/* Reads the header of one code object, to find its format, version and target. */
#include "base/error.h"
#include "binary/elf_file.h"
#include "binary/reader.h"

enum { OSABI_AMDHSA = 64, FIRST_VERSION = 2 };

bool umx_sort_triple(umx_binary *binary, const char *triple)
{
    if (strstr(triple, "nvptx"))
        binary->traits |= UMX_BINARY_CUDA;
    return strstr(triple, "-amd-amdhsa");
}

static umx_status add_elf(umx_binary *binary, umx_code_object code, const Elf64_Ehdr *header,
                          const struct umx_target *label)
{
    if (header->e_machine != EM_AMDGPU || header->e_ident[EI_OSABI] != OSABI_AMDHSA)
        return umx_fail(UMX_ERR_INVALID, "damaged: a code object is not for the AMD HSA runtime");
    code.version = FIRST_VERSION + header->e_ident[EI_ABIVERSION];
    struct umx_target own = umx_target_of_flags(header->e_flags, code.version);
    if (label && umx_target_is_nameless(&own))
        own = *label;
    /* Before version 4, the label leaves out features that the header sets, so the header is
     * used. */
    return umx_add_code(binary, code, label && code.version >= 4 ? label : &own, &own);
}

umx_status umx_read_code(umx_binary *binary, struct umx_span payload,
                         const struct umx_target *label, uint64_t offset)
{
    static const struct umx_target spirv = {.processor = UMX_SPIRV_TARGET};
    umx_code_object code = {.offset = offset, .bytes = payload.size};
    char start[sizeof(Elf64_Ehdr)];
    UMX_TRY(umx_span_peek(payload, start, sizeof start));
    if (umx_starts_with(start, ELFMAG)) {
        /* A decoder cannot seek backwards, so the header is parsed from this copy of it. */
        struct umx_source copy = umx_source_of_memory(start, sizeof start);
        Elf64_Ehdr header;
        if (umx_elf_header((struct umx_span){&copy, 0, payload.size}, &header))
            return umx_fail(UMX_ERR_INVALID, "in a code object: %s", umx_last_error());
        return add_elf(binary, code, &header, label);
    }
    if (umx_starts_with(start, "\x03\x02\x23\x07")) {
        code.format = UMX_CODE_SPIRV;
        return umx_add_code(binary, code, &spirv, &spirv);
    }
    if (!umx_starts_with(start, "BC\xc0\xde") && !umx_starts_with(start, "\xde\xc0\x17\x0b"))
        return umx_fail(UMX_ERR_INVALID, "damaged: a code object is not ELF, bitcode or SPIR-V");
    if (!label)
        return umx_fail(UMX_ERR_UNSUPPORTED, "some device bitcode names no target");
    code.format = UMX_CODE_BITCODE;
    return umx_add_code(binary, code, label, label);
}
