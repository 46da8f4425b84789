/* The text that amdkfd writes to an SMI event descriptor. */
#ifndef UMX_OBSERVE_SMI_H
#define UMX_OBSERVE_SMI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** The events that umx asks for, as the driver's mask: the ends of migrations and the starts of
 *  faults. The driver's queue holds only about 20 lines, so asking for more types would lose more
 *  events. */
#define UMX_SMI_MASK (UINT64_C(1) << 5 | UINT64_C(1) << 6)

enum umx_event_type { UMX_EVENT_FAULT, UMX_EVENT_TO_DEVICE, UMX_EVENT_TO_HOST, UMX_EVENT_TYPES };

/** Why pages moved, in the driver's numbers. */
enum umx_event_cause { UMX_BY_PREFETCH, UMX_BY_GPU_FAULT, UMX_BY_CPU_FAULT, UMX_BY_EVICTION };

/** Something that happened to the whole pages from @c start up to @c end. */
struct umx_event {
    enum umx_event_type type;
    uintptr_t start, end;
    enum umx_event_cause cause;
    /** The driver's name for the GPU that faulted, or that the pages went to or left. Pages that
     *  move between two GPUs pass through the host, so that is an event on each. */
    uint32_t gpu_id;
    uint64_t time_ns; /**< All GPUs use the same clock. */
};

typedef void umx_event_sink(const struct umx_event *event, void *context);

/** The state of the parser for one descriptor. Set @c pid and @c knows_pid, and start with the
 *  other fields zero. */
struct umx_smi_stream {
    /** This process's id. Newer kernels send the events of all processes to a privileged
     *  listener. */
    int pid;
    /** True once it is certain that the driver's events use @c pid for this process. Events with
     *  another pid are then skipped. The first event with @c pid sets this. It may never be set in
     *  a container, where older kernels use the host's pid. */
    bool knows_pid;
    char line[160]; /**< The incomplete line at the end of the latest read. */
    size_t length;
};

/** Passes each fault and finished migration in @p text to @p sink. Other events, other
 *  processes' events, failed migrations, extra fields and lines that do not parse are skipped. */
void umx_smi_feed(struct umx_smi_stream *stream, const char *text, size_t length,
                  umx_event_sink *sink, void *context);

#endif
