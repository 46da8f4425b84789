/* Which functions of a code object hold FP atomics and compare-and-swap loops. */
#ifndef UMX_DISASSEMBLE_ATOMICS_H
#define UMX_DISASSEMBLE_ATOMICS_H

#include "tools/disassemble/symbols.h"

#include <umx_binary.h>

#include <jansson.h>

/** Appends an object to @p found for each such function in one code object: `name` (demangled),
 *  `symbol`, `kernel`, `target`, and the counts `hardware`, `lds` and `cas`, and `instructions`.
 *  @param undecoded  Is raised by the words that the disassembler did not know.
 *  @retval UMX_ERR_NO_DEVICE    comgr is not installed.
 *  @retval UMX_ERR_UNSUPPORTED  It is not ELF, or comgr does not know its target. */
umx_status umx_atomics_find(const umx_binary *binary, size_t number, json_t *found,
                            size_t *undecoded);

struct umx_atomics_held {
    size_t hardware, lds, cas;
    size_t fp_loops;      /**< The loops among @c cas that add floating-point numbers. */
    json_t *instructions; /**< An object keyed by mnemonic, or NULL. */
    json_t *callees;      /**< Or NULL: offsets from its start of what it may call, or refers to. */
};

typedef void umx_atomics_visitor(const struct umx_function *function,
                                 const struct umx_atomics_held *held, void *context);

/** Visits every function, with the same outcomes as umx_atomics_find(). */
umx_status umx_atomics_visit(const umx_binary *binary, size_t number, umx_atomics_visitor *visit,
                             void *context, size_t *undecoded);

#endif
