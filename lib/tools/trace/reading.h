/* Reads a umx-trace document (docs/reference/trace.md). The strings in each struct point into the
 * JSON, and are valid as long as it is. */
#ifndef UMX_TRACE_READING_H
#define UMX_TRACE_READING_H

#include "base/json.h"
#include "base/shape.h"
#include "tools/results/severity.h"

/* clang-format off */
#define TRACE_SCHEMA {"umx-trace", 1}
/* clang-format on */

/** Reads a trace with umx_json_read_packed(). If an earlier release wrote it without `coverage`,
 *  that key is added. The caller must release @p trace, even on failure.
 *  @param keys The keys to check first, or NULL. */
umx_status trace_read(const char *path, const struct umx_shape *keys, json_t **trace);

/** Whether the program used "hip", "openmp" or "cuda". A file of an earlier release names none. */
bool trace_uses(const json_t *trace, const char *interface);

struct umx_site {
    bool known;
    const char *text, *function;
};

struct umx_finding {
    const char *id, *certainty, *basis;
    enum umx_severity severity;
    const char *summary, *evidence, *fix, *kernel;
    struct umx_site site; /**< Where the memory was allocated. */
    struct umx_site call_site, freed_at;
    double count, pid;
};

/** An entry of a trace's `allocations`, or of a umx-allocations document. */
struct umx_allocation {
    const char *call, *tag, *variable, *kind, *grain;
    struct umx_site site;
    double id, count, bytes, bytes_between_gpus;
    struct umx_number faults, bytes_to_device, bytes_to_host, bytes_copied_in, bytes_copied_out;
};

extern const struct umx_shape umx_finding_keys[], umx_allocation_keys[];

struct umx_finding umx_finding_read(const json_t *object);
struct umx_allocation umx_allocation_read(const json_t *object);

#endif
