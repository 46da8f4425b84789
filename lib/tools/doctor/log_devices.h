/* Works out which GPUs and which ROCm release a log comes from. */
#ifndef UMX_DOCTOR_LOG_DEVICES_H
#define UMX_DOCTOR_LOG_DEVICES_H

#include "tools/doctor/evidence.h"

/** Sets the case's GPUs and release from the evidence. GPUs that the case already has are kept,
 *  unless the runtime named GPUs in the log. A release that the case already has is always kept.
 *  The GPUs that the runtime named keep their indexes, so a report's `missed` set is valid for the
 *  case too. */
void umx_take_setting(struct umx_case *matter, const struct umx_evidence *evidence);

/** The number of the first device with that processor, or -1. */
int umx_device_of_processor(const struct umx_devices *devices, const char *processor);

/** Returns the GPUs on which an error most likely happened, if the error itself names no GPU. The
 *  set can be empty. */
umx_device_set umx_suspect_devices(const struct umx_case *matter,
                                   const struct umx_evidence *evidence);

/** Lists the full target ids that a GPU could have. Many tools print only the processor, without
 *  sramecc and xnack.
 *  @return How many ids there are, from 1 to 4. */
size_t umx_possible_ids(const struct umx_target *device, struct umx_target ids[4]);

#endif
