#include "base/row.h"

#include "base/util.h"

const char *umx_row_status_name(enum umx_row_status status)
{
    static const char *const names[] = {
        [UMX_ROW_UNKNOWN] = "unknown",
        [UMX_ROW_OK] = "ok",
        [UMX_ROW_FAULT] = "fault",
        [UMX_ROW_NO_BINARY] = "no-binary",
        [UMX_ROW_UNSUPPORTED] = "unsupported",
        [UMX_ROW_SKIPPED] = "skipped",
        [UMX_ROW_FAILED] = "failed",
    };
    return names[status < UMX_COUNT(names) ? status : UMX_ROW_UNKNOWN];
}

static const char *status_word(int value)
{
    return umx_row_status_name((enum umx_row_status)value);
}

static const char *grain_word(int value)
{
    return umx_grain_name((umx_grain)value);
}

static const char *place_word(int value)
{
    return umx_place_name((umx_place)value);
}

static const char *access_word(int value)
{
    return umx_access_name((umx_access)value);
}

static const struct umx_shape documented_keys[] = {
    {MEMBER(umx_documented, initial, UMX_WORD), .word = place_word},
    {MEMBER(umx_documented, gpu_access, UMX_WORD), .word = access_word},
    {MEMBER(umx_documented, cpu_access, UMX_WORD), .word = access_word},
    {MEMBER(umx_documented, grain, UMX_WORD), .word = grain_word},
    {MEMBER(umx_documented, correct, UMX_FLAG)},
    {MEMBER(umx_documented, coherent, UMX_FLAG)},
    {MEMBER(umx_documented, gb_per_s, UMX_AMOUNT)},
    {MEMBER(umx_documented, bytes, UMX_WHOLE)},
    {MEMBER(umx_documented, source, UMX_TEXT)},
    {0},
};

const struct umx_shape umx_row_keys[] = {
    {MEMBER(umx_row, probe, UMX_TEXT)},
    {MEMBER(umx_row, build, UMX_TEXT)},
    {MEMBER(umx_row, xnack, UMX_FLAG)},
    {MEMBER(umx_row, basis, UMX_TEXT)},
    {MEMBER(umx_row, status, UMX_WORD), .word = status_word},
    {MEMBER(umx_row, kind, UMX_TEXT)},
    {.name = "case", .type = UMX_TEXT, .offset = offsetof(struct umx_row, name)},
    {MEMBER(umx_row, numa_node, UMX_TALLY)},
    {MEMBER(umx_row, gpu, UMX_TALLY)},
    {MEMBER(umx_row, peer, UMX_TALLY)},
    {MEMBER(umx_row, gpu_pci, UMX_TEXT)},
    {MEMBER(umx_row, peer_pci, UMX_TEXT)},
    {MEMBER(umx_row, link, UMX_TEXT)},
    {MEMBER(umx_row, bytes, UMX_WHOLE)},
    {MEMBER(umx_row, space, UMX_TEXT)},
    {MEMBER(umx_row, operation, UMX_TEXT)},
    {MEMBER(umx_row, type, UMX_TEXT)},
    {MEMBER(umx_row, form, UMX_TEXT)},
    {MEMBER(umx_row, method, UMX_TEXT)},
    {MEMBER(umx_row, contended, UMX_FLAG)},
    {MEMBER(umx_row, addresses, UMX_WHOLE)},
    {MEMBER(umx_row, threads, UMX_WHOLE)},
    {MEMBER(umx_row, updates, UMX_WHOLE)},
    {MEMBER(umx_row, lost_updates, UMX_TALLY)},
    {MEMBER(umx_row, correct, UMX_FLAG)},
    {MEMBER(umx_row, faults, UMX_TALLY)},
    {MEMBER(umx_row, faults_with_retries, UMX_TALLY)},
    {MEMBER(umx_row, pages_moved, UMX_TALLY)},
    {MEMBER(umx_row, pages_to_device, UMX_TALLY)},
    {MEMBER(umx_row, pages_to_host, UMX_TALLY)},
    {MEMBER(umx_row, counted_by, UMX_TEXT)},
    {MEMBER(umx_row, pages_on, UMX_WORD), .word = place_word},
    {MEMBER(umx_row, code_bytes, UMX_WHOLE)},
    {MEMBER(umx_row, instructions_per_element, UMX_AMOUNT)},
    {MEMBER(umx_row, seconds, UMX_AMOUNT)},
    {MEMBER(umx_row, spread, UMX_MEASURE)},
    {MEMBER(umx_row, samples, UMX_WHOLE)},
    {MEMBER(umx_row, rounds, UMX_WHOLE)},
    {MEMBER(umx_row, uncertainty, UMX_MEASURE)},
    {MEMBER(umx_row, stable, UMX_FLAG)},
    {MEMBER(umx_row, gb_per_s, UMX_AMOUNT)},
    {MEMBER(umx_row, updates_per_s, UMX_AMOUNT)},
    {MEMBER(umx_row, latency_ns, UMX_AMOUNT)},
    {MEMBER(umx_row, in_place_seconds, UMX_AMOUNT)},
    {MEMBER(umx_row, copy_seconds, UMX_AMOUNT)},
    {MEMBER(umx_row, local_seconds, UMX_AMOUNT)},
    {MEMBER(umx_row, reuses, UMX_WHOLE)},
    {MEMBER(umx_row, note, UMX_TEXT)},
    {MEMBER(umx_row, instructions_per_update, UMX_AMOUNT)},
    {MEMBER(umx_row, cas_retries_per_update, UMX_MEASURE)},
    {MEMBER(umx_row, cpu_saw_gpu, UMX_FLAG)},
    {MEMBER(umx_row, gpu_saw_cpu, UMX_FLAG)},
    {MEMBER(umx_row, coherent, UMX_FLAG)},
    {MEMBER(umx_row, grain, UMX_WORD), .word = grain_word},
    {MEMBER(umx_row, traps, UMX_LIST), .parts = FIELDS(TEXT_AT(""))},
    {MEMBER(umx_row, initial, UMX_WORD), .word = place_word},
    {MEMBER(umx_row, gpu_access, UMX_WORD), .word = access_word},
    {MEMBER(umx_row, cpu_access, UMX_WORD), .word = access_word},
    {MEMBER(umx_row, documented, UMX_OBJECT), .parts = documented_keys},
    {MEMBER(umx_row, observable, UMX_FLAG)},
    {MEMBER(umx_row, error, UMX_TEXT)},
    {MEMBER(umx_row, reason, UMX_TEXT)},
    {0},
};

_Static_assert(UMX_COUNT(umx_row_keys) <= 64, "a search keeps a bit for each key");

const char *const umx_identity_keys[] = {
    "probe", "build",     "xnack",     "kind",      "case",      "bytes",   "space",    "type",
    "form",  "operation", "contended", "addresses", "numa_node", "gpu_pci", "peer_pci", NULL};

double umx_row_noise(const struct umx_row *row)
{
    if (row->stable != UMX_NO)
        return 0;
    return row->uncertainty.value > 0 ? row->uncertainty.value : 1;
}

struct umx_row umx_row_read(const json_t *object)
{
    struct umx_row row = {.known = object};
    umx_shape_read(object, umx_row_keys, &row);
    return row;
}

json_t *umx_row_json(const struct umx_row *row)
{
    return umx_shape_write(row, umx_row_keys);
}
