/* Prints the summary of a trace. The findings come last, so that they stay on the screen. */
#include "tools/trace/document.h"

#include "base/job.h"
#include "base/json.h"
#include "base/text.h"
#include "base/util.h"
#include "tools/render/terminal.h"
#include "tools/results/facts.h"
#include "tools/trace/coverage.h"
#include "tools/trace/gpus.h"
#include "tools/trace/reading.h"
#include "tools/trace/times.h"
#include "tools/trace/words.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_ROWS = 15,
    MOST_FINDINGS = 20,
    MOST_CALLERS = 3,
    NAME_COLUMNS = 260,
    SITE_COLUMNS = 28
};

/** ", rank 3" if the trace is of one rank of a job. */
static struct umx_text rank_of(const json_t *document)
{
    struct umx_number rank = umx_machine_facts(json_object_get(document, "machine")).rank;
    if (umx_job_read().rank >= 0)
        return umx_text(", rank %d", (int)umx_job_read().rank);
    bool is_alone = umx_json_get_number(json_object_get(document, "program"), "processes") <= 1;
    return rank.known && is_alone ? umx_text(", rank %.0f", rank.value) : (struct umx_text){""};
}

static void print_heading(const json_t *document, FILE *stream)
{
    const json_t *program = json_object_get(document, "program");
    struct umx_machine_facts machine = umx_machine_facts(json_object_get(document, "machine"));
    const char *name = json_string_value(json_array_get(json_object_get(program, "command"), 0));
    struct umx_text line = umx_text("%s ", umx_text_escape(name).text);
    if (json_object_get(program, "exit_status"))
        umx_text_add(&line, "exited with status %.0f", umx_json_get_number(program, "exit_status"));
    else if (json_object_get(program, "signal"))
        umx_text_add(&line, "was ended by signal %.0f (%s)", umx_json_get_number(program, "signal"),
                     strsignal((int)umx_json_get_number(program, "signal")));
    else
        umx_text_add(&line, "was killed, with umx");
    if (machine.gpu.known && trace_uses(document, "cuda"))
        umx_text_add(&line, "; NVIDIA %s, driver for CUDA %s", machine.gpu.target,
                     machine.runtime_version);
    else if (machine.gpu.known)
        umx_text_add(&line, "; %s%s, XNACK %s", machine.emulated == UMX_YES ? "emulated " : "",
                     machine.gpu.platform, machine.xnack);
    if (machine.gpu.known && trace_uses(document, "hip") && *machine.runtime_version)
        umx_text_add(&line, ", HIP %s", machine.runtime_version);
    if (machine.gpu.known && trace_uses(document, "openmp"))
        umx_text_add(&line, ", OpenMP offload");
    fputc('\n', stream);
    umx_paragraph(stream, umx_text("umx trace%s: ", rank_of(document).text).text, line.text);
}

struct row {
    struct map_entry entry;
    struct umx_text site;
    const char *kind, *grain;
    size_t order;
    double blocks, bytes, launches, faults, to_device, to_host, between_gpus;
    gpu_bits holders, users;
};

static int by_weight(const void *first, const void *second)
{
    const struct row *a = first, *b = second;
    double lead = a->to_device + a->to_host + a->bytes - b->to_device - b->to_host - b->bytes;
    return lead != 0 ? (lead < 0) - (lead > 0) : (a->order > b->order) - (a->order < b->order);
}

/* An OpenMP variable is shown with its site, because one name can appear in many directives. */
static struct umx_text site_of(const struct umx_allocation *allocation)
{
    if (allocation->variable[0] && allocation->tag[0] && allocation->site.known)
        return umx_text("%s at %s", allocation->variable, allocation->site.text);
    if (allocation->variable[0] || allocation->tag[0])
        return umx_text("%s", allocation->variable[0] ? allocation->variable : allocation->tag);
    return umx_text("%s", allocation->site.known ? allocation->site.text : "(no call site)");
}

static void add_to_sums(struct map *sums, const json_t *entry, bool has_grain, size_t *count)
{
    struct umx_allocation allocation = umx_allocation_read(entry);
    struct umx_text site = site_of(&allocation);
    if (!has_grain)
        allocation.grain = "";
    struct key key = {record_hash(site.text), record_hash(allocation.kind),
                      record_hash(allocation.grain)};
    struct row *row = map_get(sums, key, sizeof *row);
    if (!row->kind)
        *row =
            (struct row){row->entry, site, allocation.kind, allocation.grain, .order = (*count)++};
    row->blocks += allocation.count;
    row->bytes = MAX(row->bytes, allocation.bytes);
    row->launches =
        MAX(row->launches, umx_json_get_number(json_object_get(entry, "use"), "launches"));
    row->faults += allocation.faults.value;
    row->between_gpus += allocation.bytes_between_gpus;
    row->to_device += allocation.bytes_to_device.value;
    row->to_host += allocation.bytes_to_host.value - allocation.bytes_between_gpus;
    row->holders |= gpus_read(json_object_get(entry, "held_by"));
    row->users |= gpus_read(json_object_get(entry, "used_by"));
}

/** One row for each call site and kind, heaviest first. The caller frees them. */
static struct row *sum_by_site(const json_t *document, size_t *count)
{
    const json_t *allocations = json_object_get(document, "allocations");
    struct map sums = {0};
    for (size_t i = 0; i < json_array_size(allocations); i++)
        add_to_sums(&sums, json_array_get(allocations, i), !trace_uses(document, "cuda"), count);
    struct row *rows = model_new((*count + 1) * sizeof *rows);
    MAP_FOREACH (struct row, row, &sums)
        rows[row->order] = *row;
    map_free(&sums);
    qsort(rows, *count, sizeof *rows, by_weight);
    return rows;
}

static void add_row(struct umx_table *table, const struct row *row)
{
    const double counts[] = {row->blocks, row->launches, row->faults};
    const double sizes[] = {row->to_device, row->to_host, row->between_gpus};
    umx_table_cell(table, umx_text_shortened(row->site.text, SITE_COLUMNS).text);
    umx_table_cell(table, row->kind);
    umx_table_cell(table, row->grain);
    umx_table_cell(table, words_gpus(row->holders).text);
    umx_table_cell(table, words_gpus(row->users).text);
    umx_table_cell(table, umx_text_bytes(row->bytes).text);
    for (size_t i = 0; i < UMX_COUNT(counts); i++)
        umx_table_cell(table, counts[i] > 0 ? umx_text("%.0f", counts[i]).text : "");
    for (size_t i = 0; i < UMX_COUNT(sizes); i++)
        umx_table_cell(table, sizes[i] > 0 ? umx_text_bytes(sizes[i]).text : "");
}

static void print_allocations(const json_t *document, FILE *stream)
{
    static const struct umx_column columns[] = {{.title = "site"},
                                                {.title = "kind"},
                                                {.title = "grain"},
                                                {.title = "on GPU"},
                                                {.title = "used by"},
                                                {.title = "largest", .right = true},
                                                {.title = "blocks", .right = true},
                                                {.title = "launches", .right = true},
                                                {.title = "faults", .right = true},
                                                {.title = "to GPU", .right = true},
                                                {.title = "to CPU", .right = true},
                                                {.title = "to peer", .right = true}};
    size_t count = 0;
    struct row *rows = sum_by_site(document, &count);
    struct umx_table table =
        UMX_TABLE_OF("Allocations", umx_json_get_text(document, "basis"), columns);
    for (size_t i = 0; i < MIN(count, MOST_ROWS); i++)
        add_row(&table, &rows[i]);
    umx_table_show(table, stream);
    if (count > MOST_ROWS)
        fprintf(stream, "  and %zu more call sites; -o FILE keeps them all\n", count - MOST_ROWS);
    free(rows);
}

static void print_field(FILE *stream, const char *label, const char *text)
{
    if (*text)
        umx_paragraph(stream, umx_text("    %-10s ", label).text, text);
}

/** The site, and then its callers as far as they have lines. */
static struct umx_text chain_of(const json_t *site)
{
    const char *own = umx_json_get_text(site, "text"),
               *function = umx_json_get_text(site, "function");
    struct umx_text chain = umx_text_escape(own);
    json_t *place;
    size_t i, callers = 0;
    bool passed = false;
    if (*function)
        umx_text_add(&chain, " in %s", umx_text_shortened(function, NAME_COLUMNS / 4).text);
    json_array_foreach (json_object_get(site, "stack"), i, place) {
        const char *text = umx_json_get_text(place, "text");
        if (passed && json_object_get(place, "line") && callers++ < MOST_CALLERS)
            umx_text_add(&chain, ", from %s", umx_text_escape(text).text);
        passed |= strcmp(text, own) == 0;
    }
    return chain;
}

static void print_finding(const json_t *entry, bool with_pid, FILE *stream)
{
    struct umx_finding finding = umx_finding_read(entry);
    fprintf(stream, "  %s: %s (%s)", umx_severity_name(finding.severity), finding.id,
            finding.certainty);
    if (with_pid && json_object_get(entry, "rank"))
        fprintf(stream, ", in rank %.0f", umx_json_get_number(entry, "rank"));
    fprintf(stream, with_pid ? ", in process %.0f\n" : "\n", finding.pid);
    umx_paragraph(stream, "    ", finding.summary);
    bool at_fault = !finding.call_site.known && strcmp(finding.id, "leak") != 0;
    at_fault |= json_object_get(entry, "sides") != NULL;
    print_field(stream, at_fault ? "kernel" : "used by",
                umx_text_shortened(finding.kernel, NAME_COLUMNS).text);
    print_field(stream, "allocated", chain_of(json_object_get(entry, "site")).text);
    print_field(stream, "evidence", umx_text_escape(finding.evidence).text);
    print_field(stream, "fix", umx_text_escape(finding.fix).text);
}

static void print_sentences(const json_t *sentences, FILE *stream)
{
    json_t *sentence;
    size_t i;
    json_array_foreach (sentences, i, sentence)
        umx_paragraph(stream, "  - ", json_string_value(sentence));
}

static void print_findings(const json_t *document, FILE *stream)
{
    const json_t *findings = json_object_get(document, "findings");
    size_t count = json_array_size(findings);
    size_t suppressed = json_array_size(json_object_get(document, "suppressed"));
    const json_t *reasons = coverage_reasons(document);
    if (count && json_array_size(reasons)) {
        fputs("\nThe trace is incomplete\n", stream);
        print_sentences(reasons, stream);
    }
    fprintf(stream, "\n%s",
            count ? umx_text_count(count, "finding").text
                  : coverage_silence(coverage_of(document)));
    if (suppressed)
        fprintf(stream, ", and %zu suppressed", suppressed);
    fprintf(stream, " [%s]\n", umx_json_get_text(document, "basis"));
    if (!count)
        print_sentences(reasons, stream);
    for (size_t i = 0; i < MIN(count, MOST_FINDINGS); i++)
        print_finding(json_array_get(findings, i),
                      umx_json_get_number(json_object_get(document, "program"), "processes") > 1,
                      stream);
    if (count > MOST_FINDINGS)
        fprintf(stream, "  and %zu more; -o FILE keeps them all\n", count - MOST_FINDINGS);
}

void document_print(const json_t *document, FILE *stream)
{
    print_heading(document, stream);
    gpus_print(document, stream);
    print_allocations(document, stream);
    times_print(document, stream);
    fputs("\nNot observed\n", stream);
    print_sentences(json_object_get(document, "unobserved"), stream);
    print_findings(document, stream);
    if (trace_uses(document, "cuda"))
        fputs("\nTo see what changes on an AMD GPU, keep the trace with -o FILE and run\n    umx "
              "advise --trace FILE --target mi250x\n",
              stream);
}
