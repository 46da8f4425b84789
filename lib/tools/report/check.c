#include "tools/report/check.h"

#include "base/shape.h"
#include "tools/results/rows.h"

/* clang-format off */
static const struct umx_shape machine[] = {
    FLAG_AT("emulated"), TEXT_AT("host"), TEXT_AT("backend"), TEXT_AT("runtime_version"),
    TEXT_AT("kernel_version"), TEXT_AT("xnack"), AMOUNT_AT("rank"),
    OBJECT_AT("gpu", FIELDS(TEXT_AT("name"), TEXT_AT("platform"), TEXT_AT("target"), TEXT_AT("pci"),
                            TEXT_AT("host_link"), AMOUNT_AT("index"), AMOUNT_AT("compute_units"),
                            AMOUNT_AT("memory_bytes"))),
    {0}};

static const struct umx_shape row[] = {
    TEXT_AT("probe"), TEXT_AT("build"), FLAG_AT("xnack"), TEXT_AT("basis"), TEXT_AT("status"),
    TEXT_AT("reason"), TEXT_AT("kind"), TEXT_AT("case"), AMOUNT_AT("bytes"), AMOUNT_AT("numa_node"),
    TEXT_AT("grain"), TEXT_AT("initial"), TEXT_AT("gpu_access"), TEXT_AT("cpu_access"),
    TEXT_AT("pages_on"), AMOUNT_AT("seconds"), AMOUNT_AT("spread"), AMOUNT_AT("gb_per_s"),
    AMOUNT_AT("latency_ns"), AMOUNT_AT("faults"), AMOUNT_AT("pages_moved"), AMOUNT_AT("reuses"),
    AMOUNT_AT("in_place_seconds"), AMOUNT_AT("copy_seconds"), AMOUNT_AT("local_seconds"),
    TEXT_AT("space"), TEXT_AT("operation"), TEXT_AT("type"), TEXT_AT("form"), TEXT_AT("method"),
    FLAG_AT("contended"), AMOUNT_AT("addresses"), AMOUNT_AT("updates"), AMOUNT_AT("lost_updates"),
    AMOUNT_AT("updates_per_s"), FLAG_AT("correct"), FLAG_AT("coherent"),
    OBJECT_AT("documented", FIELDS(AMOUNT_AT("gb_per_s"), AMOUNT_AT("bytes"), TEXT_AT("source"))),
    {0}};

static const struct umx_shape site[] = {TEXT_AT("text"), TEXT_AT("function"), {0}};

static const struct umx_shape allocation[] = {
    AMOUNT_AT("id"), TEXT_AT("call"), TEXT_AT("tag"), TEXT_AT("kind"), OBJECT_AT("site", site),
    AMOUNT_AT("count"), AMOUNT_AT("bytes"), TEXT_AT("grain"), AMOUNT_AT("faults"),
    AMOUNT_AT("bytes_to_device"), AMOUNT_AT("bytes_to_host"), AMOUNT_AT("bytes_copied_in"),
    AMOUNT_AT("bytes_copied_out"), TEXT_AT("variable"), {0}};

static const struct umx_shape finding[] = {
    TEXT_AT("id"), TEXT_AT("certainty"), TEXT_AT("severity"), TEXT_AT("basis"), TEXT_AT("summary"),
    TEXT_AT("kernel"), OBJECT_AT("site", site), AMOUNT_AT("count"), TEXT_AT("evidence"),
    TEXT_AT("fix"), OBJECT_AT("call_site", site), OBJECT_AT("freed_at", site), {0}};

static const struct umx_shape survey[] = {
    TEXT_AT("date"), OBJECT_AT("machine", machine), FLAG_AT("interrupted"),
    OBJECT_AT("job", FIELDS(TEXT_AT("id"), AMOUNT_AT("rank"), AMOUNT_AT("ranks"))),
    LIST_AT("modes", OBJECT_AT("", FIELDS(TEXT_AT("requested"), FLAG_AT("surveyed")))),
    REQUIRED("results", UMX_LIST, FIELDS(OBJECT_AT("", row))),
    {0}};

/* Without its first key, this is a list of allocations. */
static const struct umx_shape trace[] = {
    REQUIRED("findings", UMX_LIST, FIELDS(OBJECT_AT("", finding))),
    REQUIRED("allocations", UMX_LIST, FIELDS(OBJECT_AT("", allocation))),
    TEXT_AT("date"), TEXT_AT("basis"), OBJECT_AT("machine", machine),
    OBJECT_AT("program", FIELDS(LIST_AT("command", TEXT_AT("")),
                                AMOUNT_AT("exit_status"), AMOUNT_AT("signal"))),
    LIST_AT("kernels", OBJECT_AT("", FIELDS(TEXT_AT("name"), AMOUNT_AT("launches")))),
    LIST_AT("unobserved", TEXT_AT("")),
    {0}};
/* clang-format on */

umx_status umx_check_document(json_t *document, const char *path)
{
    const struct umx_shape *keys = umx_row_matches(document, "schema=umx-survey")  ? survey
                                   : umx_row_matches(document, "schema=umx-trace") ? trace
                                                                                   : trace + 1;
    return umx_shape_check(document, keys, path);
}
