/* What the commands that read binaries share: their operands, and --device. */
#ifndef UMX_CLI_BINARIES_H
#define UMX_CLI_BINARIES_H

#include "gpus/target.h"

/** Notes each as an input. A "-" is replaced by a name under which standard input can be read as a
 *  file. It exits if that cannot be done. */
void binaries_take(char **paths, size_t count);

/** The target that a value of --device names. It exits if there is none. */
struct umx_target binaries_device(const char *text);

#endif
