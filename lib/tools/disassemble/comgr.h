/* A disassembler that uses comgr, ROCm's code object manager. The library is loaded at the first
 * call. These functions are not thread-safe. */
#ifndef UMX_DISASSEMBLE_COMGR_H
#define UMX_DISASSEMBLE_COMGR_H

#include <umx.h>

struct umx_disassembler {
    uint64_t handle;
};

/** Makes a disassembler for a processor, such as "gfx90a".
 *  @retval UMX_ERR_NO_DEVICE    comgr is not installed.
 *  @retval UMX_ERR_UNSUPPORTED  comgr does not know the target. */
umx_status umx_disassembler_open(const char *target, struct umx_disassembler *disassembler);
void umx_disassembler_close(struct umx_disassembler disassembler);

struct umx_instruction {
    char mnemonic[40];
    unsigned bytes; /**< 0 if it could not be decoded. */
};

/** Decodes the instruction at the start of @p code. */
struct umx_instruction umx_disassemble(struct umx_disassembler disassembler, const void *code,
                                       size_t size);

#endif
