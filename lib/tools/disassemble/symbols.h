/* The functions of a code object. */
#ifndef UMX_DISASSEMBLE_SYMBOLS_H
#define UMX_DISASSEMBLE_SYMBOLS_H

#include <umx.h>

struct umx_function {
    const char *symbol;
    bool kernel; /**< And not a device function that was left out of line. */
    const unsigned char *code;
    size_t bytes;
};

/** Visits each function of the ELF file in memory. It stops at a visit that fails. */
umx_status umx_functions_visit(const void *elf, size_t size,
                               umx_status (*visit)(const struct umx_function *function,
                                                   void *context),
                               void *context);

#endif
