/* The phrases from which findings are written. Most comments here show an example of the result. */
#ifndef UMX_TRACE_WORDS_H
#define UMX_TRACE_WORDS_H

#include "base/text.h"
#include "tools/trace/code.h"
#include "tools/trace/model/hazards.h"

#include <inttypes.h>

#define ADDRESS "0x%" PRIx64
#define COUNT "%" PRIu64

/** A finding's text while it is being written. The hazard's sites have been resolved. */
struct words {
    const struct hazard *hazard;
    const struct process *process;
    enum umx_family family; /**< UMX_FAMILIES if there is no allocation. */
    const struct code *code;
    struct umx_text summary, evidence, fix;
    /** The evidence already says where the hazard's sides are, so their lines are not added. */
    bool names_sides;
};

/** "16 KiB" */
struct umx_text words_size(uint64_t bytes);

/** "0-3, 6" */
struct umx_text words_gpus(gpu_bits gpus);

/** " on GPU 1", or "" if that is not known. */
struct umx_text words_on_gpu(struct record_gpu gpu);

/** "the 16 KiB block from hipMalloc", with the program's name for it and its GPU if it has them. */
struct umx_text words_block(const struct hazard *hazard);

/** "0x7f00c0de0008, byte 8 of the 16 KiB block from hipMalloc" */
struct umx_text words_place(const struct hazard *hazard);

/** "byte 8 of the 16 KiB block from hipMalloc", or the address if there is no such block. */
struct umx_text words_byte(const struct hazard *hazard, uint64_t address);

/** "the kernel scale (launched at a.hip:30)", "hipMemcpyAsync at a.hip:31" or "the CPU". */
struct umx_text words_who(const struct party *party, bool with_stream);

/** "at a.hip:12, the kernel scale (launched at a.hip:30) writes WHAT" */
struct umx_text words_deed(const struct party *party, const char *what, bool with_stream);

/** "The GPU faulted at PLACE." */
struct umx_text words_fault(const struct hazard *hazard, const char *place);

/** Whether it is a kernel that Kokkos has launched. */
bool words_is_kokkos(const struct party *party);

/** Whether it is the work of an OpenMP directive or routine. */
bool words_is_openmp(const struct party *party);

/** " at a.hip:12", for the instruction of a kernel or of the CPU; or "". */
struct umx_text words_where(const struct party *party);

/** @p text with a capital letter, unless it starts with a function's name. */
struct umx_text words_sentence(struct umx_text text);

#endif
