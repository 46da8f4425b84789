/* Making and releasing blocks of the kinds that the plan gives their sites. */
#ifndef UMX_SWAP_KINDS_H
#define UMX_SWAP_KINDS_H

#include <umx.h>

#include <stdbool.h>
#include <stddef.h>

/** For a hook of an allocator: a block of its site's kind, if the call is from a chosen site.
 *  @return NULL if the program's own call is to go on. */
void *kinds_replace(size_t bytes, size_t alignment, bool was_device);

/** For a hook of any release. @return false if @p start is not that of a replaced block. */
bool kinds_release(void *start);

/** Whether HIP has no record of such memory, so that its fills refuse it. */
bool kinds_is_pageable(umx_kind kind);

#endif
