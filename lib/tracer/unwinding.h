/* The return addresses on the calling thread's stack. Thread-safe, and takes no lock of its own. */
#ifndef UMX_TRACER_UNWINDING_H
#define UMX_TRACER_UNWINDING_H

#include <stdint.h>

enum { MOST_FRAMES = 16 };

struct frames {
    int count;
    const void *returns[MOST_FRAMES];
};

/** Finds the frames from the return address @p caller upwards. There are none if @p caller is not
 *  on the stack.
 *  @return @p scratch, or a cached result. */
const struct frames *unwinding_from(const void *caller, struct frames *scratch);

/** An address in the library that does the unwinding. */
uintptr_t unwinding_library(void);

#endif
