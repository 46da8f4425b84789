/* One result of a probe. docs/reference/json.md says what the fields mean. To add one, put it here
 * and in the table in row.c. */
#ifndef UMX_BASE_ROW_H
#define UMX_BASE_ROW_H

#include "base/shape.h"

enum umx_row_status {
    UMX_ROW_UNKNOWN,
    UMX_ROW_OK,
    UMX_ROW_FAULT,
    UMX_ROW_NO_BINARY,
    UMX_ROW_UNSUPPORTED,
    UMX_ROW_SKIPPED,
    UMX_ROW_FAILED,
};

/** "ok", "no-binary" and so on. */
const char *umx_row_status_name(enum umx_row_status status);

/** What a public source says of a row. */
struct umx_documented {
    bool known;
    umx_place initial;
    umx_access gpu_access, cpu_access;
    umx_grain grain;
    enum umx_flag correct, coherent;
    double gb_per_s, bytes;
    const char *source;
};

/** Zero is absent in every field. Probes, builds, kinds and cases are kept by name, since a later
 *  release can add to them without a new version of the schema. */
struct umx_row {
    bool known; /**< False for the row that a search gives when it finds none. */
    enum umx_row_status status;

    /* Which result it is. */
    const char *probe, *build, *kind;
    const char *name; /**< Its `case`. */
    enum umx_flag xnack, contended;
    struct umx_number numa_node;
    double bytes;
    const char *space, *operation, *type, *form;
    double addresses;
    struct umx_number gpu, peer; /**< The first works on the second's memory. */
    const char *gpu_pci, *peer_pci, *link;

    /* How it went. */
    const char *basis;
    const char *reason, *note, *error;
    enum umx_flag observable;

    /* What the memory did. */
    umx_grain grain;
    umx_place initial, pages_on;
    umx_access gpu_access, cpu_access;
    enum umx_flag cpu_saw_gpu, gpu_saw_cpu, coherent, correct;
    const json_t *traps;
    const char *method;
    struct umx_number faults, faults_with_retries, pages_moved, pages_to_device, pages_to_host;
    const char *counted_by;
    double threads, updates;
    struct umx_number lost_updates;

    /* How fast it was. */
    double seconds, samples;
    struct umx_number spread, uncertainty;
    enum umx_flag stable;
    double rounds;
    double gb_per_s, updates_per_s, latency_ns;
    double in_place_seconds, copy_seconds, local_seconds, reuses;
    double code_bytes, instructions_per_element, instructions_per_update;
    struct umx_number cas_retries_per_update;

    struct umx_documented documented;
};

extern const struct umx_shape umx_row_keys[];

/** The keys that tell one result of a survey from the others, up to a NULL. */
extern const char *const umx_identity_keys[];

/** 0 unless the row is marked as unstable. Then its times may be off, in either direction, by a
 *  factor of 1 plus this. */
double umx_row_noise(const struct umx_row *row);

/** The row borrows its texts from @p object, which can be NULL. */
struct umx_row umx_row_read(const json_t *object);
json_t *umx_row_json(const struct umx_row *row);

#endif
