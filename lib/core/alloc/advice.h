/* The advice that a block has had: noting it in the record, and taking it back. */
#ifndef UMX_ALLOC_ADVICE_H
#define UMX_ALLOC_ADVICE_H

#include "core/alloc/record.h"

/** Notes advice that the runtime has taken, for the @p whole block or for a part of it. */
void umx_advice_note(struct umx_detail *detail, umx_advice advice, int device, bool whole);

/** Undoes the advice on a pool's block, so that it is like @p fresh again. It calls no runtime if
 *  the block has had no advice, or has had advice that cannot be undone. */
umx_status umx_advice_undo(void *block, const struct umx_detail *detail,
                           const struct umx_detail *fresh);

#endif
