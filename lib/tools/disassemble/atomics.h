/* Which functions of a code object hold FP atomics and compare-and-swap loops. */
#ifndef UMX_DISASSEMBLE_ATOMICS_H
#define UMX_DISASSEMBLE_ATOMICS_H

#include "tools/disassemble/symbols.h"

#include <umx_binary.h>

#include <jansson.h>

/** Searches one code object, and appends an object to the array @p found for each function that has
 *  such atomics. The keys are `name` (demangled), `symbol`, `kernel`, `target`, `instructions`, and
 *  the counts `hardware`, `lds` and `cas`.
 *  @param undecoded  Is increased by the number of words that the disassembler did not know.
 *  @retval UMX_ERR_NO_DEVICE    comgr is not installed.
 *  @retval UMX_ERR_UNSUPPORTED  The code object is not ELF, or comgr does not know its target. */
umx_status umx_atomics_find(const umx_binary *binary, size_t number, json_t *found,
                            size_t *undecoded);

struct umx_atomics_held {
    size_t hardware, lds, cas;
    size_t fp_loops;      /**< The loops among @c cas that add floating-point numbers. */
    json_t *instructions; /**< An object keyed by mnemonic, or NULL. */
    /** The offsets, from the function's start, of the functions or data that it refers to; or
     *  NULL. */
    json_t *callees;
};

typedef void umx_atomics_visitor(const struct umx_function *function,
                                 const struct umx_atomics_held *held, void *context);

/** Calls @p visit for every function of one code object. It fails in the same ways as
 *  umx_atomics_find(). */
umx_status umx_atomics_visit(const umx_binary *binary, size_t number, umx_atomics_visitor *visit,
                             void *context, size_t *undecoded);

#endif
