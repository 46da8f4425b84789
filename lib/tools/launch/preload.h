/* Preloads umx's libraries into the programs that umx starts. */
#ifndef UMX_LAUNCH_PRELOAD_H
#define UMX_LAUNCH_PRELOAD_H

#include "tools/launch/locate.h"

#include <umx.h>

/** Adds one of umx's libraries, such as "libumx-trace.so", to the end of LD_PRELOAD for the
 *  programs that this process starts, unless it is there already. It also lets a shared
 *  AddressSanitizer start behind that library. */
umx_status preload(const char *library_name);

/** Finds the path of one of umx's libraries. */
struct location preload_locate(const char *library_name);

#endif
