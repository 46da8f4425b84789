/* Where the runtime looks for the kpack archives that hold a library's device code. */
#ifndef UMX_DOCTOR_ARCHIVES_H
#define UMX_DOCTOR_ARCHIVES_H

#include "base/text.h"
#include "gpus/target.h"

#include <umx_binary.h>

/** The search paths of the library at @p file, with colons between them. */
struct umx_text umx_archives_of(const umx_binary *binary, const char *file);

/** Puts the device's id in a search path, from its most specific form down to the processor.
 *  @return whether one of those files exists. */
bool umx_archives_find(const char *pattern, const struct umx_target *device, struct umx_text *path);

#endif
