/* Reads a survey as the description of a node. */
#include "core/choose/node.h"

#include "base/error.h"
#include "base/json.h"
#include "base/shape.h"
#include "base/util.h"

/* clang-format off */
static const struct umx_shape gpu_keys[] = {
    REQUIRED("platform", UMX_TEXT, NULL), REQUIRED("target", UMX_TEXT, NULL),
    AMOUNT_AT("memory_bytes"), FLAG_AT("svm"), FLAG_AT("cpu_access"), {0}};
static const struct umx_shape row_keys[] = {
    REQUIRED("probe", UMX_TEXT, NULL), REQUIRED("status", UMX_TEXT, NULL),
    REQUIRED("xnack", UMX_FLAG, NULL), TEXT_AT("kind"), AMOUNT_AT("bytes"), AMOUNT_AT("seconds"),
    AMOUNT_AT("lost_updates"), {0}};
static const struct umx_shape survey_keys[] = {
    REQUIRED("machine", UMX_OBJECT,
             FIELDS(REQUIRED("emulated", UMX_FLAG, NULL), REQUIRED("gpu", UMX_OBJECT, gpu_keys))),
    REQUIRED("results", UMX_LIST, FIELDS(OBJECT_AT("", row_keys))), {0}};
/* clang-format on */

static bool says(const json_t *row, const char *key, const char *text)
{
    return strcmp(umx_json_get_text(row, key), text) == 0;
}

static bool in_mode(const json_t *row, bool xnack)
{
    return json_is_true(json_object_get(row, "xnack")) == xnack;
}

static bool has_mode(const json_t *rows, bool xnack)
{
    size_t i;
    const json_t *row;
    json_array_foreach (rows, i, row)
        if (in_mode(row, xnack) && says(row, "status", "ok"))
            return true;
    return false;
}

static void take_access(const json_t *row, const char *key, umx_access *access)
{
    for (umx_access seen = UMX_ACCESS_LOCAL; seen <= UMX_ACCESS_FAULT; seen++)
        if (says(row, key, umx_access_name(seen)))
            *access = seen;
}

static void take_placement(const json_t *row, struct umx_node_kind *facts, umx_basis basis)
{
    if (says(row, "status", "unsupported"))
        facts->unavailable = "The survey could not allocate its kind.";
    else if (!says(row, "status", "ok") && !says(row, "status", "fault"))
        return;
    facts->basis = basis;
    take_access(row, "gpu_access", &facts->behaviour.gpu);
    take_access(row, "cpu_access", &facts->behaviour.cpu);
    for (umx_grain grain = UMX_GRAIN_FINE; grain <= UMX_GRAIN_COARSE; grain++)
        if (says(row, "grain", umx_grain_name(grain)))
            facts->grain = grain;
}

static void take_atomics(const json_t *row, struct umx_node_kind *facts)
{
    if (!says(row, "space", "global") || !json_object_get(row, "lost_updates"))
        return;
    unsigned update = says(row, "type", "u32") || says(row, "method", "cas") ? UMX_UPDATE_INT_ADD
                      : !says(row, "method", "hardware")                     ? 0
                      : says(row, "type", "f32")                             ? UMX_UPDATE_F32
                                                                             : UMX_UPDATE_F64;
    *(umx_json_get_number(row, "lost_updates") > 0 ? &facts->lost_updates : &facts->kept_updates) |=
        update;
}

/* Where managed memory stays on the host, its first touch is no migration. */
static void take_time(const json_t *row, umx_kind kind, struct umx_curve *curves)
{
    enum umx_rate rate = umx_rate_of_row(umx_json_get_text(row, "case"), kind);
    double bytes = umx_json_get_number(row, "bytes"), seconds = umx_json_get_number(row, "seconds");
    if (rate == UMX_RATE_FAULT && says(row, "pages_on", "host"))
        return;
    if (rate < UMX_RATES && bytes >= 1 && seconds > 0 &&
        !json_is_false(json_object_get(row, "correct")))
        umx_curve_add(&curves[rate], bytes, seconds);
}

static void take_row(const json_t *row, struct umx_node *node, struct umx_curve *curves)
{
    umx_kind kind;
    if (!in_mode(row, node->xnack) || json_object_get(row, "numa_node") ||
        umx_kind_parse(umx_json_get_text(row, "kind"), &kind))
        return;
    if (says(row, "probe", "placement"))
        take_placement(row, &node->kinds[kind], node->survey_basis);
    else if (!says(row, "status", "ok"))
        return;
    else if (says(row, "probe", "atomics"))
        take_atomics(row, &node->kinds[kind]);
    else if (says(row, "probe", "coherence"))
        node->kinds[kind].incoherent |= json_is_false(json_object_get(row, "coherent"));
    else if (kind == UMX_KIND_MANAGED && says(row, "case", "prefetch-to-device") &&
             says(row, "pages_on", "host") && !umx_node_is_apu(node))
        node->ignores_prefetch = true;
    else
        take_time(row, kind, curves);
}

static void take_rows(const json_t *rows, struct umx_node *node)
{
    struct umx_curve curves[UMX_RATES] = {0};
    size_t i;
    const json_t *row;
    json_array_foreach (rows, i, row)
        take_row(row, node, curves);
    for (enum umx_rate rate = 0; rate < UMX_RATES; rate++) {
        curves[rate].basis = node->survey_basis;
        curves[rate].source = node->survey_basis == UMX_BASIS_MEASURED
                                  ? "the profile"
                                  : "the profile, which is of the emulator";
        if (curves[rate].count > 0)
            node->rates[rate] = curves[rate];
    }
}

static umx_status describe(const char *path, const json_t *survey, umx_xnack asked,
                           struct umx_node *node)
{
    const json_t *machine = json_object_get(survey, "machine");
    const json_t *gpu = json_object_get(machine, "gpu"), *rows = json_object_get(survey, "results");
    umx_device device = {.platform = umx_json_get_text(gpu, "platform"),
                         .memory_bytes = (size_t)umx_json_get_number(gpu, "memory_bytes"),
                         .svm = !json_is_false(json_object_get(gpu, "svm")),
                         .cpu_access = json_is_true(json_object_get(gpu, "cpu_access"))};
    snprintf(device.target, sizeof device.target, "%s", umx_json_get_text(gpu, "target"));
    bool xnack = asked == UMX_XNACK_UNKNOWN ? !has_mode(rows, false) && has_mode(rows, true)
                                            : asked == UMX_XNACK_ON;
    if (umx_node_documented(device, xnack, node))
        return umx_fail(UMX_ERR_UNSUPPORTED, "%.400s: key \"machine.gpu.platform\": %s", path,
                        umx_last_error());
    if (!node->processor[0])
        return umx_fail(UMX_ERR_INVALID, "%.400s: key \"machine.gpu.target\": expected a processor",
                        path);
    if (!has_mode(rows, node->xnack))
        return umx_fail(UMX_ERR_INVALID, "%.400s: key \"results\": no probe ran with XNACK %s",
                        path, node->xnack ? "on" : "off");
    node->hip_5 = strncmp(umx_json_get_text(machine, "runtime_version"), "5.", 2) == 0;
    node->host_bytes = 0;
    node->survey_basis = json_is_true(json_object_get(machine, "emulated")) ? UMX_BASIS_MODELLED
                                                                            : UMX_BASIS_MEASURED;
    take_rows(rows, node);
    return UMX_OK;
}

umx_status umx_node_surveyed(const char *path, umx_xnack xnack, struct umx_node *node)
{
    static const struct umx_schema schemas[] = {{"umx-survey", 1}, {0}};
    json_t *survey;
    umx_status status = umx_json_read(path, schemas, &survey);
    if (!status)
        status = umx_shape_check(survey, survey_keys, path);
    if (!status)
        status = describe(path, survey, xnack, node);
    json_decref(survey);
    return status;
}
