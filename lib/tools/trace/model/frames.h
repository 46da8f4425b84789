/* The frames of a call site, innermost first. */
#ifndef UMX_TRACE_MODEL_FRAMES_H
#define UMX_TRACE_MODEL_FRAMES_H

#include "tools/trace/model/model.h"

/** Zero it to start. */
struct frame {
    uint64_t offset;
    const char *module; /**< Its path, or "". */
};

/** Moves to the site's next frame. @return false past the last. */
bool frames_next(const struct name *site, struct frame *frame);

/** Whether this is a source position from the compiler, and not a real frame. It gives the file and
 *  the line of the next frame. */
bool frames_is_source(struct frame frame);

/** Whether a module only passes calls on, like the C, C++ and OpenMP libraries and umx's own. */
bool frames_is_plumbing(const char *module);

/** Whether the call came from ROCm or from the emulator, and not from the program. */
bool frames_are_runtime(const struct name *site);

#endif
