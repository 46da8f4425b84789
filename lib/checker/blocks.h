/* The program's live blocks, as known from the tracer's records. */
#ifndef UMX_CHECKER_BLOCKS_H
#define UMX_CHECKER_BLOCKS_H

#include "checker/bits.h"
#include "journal/records.h"
#include "order/blocking.h"

struct block {
    struct extent at;   /**< The bytes that the program asked for. */
    struct extent room; /**< Those bytes, and the slack around them that no other block uses. */
    /** Not 0 only in a view, which is the GPU's own address range for a registration. Add it to an
     *  address in the view to get the CPU's address. */
    uint64_t shift;
    uint64_t mirrors; /**< As in a record_allocate. */
    /** The number of operations that were submitted before the block was allocated. */
    uint64_t born;
    uint64_t releasing; /**< The operation number of the latest call that has begun to free it. */
    umx_kind kind;
    struct record_gpu gpu; /**< The GPU for which it was allocated. */
    /** It can be used without the checker seeing: by another process, or at other addresses. */
    bool is_shared;
    /** Its pages may be protected: they are readable and writable, and are not a thread's stack. */
    bool can_be_guarded;
    bool is_used;       /**< Some kernel has used it. */
    uint64_t polled_by; /**< The number of the latest job that has made atomic loads in it. */
    /** For device memory: a bit for each byte that has been written. Bit 0 is the start of the
     *  block's first page. */
    bit_word *set;
    unsigned references;
};

/** Adds the block of a RECORD_ALLOCATE. The caller must first remove any blocks that it overlaps.
 *  @param stack An address on the calling thread's stack. */
struct block *blocks_add(const struct record *record, uint64_t stack);

/** Takes a block out of the table, if it is still there. The struct stays valid while other
 *  references to it remain. */
void blocks_remove(struct block *block);

/** These two add and drop a reference. The last drop frees the struct. @p block can be NULL. */
void blocks_keep(struct block *block);
void blocks_drop(struct block *block);

/** These give the lowest block whose room overlaps @p at, or NULL. The first function looks at
 *  everything but registrations, and the second only at registrations. */
struct block *blocks_first(struct extent at);
struct block *blocks_first_registered(struct extent at);

/** Gives the registration that contains the address, or else the block, or NULL. */
struct block *blocks_holding(uint64_t address);

/** Translates an address that the program has given to the GPU into the CPU's address. */
uint64_t blocks_for_cpu(uint64_t address);

/** Gives the pages that belong to @p block alone. The result is empty if they cannot be guarded. */
struct extent blocks_guardable(const struct block *block);

/** Whether @p address may be on the same stack as the address @p stack. */
bool blocks_is_near_stack(uint64_t address, uint64_t stack);

static inline bool block_is_device(const struct block *block)
{
    return block && blocking_memory(block->kind) == END_DEVICE;
}

#endif
