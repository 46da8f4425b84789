/* The names and contents of the driver's files under /sys, for the emulated machine.
 * Thread-safe. */
#ifndef UMX_EMU_KFD_TREE_H
#define UMX_EMU_KFD_TREE_H

#include "emu/device/machine.h"

enum { TREE_PATH_BYTES = 128 };

/** What one file describes. */
struct tree_subject {
    unsigned numbers[2];   /**< Those in its path. */
    const struct gpu *gpu; /**< NULL for the host. */
};

/** One file in a walk over all files. Zero it to start before the first. */
struct tree_file {
    char path[TREE_PATH_BYTES]; /**< Such as "kfd/topology/nodes/1/name". */
    struct tree_subject subject;
    size_t row, next_subject;
};

/** Goes on to the next file that exists now. @return false after the last. */
bool tree_next(struct tree_file *file);

/** Writes the file's present text to the descriptor @p out. */
void tree_print(const struct tree_file *file, int out);

#endif
