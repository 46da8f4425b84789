/* Where the runtime looks for the kpack archives that hold a library's device code. */
#ifndef UMX_DOCTOR_ARCHIVES_H
#define UMX_DOCTOR_ARCHIVES_H

#include "base/text.h"
#include "gpus/target.h"

#include <umx_binary.h>

/** Returns the paths at which the library in @p file looks for archives, with colons between
 *  them. */
struct umx_text umx_archives_of(const umx_binary *binary, const char *file);

/** Looks for a GPU's archive, by putting the GPU's target id into the search path @p pattern. It
 *  tries the whole id first, and the processor alone last.
 *  @return Whether one of those files exists. If so, @p path is that file. */
bool umx_archives_find(const char *pattern, const struct umx_target *device, struct umx_text *path);

#endif
