/* Kernel names, from the code objects that the runtime has loaded into GPU memory. */
#ifndef UMX_EMU_MEMORY_SYMBOLS_H
#define UMX_EMU_MEMORY_SYMBOLS_H

#include "emu/host/intervals.h"

#include <stdbool.h>

enum { SYMBOL_BYTES = 256 };

/** The symbol of the kernel with this descriptor, for the caller to free, and where its code object
 *  is loaded. NULL for ROCr's own kernels. Takes the memory lock. */
char *symbols_kernel(uint64_t descriptor, struct interval *code);

/** Whether @p symbol, which may be NULL, is a kernel with which ROCr or HIP copies or fills. */
bool symbols_is_runtimes(const char *symbol);

/** The demangled name, cut to fit, of the kernel with this descriptor. ROCr's own copy and fill
 *  kernels have no code object, and share one name. Takes the memory lock. */
void symbols_kernel_name(uint64_t descriptor, char name[SYMBOL_BYTES]);

#endif
