/* Which functions of a code object hold FP atomics and compare-and-swap loops. */
#ifndef UMX_DOCTOR_ATOMICS_H
#define UMX_DOCTOR_ATOMICS_H

#include <umx_binary.h>

#include <jansson.h>

/** Appends an object to @p found for each such function in one code object: `name` (demangled),
 *  `symbol`, `kernel`, `target`, and the counts `hardware`, `lds` and `cas`, and `instructions`.
 *  @param undecoded  Is raised by the words that the disassembler did not know.
 *  @retval UMX_ERR_NO_DEVICE    comgr is not installed.
 *  @retval UMX_ERR_UNSUPPORTED  It is not ELF, or comgr does not know its target. */
umx_status umx_atomics_find(const umx_binary *binary, size_t number, json_t *found,
                            size_t *undecoded);

#endif
