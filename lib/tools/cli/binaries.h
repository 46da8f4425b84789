/* What the commands that read binaries share: their operands, and --device. */
#ifndef UMX_CLI_BINARIES_H
#define UMX_CLI_BINARIES_H

#include "gpus/target.h"

/** Protects each path from being overwritten by an output. A "-" is replaced by a name under which
 *  standard input can be read as a file. It exits if that cannot be done. */
void binaries_take(char **paths, size_t count);

/** Returns the target that a value of --device names. It exits if the value names no GPU. */
struct umx_target binaries_device(const char *text);

#endif
