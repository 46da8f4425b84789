/* Each trace's findings and migrations. The ranks of a job mostly find the same things, so past the
 * first few traces only those that find something new are set out. */
#include "gpus/catalogue.h"
#include "tools/report/draft.h"
#include "tools/report/findings.h"
#include "tools/results/cells.h"
#include "tools/trace/gpus.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_TRACES = 8, MOST_TRACES = 32, MOST_FINDINGS = 100, MOST_ROWS = 50 };

static void add_detail(struct umx_card *card, const char *lead, const char *text,
                       enum umx_tone tone)
{
    if (text[0])
        umx_card_add(card, (struct umx_remark){lead, text, .tone = tone});
}

/* These findings are shown without a count, which would seem to contradict their evidence. */
static bool is_counted_in_evidence(const char *id)
{
    return strcmp(id, "page-thrashing") == 0 || strcmp(id, "leak") == 0 ||
           strcmp(id, "managed-never-migrates") == 0;
}

static void add_finding(struct umx_page *page, const struct umx_finding *finding)
{
    struct umx_text anchor = umx_finding_anchor(finding);
    struct umx_card *card = umx_page_card(
        page, (struct umx_card){.title = finding->id,
                                .id = umx_page_find(page, anchor.text) ? NULL : anchor.text,
                                .badge = umx_finding_standing(finding).text,
                                .basis = finding->basis,
                                .tone = umx_severity_tone(finding->severity)});
    add_detail(card, "What", finding->summary, UMX_PLAIN);
    add_detail(card, "Call", finding->call_site.text, UMX_CODE);
    add_detail(card, "Allocated", finding->site.text, UMX_CODE);
    add_detail(card, "Freed", finding->freed_at.text, UMX_CODE);
    add_detail(card, "Kernel", finding->kernel, UMX_CODE);
    add_detail(card, "Evidence", finding->evidence, UMX_PLAIN);
    if (finding->count > 1 && !is_counted_in_evidence(finding->id))
        add_detail(card, "Repeats",
                   umx_text("It was seen %.0f times in this run.", finding->count).text, UMX_PLAIN);
    add_detail(card, "Fix", finding->fix, UMX_PLAIN);
}

static void add_findings(struct umx_draft *draft, const json_t *trace)
{
    size_t count = umx_trace_count_findings(trace), shown = 0;
    for (enum umx_severity rank = UMX_SEVERITY_ERROR; rank >= UMX_SEVERITY_NOTE; rank--) {
        for (size_t i = 0; i < count && shown < MOST_FINDINGS; i++) {
            struct umx_finding finding = umx_trace_finding(trace, i);
            if (umx_finding_rank(&finding) != rank)
                continue;
            add_finding(draft->page, &finding);
            shown++;
        }
    }
    umx_draft_rest(draft, NULL, count, MOST_FINDINGS, "finding");
}

/* An allocation's place among the others. */
struct standing {
    double moved, bytes;
    size_t index;
};

static int busiest_first(const void *left, const void *right)
{
    const struct standing *a = left, *b = right;
    double lead = b->moved != a->moved ? b->moved - a->moved : b->bytes - a->bytes;
    return lead != 0 ? (lead > 0 ? 1 : -1) : (a->index > b->index) - (a->index < b->index);
}

/* @param most  What a full bar stands for, or 0 for no bar. */
static void add_bytes(struct umx_table *table, struct umx_number bytes, double most)
{
    umx_table_put(table,
                  (struct umx_cell){.text = bytes.known ? umx_text_bytes(bytes.value).text : "",
                                    .tone = bytes.value == 0 ? UMX_QUIET : UMX_PLAIN,
                                    .bar = most > 0 ? bytes.value / most : 0});
}

static void add_allocation(struct umx_table *table, struct umx_allocation allocation, double most,
                           bool can_migrate)
{
    struct umx_text name = umx_text("%s%s", allocation.tag, allocation.variable);
    struct umx_text grain = {""}, blocks = {""};
    if (allocation.site.text[0])
        umx_text_list(&name, " at ", allocation.site.text);
    if (allocation.grain[0] && strcmp(allocation.grain, "unknown") != 0)
        grain = umx_text("%s grain", allocation.grain);
    if (allocation.count > 1)
        blocks = umx_text("%.0f blocks", allocation.count);
    umx_table_put(table,
                  (struct umx_cell){name.text[0] ? name.text : "no call site", allocation.call,
                                    .tone = name.text[0] ? UMX_CODE : UMX_QUIET});
    umx_table_put(table, (struct umx_cell){allocation.kind, .note = grain.text});
    umx_table_put(table,
                  (struct umx_cell){umx_text_bytes(allocation.bytes).text, .note = blocks.text});
    umx_table_cell(table, umx_tally_text(allocation.faults).text);
    if (can_migrate) {
        add_bytes(table, allocation.bytes_to_device, most);
        add_bytes(table, allocation.bytes_to_host, most);
    }
    add_bytes(table, allocation.bytes_copied_in, 0);
    add_bytes(table, allocation.bytes_copied_out, 0);
}

static struct umx_table migrations_table(const char *basis, bool can_migrate)
{
    static const struct umx_column columns[] = {
        {.title = "allocation"}, {.title = "kind"}, {.title = "size", .right = true}};
    static const char *const counts[] = {"faults", "migrated to GPU", "migrated to host",
                                         "copied in", "copied out"};
    const char *group = can_migrate ? "Migrations and copies" : "Faults and copies";
    struct umx_table table =
        UMX_TABLE_OF(can_migrate ? "Allocations, those that migrated most first."
                                 : "Allocations, the largest first.",
                     NULL, columns);
    for (size_t i = 0; i < UMX_COUNT(counts); i++)
        if (can_migrate || !strstr(counts[i], "migrated"))
            umx_table_column(&table, (struct umx_column){counts[i], .group = group, .basis = basis,
                                                         .right = true});
    return table;
}

static bool has_one_memory(const json_t *trace)
{
    struct umx_machine_facts machine = umx_machine_facts(json_object_get(trace, "machine"));
    const struct umx_platform *platform = umx_platform_named(machine.gpu.platform);
    return platform && platform->model == UMX_MODEL_SHARED;
}

static void add_migrations(struct umx_draft *draft, const json_t *trace)
{
    const json_t *allocations = json_object_get(trace, "allocations");
    size_t count = json_array_size(allocations);
    struct standing *order = calloc(count + 1, sizeof *order);
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        struct umx_allocation allocation = umx_allocation_read(json_array_get(allocations, i));
        double in = allocation.bytes_to_device.value, out = allocation.bytes_to_host.value;
        order[i] = (struct standing){in + out, allocation.bytes, i};
        most = fmax(most, fmax(in, out));
    }
    qsort(order, count, sizeof *order, busiest_first);
    bool can_migrate = most > 0 || !(has_one_memory(trace) || trace_uses(trace, "cuda"));
    struct umx_table table = migrations_table(umx_json_get_text(trace, "basis"), can_migrate);
    for (size_t i = 0; i < count && i < MOST_ROWS; i++)
        add_allocation(&table, umx_allocation_read(json_array_get(allocations, order[i].index)),
                       most, can_migrate);
    umx_page_table(draft->page, table);
    umx_draft_rest(draft, NULL, count, MOST_ROWS, "allocation");
    free(order);
}

static void add_kernels(struct umx_draft *draft, const json_t *kernels)
{
    static const struct umx_column columns[] = {{.title = "kernel"},
                                                {.title = "launches", .right = true}};
    struct umx_table table = UMX_TABLE_OF("", NULL, columns);
    table.prose = true;
    for (size_t i = 0; i < json_array_size(kernels) && i < MOST_ROWS; i++) {
        const json_t *kernel = json_array_get(kernels, i);
        umx_table_put(&table,
                      (struct umx_cell){umx_json_get_text(kernel, "name"), .tone = UMX_CODE});
        umx_table_cell(&table, umx_value_text(json_object_get(kernel, "launches")).text);
    }
    umx_page_table(draft->page, table);
    umx_draft_rest(draft, NULL, json_array_size(kernels), MOST_ROWS, "kernel");
}

static void add_fact(struct umx_text *text, const char *lead, const char *fact)
{
    if (fact[0])
        umx_text_list(text, " · ", umx_text("%s%s", lead, fact).text);
}

static struct umx_text circumstances(const json_t *trace)
{
    struct umx_machine_facts machine = umx_machine_facts(json_object_get(trace, "machine"));
    const json_t *program = json_object_get(trace, "program");
    size_t suppressed = json_array_size(json_object_get(trace, "suppressed"));
    struct umx_text text = umx_text("%s", umx_json_get_text(trace, "file"));
    add_fact(&text, "host ", machine.host);
    add_fact(&text, "rank ", umx_tally_text(machine.rank).text);
    add_fact(&text, "", machine.gpu.platform);
    add_fact(&text, "XNACK ", trace_uses(trace, "cuda") ? "" : machine.xnack);
    add_fact(&text, "exit status ", umx_value_text(json_object_get(program, "exit_status")).text);
    add_fact(&text, "killed by signal ", umx_value_text(json_object_get(program, "signal")).text);
    if (suppressed)
        umx_text_add(&text, " · %s suppressed", umx_text_count(suppressed, "finding").text);
    return text;
}

static void add_unobserved(struct umx_page *page, const json_t *sentences)
{
    if (json_array_size(sentences) == 0)
        return;
    struct umx_card *card =
        umx_page_card(page, (struct umx_card){.title = "What the trace could not see"});
    for (size_t i = 0; i < json_array_size(sentences); i++)
        umx_card_say(card, json_string_value(json_array_get(sentences, i)));
}

static void add_trace(struct umx_draft *draft, const json_t *trace)
{
    umx_page_heading(draft->page, umx_trace_command(trace).text, umx_json_get_text(trace, "basis"));
    umx_page_note(draft->page, circumstances(trace).text);
    add_findings(draft, trace);
    add_migrations(draft, trace);
    if (!umx_is_trace(trace))
        return;
    add_kernels(draft, json_object_get(trace, "kernels"));
    add_unobserved(draft->page, json_object_get(trace, "unobserved"));
}

/* @param seen  The anchors of the findings so far, to which this adds. */
static bool finds_something_new(const json_t *trace, json_t *seen)
{
    size_t known = json_object_size(seen);
    for (size_t i = 0; i < umx_trace_count_findings(trace); i++) {
        struct umx_finding finding = umx_trace_finding(trace, i);
        json_object_set_new(seen, umx_finding_anchor(&finding).text, json_true());
    }
    return json_object_size(seen) > known;
}

static void add_gpu(struct umx_table *table, const json_t *trace, const json_t *gpu)
{
    static const char *const numbers[] = {"gpu", "index", "launches"};
    umx_table_cell(table, umx_value_text(json_object_get(gpu, "rank")).text);
    umx_table_cell(table, umx_machine_facts(json_object_get(trace, "machine")).host);
    umx_table_cell(table, umx_value_text(json_object_get(gpu, "pid")).text);
    umx_table_put(table, (struct umx_cell){umx_json_get_text(gpu, "pci"), .tone = UMX_CODE});
    for (size_t i = 0; i < UMX_COUNT(numbers); i++)
        umx_table_cell(table, umx_value_text(json_object_get(gpu, numbers[i])).text);
}

/** Whether any trace is of a rank, or from a node with several GPUs. */
static bool gpus_need_telling(const json_t *traces)
{
    json_t *trace;
    size_t i;
    json_array_foreach (traces, i, trace) {
        const json_t *machine = json_object_get(trace, "machine");
        if (json_object_get(machine, "gpu_count") &&
            (json_object_get(machine, "rank") ||
             umx_json_get_number(machine, "node_gpu_count") > 1))
            return true;
    }
    return false;
}

void umx_draft_trace_gpus(struct umx_draft *draft)
{
    enum { MOST_ON_PAGE = 256, MOST_ON_TERMINAL = 16 };
    static const struct umx_column columns[] = {{.title = "rank", .right = true},
                                                {.title = "host"},
                                                {.title = "process", .right = true},
                                                {.title = "PCI address"},
                                                {.title = "program's number", .right = true},
                                                {.title = "number in the node", .right = true},
                                                {.title = "launches", .right = true}};
    const json_t *traces = json_object_get(draft->report, "traces");
    if (!gpus_need_telling(traces))
        return;
    struct umx_table table = UMX_TABLE_OF("Which GPU each process used.", NULL, columns);
    json_t *trace, *gpu;
    size_t i, j, count = 0, most = draft->whole ? MOST_ON_PAGE : MOST_ON_TERMINAL;
    json_array_foreach (traces, i, trace)
        json_array_foreach (json_object_get(trace, "gpus"), j, gpu)
            if (gpus_was_used(gpu) && count++ < most)
                add_gpu(&table, trace, gpu);
    umx_page_table(draft->page, table);
    umx_draft_rest(draft, NULL, count, most, "GPU");
}

void umx_draft_traces(struct umx_draft *draft)
{
    umx_page_section(draft->page, "traces", "Traces");
    const json_t *traces = json_object_get(draft->report, "traces");
    json_t *seen = json_object(), *trace;
    size_t i, shown = 0;
    umx_draft_trace_gpus(draft);
    json_array_foreach (traces, i, trace) {
        if ((finds_something_new(trace, seen) || i < FIRST_TRACES) && shown < MOST_TRACES) {
            add_trace(draft, trace);
            shown++;
        }
    }
    umx_draft_rest(draft, NULL, json_array_size(traces), shown, "trace");
    json_decref(seen);
}
