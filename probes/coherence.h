/* The kernel of the coherence probe, in coherence.hip. */
#ifndef UMX_PROBES_COHERENCE_H
#define UMX_PROBES_COHERENCE_H

#ifdef __cplusplus
extern "C" {
#endif

/** In the memory under test, a cache line apart. */
struct flags {
    unsigned from_gpu;
    char gap[252];
    unsigned from_cpu;
};

/** In pinned memory. It orders the two sides, so that the outcome does not depend on timing. */
struct referee {
    unsigned gpu_has_written;
    unsigned cpu_has_written;
    unsigned gpu_was_released; /**< It did not give up waiting for the CPU. */
    unsigned gpu_saw_cpu;
};

/** One thread reads `from_cpu`, sets `from_gpu`, waits for the CPU and reads `from_cpu` again.
 *  Every wait is bounded. */
void handshake_launch(struct flags *flags, struct referee *referee);

#ifdef __cplusplus
}
#endif

#endif
