/* Which block lies at an address, and which allocation it counts towards. */
#ifndef UMX_TRACE_MODEL_BLOCKS_H
#define UMX_TRACE_MODEL_BLOCKS_H

#include "tools/trace/model/steps.h"

enum umx_family block_family(const struct block *block);

/** The lowest block of one layer that overlaps @p range, or NULL. */
struct block *blocks_in(const struct process *process, enum layer layer, struct range range);

/** A live block that overlaps @p range, from the first layer that has one, or NULL. */
struct block *blocks_live(const struct process *process, struct range range);

/** Whether a block merely shares a page with what the GPU uses in @p part. A page can hold the ends
 *  of several blocks from malloc, and small blocks that were not recorded. A block from malloc that
 *  no kernel was given counts as such a bystander. */
bool block_is_bystander(const struct block *block, struct range part);

/** Gives the first live block in the page at @p address that is not a bystander, or NULL. */
struct block *blocks_claimant(const struct process *process, uint64_t address);

/** blocks_visit() calls the visitor for each part of @p range that is in a live block. For each
 *  part that is in no block, it calls the visitor with NULL. */
typedef void block_visitor(const struct step *step, struct block *block, struct range part);
void blocks_visit(const struct step *step, struct range range, block_visitor *visit);

/** Adds a copy of @p block. Blocks that it overlaps count as freed, since their addresses have been
 *  reused. */
struct block *blocks_add(struct process *process, struct block block);

/** Moves a live block to the freed blocks. A registration is deleted instead. */
void blocks_retire(struct process *process, struct block *block);

/** Removes @p range from the freed blocks, because those addresses are in use again. */
void blocks_reclaim(struct process *process, struct range range);

/** Adds the pages of @p range to the process's @c elsewhere block, and returns that block. */
struct block *blocks_elsewhere(struct process *process, struct range range);

/** Gives the block's allocation. If it has none yet, the block gets one, and so appears in the
 *  trace. */
struct allocation *block_allocation(struct process *process, struct block *block);

/** The grain of a part of a live block. */
umx_grain block_grain(const struct process *process, const struct block *block, struct range part);

/** Combines the grains of two parts, or of one part at two times. @p first can be unknown. */
static inline umx_grain grain_of_both(umx_grain first, umx_grain second)
{
    return first == UMX_GRAIN_UNKNOWN || first == second ? second : UMX_GRAIN_MIXED;
}

/** Copies a block's grain and use into its allocation, if it has one. */
void block_settle(const struct process *process, const struct block *block);

#endif
