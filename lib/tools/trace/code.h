/* The names of a trace's kernels, and which atomics their code contains. Only one thread may use
 * these functions. */
#ifndef UMX_TRACE_CODE_H
#define UMX_TRACE_CODE_H

#include "tools/trace/model/model.h"

enum {
    CODE_FP_ATOMICS = 1 << 0, /**< Hardware FP atomics, other than those on LDS. */
    CODE_FP_LOOPS = 1 << 1,   /**< FP adds done by compare-and-swap. */
};

/** A cache of the code objects that were saved beside the journal. To start, set @c journal to the
 *  journal's path and zero the rest. */
struct code {
    const char *journal;
    struct map objects;
    json_t *failure; /**< Why some kernel could not be read, or NULL. */
};

/** Gives the CODE_ bits for a kernel and the functions that it calls, or 0 if its code is
 *  unknown. */
unsigned code_holds(struct code *code, const struct kernel *kernel);

/** The major version of the clang that built a kernel, or 0 if its code object does not say. */
int code_clang(const struct code *code, const struct kernel *kernel);

/** Gives the demangled name. The model owns the result. */
json_t *code_name(struct name *symbol);

/** Gives the procedure's name within a flang symbol. Any other symbol is returned whole. */
const char *code_fortran_name(const char *symbol);

/** Whether an FP atomic could update memory through one of these arguments. A pointer to const or
 *  to an integer rules that out.
 *  @param arguments A bit for each argument, by its index. */
bool code_could_add_to(const struct kernel *kernel, uint64_t arguments);

/** Whether the kernel could write through one of these arguments. */
bool code_could_write_to(const struct kernel *kernel, uint64_t arguments);

/** Whether one of these arguments could be an address, since it is not declared as a number. */
bool code_could_be_address(const struct kernel *kernel, uint64_t arguments);

#endif
