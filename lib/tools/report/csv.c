/* A report as one RFC 4180 table. The first column says what kind of record each line is. */
#include "base/text.h"
#include "base/util.h"
#include "tools/report/report.h"

#include <string.h>

/* clang-format off */
static const char *const columns[] = {
    "record", "machine", "basis", "host", "pci", "job", "rank", "file", "gpus",
    "probe", "build", "xnack", "status", "kind", "case", "bytes", "numa_node",
    "gb_per_s", "updates_per_s", "latency_ns", "seconds", "spread", "least", "most",
    "grain", "initial", "gpu_access", "cpu_access", "pages_on", "faults", "pages_moved", "coherent",
    "reuses", "in_place_seconds", "copy_seconds", "local_seconds",
    "space", "operation", "type", "form", "method", "contended", "addresses", "updates",
    "lost_updates", "correct",
    "measure", "share",
    "id", "severity", "certainty", "site", "tag", "call", "kernel", "launches", "count",
    "bytes_to_device", "bytes_to_host", "bytes_copied_in", "bytes_copied_out",
    "text", "evidence", "fix", "call_site", "freed_at", "variable",
    "gpu", "peer", "gpu_pci", "peer_pci", "link",
    "stable", "uncertainty", "rounds"};
/* clang-format on */

/* A spreadsheet takes a cell that starts with = + - or @ for a formula, even in quotes, and a
 * leading apostrophe keeps it text. Tabs and line ends are spelt out like other controls. */
static void write_text(const char *raw, FILE *stream)
{
    struct umx_text text = umx_text_escape(raw);
    const char *first = text.text + strspn(text.text, " ");
    bool quoted = strpbrk(text.text, "\",;");
    fputs(quoted ? "\"" : "", stream);
    fputs(*first && strchr("=+-@", *first) ? "'" : "", stream);
    for (const char *at = text.text; *at; at++) {
        if (*at == '"')
            fputc('"', stream);
        fputc(*at, stream);
    }
    fputs(quoted ? "\"" : "", stream);
}

static void write_value(const json_t *value, FILE *stream)
{
    if (json_is_object(value)) /* A site. */
        value = json_object_get(value, "text");
    if (json_is_string(value))
        write_text(json_string_value(value), stream);
    else if (json_is_integer(value))
        fprintf(stream, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        fprintf(stream, "%.6g", json_real_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", stream);
}

/* A column takes its value from @p extra, which this releases, or the object, or its context. */
static void write_record(FILE *stream, const char *record, json_t *extra, const json_t *object,
                         const json_t *context)
{
    fputs(record, stream);
    for (size_t i = 1; i < UMX_COUNT(columns); i++) {
        const json_t *value = json_object_get(extra, columns[i]);
        value = value ? value : json_object_get(object, columns[i]);
        fputc(',', stream);
        write_value(value ? value : json_object_get(context, columns[i]), stream);
    }
    fputs("\r\n", stream);
    json_decref(extra);
}

static json_t *renamed(const char *column, const json_t *object, const char *key)
{
    return json_pack("{sO*}", column, json_object_get(object, key));
}

static void write_machine(const json_t *machine, FILE *stream)
{
    json_t *context = renamed("machine", machine, "name"), *row;
    if (json_integer_value(json_object_get(machine, "gpus")) == 1)
        json_object_set(context, "file", json_object_get(machine, "file"));
    if (json_object_size(json_object_get(machine, "hosts")) == 1)
        json_object_set(context, "host",
                        json_object_get(json_object_get(machine, "machine"), "host"));
    size_t i;
    json_array_foreach (json_object_get(machine, "results"), i, row) {
        const json_t *range = json_object_get(row, "range");
        write_record(stream, "result",
                     json_pack("{sO* sO* sO*}", "text", json_object_get(row, "reason"), "least",
                               json_array_get(range, 0), "most", json_array_get(range, 1)),
                     row, context);
    }
    json_decref(context);
}

static void write_gpu(const json_t *gpu, const json_t *machines, FILE *stream)
{
    json_t *context = json_copy((json_t *)gpu), *value;
    size_t i = (size_t)json_integer_value(json_object_get(gpu, "machine"));
    json_object_set(context, "machine", json_object_get(json_array_get(machines, i), "name"));
    const json_t *job = json_object_get(gpu, "job");
    json_object_set(context, "rank", json_object_get(job, "rank"));
    json_object_set(context, "job", json_object_get(job, "id"));
    write_record(stream, "gpu", NULL, NULL, context);
    const char *measure;
    json_object_foreach (json_object_get(gpu, "speed"), measure, value)
        write_record(stream, "speed", json_pack("{ss sO}", "measure", measure, "share", value),
                     NULL, context);
    json_array_foreach (json_object_get(gpu, "reasons"), i, value)
        write_record(stream, umx_json_get_text(value, "type"), json_pack("{sn}", "type"), value,
                     context);
    json_decref(context);
}

static void write_trace(const json_t *trace, FILE *stream)
{
    const json_t *machine = json_object_get(trace, "machine");
    json_t *context =
        json_pack("{sO sO sO* sO* sO*}", "file", json_object_get(trace, "file"), "basis",
                  json_object_get(trace, "basis"), "host", json_object_get(machine, "host"), "rank",
                  json_object_get(machine, "rank"), "machine",
                  json_object_get(json_object_get(machine, "gpu"), "platform"));
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(trace, "findings"), i, item)
        write_record(stream, "finding", renamed("text", item, "summary"), item, context);
    json_array_foreach (json_object_get(trace, "allocations"), i, item)
        write_record(stream, "allocation", NULL, item, context);
    json_array_foreach (json_object_get(trace, "kernels"), i, item)
        write_record(stream, "kernel", renamed("kernel", item, "name"), item, context);
    json_decref(context);
}

void umx_report_csv(const json_t *report, FILE *stream)
{
    for (size_t i = 0; i < UMX_COUNT(columns); i++)
        fprintf(stream, "%s%s", columns[i], i + 1 < UMX_COUNT(columns) ? "," : "\r\n");
    const json_t *machines = json_object_get(report, "machines");
    size_t i;
    json_t *item;
    json_array_foreach (machines, i, item)
        write_machine(item, stream);
    json_array_foreach (json_object_get(report, "gpus"), i, item)
        write_gpu(item, machines, stream);
    json_array_foreach (json_object_get(report, "traces"), i, item)
        write_trace(item, stream);
    json_array_foreach (json_object_get(report, "errors"), i, item)
        write_record(stream, "error", renamed("text", item, "message"), item, NULL);
}
