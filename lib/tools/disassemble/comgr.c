#include "tools/disassemble/comgr.h"

#include "base/error.h"
#include "base/text.h"
#include "core/runtime/library.h"

#include <stdio.h>
#include <string.h>

/* Each of comgr's handles is a struct of one 64-bit number. The ABI passes it like a plain
 * uint64_t. */
static struct {
    int (*create_disassembler)(const char *isa,
                               uint64_t (*read)(uint64_t, char *, uint64_t, void *),
                               void (*print)(const char *, void *),
                               void (*annotate)(uint64_t, void *), uint64_t *handle);
    int (*destroy_disassembler)(uint64_t handle);
    int (*disassemble)(uint64_t handle, uint64_t address, void *context, uint64_t *size);
    void (*version)(size_t *major, size_t *minor);
} comgr;

static umx_status bind(void)
{
    static const char *const sonames[] = {"libamd_comgr.so.3", "libamd_comgr.so.2",
                                          "libamd_comgr.so", NULL};
    static const struct umx_symbol symbols[] = {
        {"amd_comgr_create_disassembly_info", &comgr.create_disassembler, false},
        {"amd_comgr_destroy_disassembly_info", &comgr.destroy_disassembler, false},
        {"amd_comgr_disassemble_instruction", &comgr.disassemble, false},
        {"amd_comgr_get_version", &comgr.version, false},
        {0},
    };
    static const struct umx_library library = {.sonames = sonames,
                                               .home_variable = "ROCM_PATH",
                                               .default_home = "/opt/rocm",
                                               .folder = "lib",
                                               .symbols = symbols};
    return comgr.version ? UMX_OK : umx_library_bind(&library);
}

struct decoding {
    const char *code;
    size_t size;
    struct umx_instruction instruction;
};

static uint64_t read_code(uint64_t from, char *to, uint64_t size, void *context)
{
    const struct decoding *decoding = context;
    if (from >= decoding->size)
        return 0;
    size = size < decoding->size - from ? size : decoding->size - from;
    memcpy(to, decoding->code + from, size);
    return size;
}

static void keep_mnemonic(const char *text, void *context)
{
    struct umx_instruction *instruction = &((struct decoding *)context)->instruction;
    text += strspn(text, " \t");
    snprintf(instruction->mnemonic, sizeof instruction->mnemonic, "%.*s", (int)strcspn(text, " \t"),
             text);
}

static void ignore_address(uint64_t address, void *context)
{
    (void)address;
    (void)context;
}

umx_status umx_disassembler_open(const char *target, struct umx_disassembler *disassembler)
{
    size_t major, minor;
    umx_status status = bind();
    if (status ||
        comgr.create_disassembler(umx_text("amdgcn-amd-amdhsa--%s", target).text, read_code,
                                  keep_mnemonic, ignore_address, &disassembler->handle) == 0)
        return status;
    comgr.version(&major, &minor);
    return umx_fail(UMX_ERR_UNSUPPORTED,
                    "comgr %zu.%zu does not know this target; load a newer ROCm", major, minor);
}

void umx_disassembler_close(struct umx_disassembler disassembler)
{
    comgr.destroy_disassembler(disassembler.handle);
}

struct umx_instruction umx_disassemble(struct umx_disassembler disassembler, const void *code,
                                       size_t size)
{
    struct decoding decoding = {.code = code, .size = size};
    uint64_t bytes = 0;
    if (comgr.disassemble(disassembler.handle, 0, &decoding, &bytes) != 0 || bytes > size)
        return (struct umx_instruction){0};
    decoding.instruction.bytes = (unsigned)bytes;
    return decoding.instruction;
}
