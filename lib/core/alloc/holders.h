/* Which GPUs hold a block's pages. */
#ifndef UMX_ALLOC_HOLDERS_H
#define UMX_ALLOC_HOLDERS_H

#include <umx.h>

/** Works out which GPUs hold a block's migrated pages, and stores that in its record. @p pages is
 *  their number, from the page tables. If the events do not show where a page is, no GPU gets it.
 *  Verify the events first. It calls no GPU runtime. */
void umx_holders_update(const umx_info *block, size_t pages);

#endif
