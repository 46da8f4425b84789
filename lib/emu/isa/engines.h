/* The loops that can run a wave on this host. All give the same results and counts. */
#ifndef UMX_EMU_ISA_ENGINES_H
#define UMX_EMU_ISA_ENGINES_H

#include "emu/isa/wave.h"

/** The fastest loop that the host can run, and that needs no more than @p limit. That is
 *  "baseline" or "avx2"; anything else, and NULL, sets no limit. */
isa_executor *isa_best_executor(const char *limit);

#endif
