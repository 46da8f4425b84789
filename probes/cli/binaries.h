/* The operands of the commands that read binaries. */
#ifndef UMX_CLI_BINARIES_H
#define UMX_CLI_BINARIES_H

#include <stddef.h>

/** Notes each as an input. A "-" is replaced by a name under which standard input can be read as a
 *  file. It exits if that cannot be done. */
void binaries_take(char **paths, size_t count);

#endif
