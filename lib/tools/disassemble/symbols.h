/* The functions of a code object. */
#ifndef UMX_DISASSEMBLE_SYMBOLS_H
#define UMX_DISASSEMBLE_SYMBOLS_H

#include <umx.h>

struct umx_function {
    const char *symbol;
    bool kernel; /**< False for a device function that was not inlined. */
    const unsigned char *code;
    size_t bytes;
};

/** Calls @p visit for each function of an ELF file in memory. It stops when @p visit fails. */
umx_status umx_functions_visit(const void *elf, size_t size,
                               umx_status (*visit)(const struct umx_function *function,
                                                   void *context),
                               void *context);

#endif
