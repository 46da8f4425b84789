/* Tracks which bytes of device memory have been written.
 *
 * The CPU can write device memory too. It uses a different mapping from the emulator's. So if a
 * page is in the page tables of the CPU's mapping, the CPU has touched it, and the page counts as
 * written. */
#ifndef UMX_CHECKER_UNSET_H
#define UMX_CHECKER_UNSET_H

#include "checker/blocks.h"

/** Call it for a new block. It forgets the CPU's earlier touches of those pages. */
void unset_start(const struct block *block);

/** Gives the bitmap of written bytes for a page of @p block. It is NULL if the page has no unset
 *  bytes, or if the block is not tracked. */
bit_word *unset_map_of(const struct block *block, uint64_t page);

/** Applies a copy to the bitmaps. If @p from is 0, it is a fill. */
void unset_copy(uint64_t to, uint64_t from, uint64_t bytes);

/** Counts the pages in and around @p at that the CPU has touched as written. */
void unset_note_cpu(struct extent at);

/** Forgets the CPU's touches around @p at. Call it after the runtime or the checker has touched
 *  that memory, so that those touches do not count as the program's. */
void unset_forget_cpu(struct extent at);

bool unset_cpu_has_touched(uint64_t page);

/** Marks all of a block as written, since another process may write it. */
void unset_excuse(const struct block *block);

#endif
