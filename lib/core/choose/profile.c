/* Reads a survey as the description of a node. */
#include "core/choose/node.h"

#include "base/error.h"
#include "base/json.h"
#include "base/row.h"
#include "base/util.h"

/* clang-format off */
static const struct umx_shape gpu_keys[] = {
    REQUIRED("platform", UMX_TEXT, NULL), REQUIRED("target", UMX_TEXT, NULL),
    AMOUNT_AT("memory_bytes"), FLAG_AT("svm"), FLAG_AT("cpu_access"), {0}};
static const struct umx_shape row_keys[] = {
    REQUIRED("probe", UMX_TEXT, NULL), REQUIRED("status", UMX_TEXT, NULL),
    REQUIRED("xnack", UMX_FLAG, NULL), TEXT_AT("kind"), AMOUNT_AT("bytes"), AMOUNT_AT("seconds"),
    AMOUNT_AT("lost_updates"), AMOUNT_AT("uncertainty"), FLAG_AT("stable"), {0}};
static const struct umx_shape survey_keys[] = {
    REQUIRED("machine", UMX_OBJECT,
             FIELDS(REQUIRED("emulated", UMX_FLAG, NULL), REQUIRED("gpu", UMX_OBJECT, gpu_keys))),
    REQUIRED("results", UMX_LIST, FIELDS(OBJECT_AT("", row_keys))), {0}};
/* clang-format on */

static bool is(const char *text, const char *wanted)
{
    return strcmp(text, wanted) == 0;
}

static bool has_mode(const json_t *rows, bool xnack)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        struct umx_row row = umx_row_read(json_array_get(rows, i));
        if (row.xnack == umx_flag_of(xnack) && row.status == UMX_ROW_OK)
            return true;
    }
    return false;
}

static void take_placement(const struct umx_row *row, struct umx_node_kind *facts, umx_basis basis)
{
    if (row->status == UMX_ROW_UNSUPPORTED)
        facts->unavailable = "The survey could not allocate its kind.";
    else if (row->status != UMX_ROW_OK && row->status != UMX_ROW_FAULT)
        return;
    facts->basis = basis;
    if (row->gpu_access)
        facts->behaviour.gpu = row->gpu_access;
    if (row->cpu_access)
        facts->behaviour.cpu = row->cpu_access;
    if (row->grain == UMX_GRAIN_FINE || row->grain == UMX_GRAIN_COARSE)
        facts->grain = row->grain;
}

/* 0 if the row does not tell which instruction it used. */
static unsigned update_of(const struct umx_row *row)
{
    if (is(row->type, "u32") || is(row->method, "cas"))
        return UMX_UPDATE_INT_ADD;
    if (!is(row->method, "hardware"))
        return 0;
    return is(row->type, "f32") ? UMX_UPDATE_F32 : UMX_UPDATE_F64;
}

static void take_atomics(const struct umx_row *row, struct umx_node_kind *facts)
{
    if (!is(row->space, "global") || !row->lost_updates.known)
        return;
    if (row->lost_updates.value > 0)
        facts->lost_updates |= update_of(row);
    else
        facts->kept_updates |= update_of(row);
}

/* Where managed memory stays on the host, its first touch is no migration. */
static void take_time(const struct umx_row *row, umx_kind kind, struct umx_curve *curves)
{
    enum umx_rate rate = umx_rate_of_row(row->name, kind);
    if (rate == UMX_RATE_FAULT && row->pages_on == UMX_PLACE_HOST)
        return;
    if (rate < UMX_RATES && row->bytes >= 1 && row->seconds > 0 && row->correct != UMX_NO)
        umx_curve_add_point(&curves[rate],
                            (struct umx_point){row->bytes, row->seconds, umx_row_noise(row)});
}

/* All the kinds of a family are allocated by the same call, so the first row of each size is used
 * for all of them. */
static void take_life(const struct umx_row *row, struct umx_curve *stages)
{
    for (enum umx_life stage = 0; stage < UMX_LIFE_STAGES; stage++)
        if (is(row->name, umx_life_names[stage]) && row->bytes >= 1 && row->seconds > 0)
            umx_curve_add(&stages[stage], row->bytes, row->seconds);
}

/** The times in a survey's rows. */
struct times {
    struct umx_curve rates[UMX_RATES];
    struct umx_curve life[UMX_FAMILIES][UMX_LIFE_STAGES];
};

static void take_row(const struct umx_row *row, struct umx_node *node, struct times *times)
{
    umx_kind kind;
    if (row->xnack != umx_flag_of(node->xnack) || row->numa_node.known ||
        umx_kind_parse(row->kind, &kind))
        return;
    if (is(row->probe, "placement"))
        take_placement(row, &node->kinds[kind], node->survey_basis);
    else if (row->status != UMX_ROW_OK)
        return;
    else if (is(row->probe, "allocation"))
        take_life(row, times->life[umx_kinds[kind].family]);
    else if (is(row->probe, "atomics"))
        take_atomics(row, &node->kinds[kind]);
    else if (is(row->probe, "coherence"))
        node->kinds[kind].incoherent |= row->coherent == UMX_NO;
    else if (kind == UMX_KIND_MANAGED && is(row->name, "prefetch-to-device") &&
             row->pages_on == UMX_PLACE_HOST && !umx_node_is_apu(node))
        node->ignores_prefetch = true;
    else
        take_time(row, kind, times->rates);
}

static void override(struct umx_curve *curve, struct umx_curve surveyed, umx_basis basis)
{
    surveyed.basis = basis;
    surveyed.source =
        basis == UMX_BASIS_MEASURED ? "the profile" : "the profile, which is of the emulator";
    if (surveyed.count > 0)
        *curve = surveyed;
}

static void take_rows(const json_t *rows, struct umx_node *node)
{
    struct times times = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        struct umx_row row = umx_row_read(json_array_get(rows, i));
        take_row(&row, node, &times);
    }
    for (enum umx_rate rate = 0; rate < UMX_RATES; rate++)
        override(&node->rates[rate], times.rates[rate], node->survey_basis);
    for (enum umx_family family = 0; family < UMX_FAMILIES; family++)
        for (enum umx_life stage = 0; stage < UMX_LIFE_STAGES; stage++)
            override(&node->life[family][stage], times.life[family][stage], node->survey_basis);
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
