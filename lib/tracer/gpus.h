/* The GPUs that the process can see. HIP numbers only the GPUs that HIP_VISIBLE_DEVICES and
 * ROCR_VISIBLE_DEVICES leave. So ROCr's and the driver's GPUs are matched to HIP's by their PCI
 * addresses. Thread-safe once gpus_describe() has returned. */
#ifndef UMX_TRACER_GPUS_H
#define UMX_TRACER_GPUS_H

#include "core/platform/topology.h"
#include "journal/records.h"

/** Gives the driver's description of HIP's GPU @p number, or NULL. It calls HIP: see
 *  questions.h. */
const struct umx_gpu *gpus_ask_about(int number);

/** Writes a RECORD_GPU for each GPU. It calls HIP too. Call it once. */
void gpus_describe(void);

/** Like gpus_describe(), for a process without HIP. It uses ROCr's order.
 *  @return the first GPU, or NULL. */
const struct umx_gpu *gpus_describe_agents(void);

bool gpus_are_several(void);

/** The GPU behind a handle of ROCr's. It is unknown if HIP does not show that agent. */
struct record_gpu gpus_of_agent(uint64_t agent);

#endif
