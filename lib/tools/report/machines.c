/* The machines at a glance. */
#include "tools/report/draft.h"

#include <string.h>

enum { MOST_HOSTS = 32 };

static struct umx_text hosts_of(const struct umx_shown *machine)
{
    json_t *hosts = json_object_get(machine->survey.document, "hosts"), *count;
    struct umx_text text = {""};
    const char *host;
    size_t named = 0;
    json_object_foreach (hosts, host, count)
        if (named++ < MOST_HOSTS)
            umx_text_list(&text, ", ", host);
    if (named > MOST_HOSTS)
        umx_text_add(&text, " and %zu more", named - MOST_HOSTS);
    return text;
}

static struct umx_text files_of(const struct umx_shown *machine)
{
    return machine->gpus > 1 ? umx_text("%.0f, merged", machine->gpus)
                             : umx_text("%s", umx_json_get_text(machine->survey.document, "file"));
}

static struct umx_text date_of(const struct umx_shown *machine)
{
    const char *date = umx_json_get_text(machine->survey.document, "date");
    return umx_text("%.*s", (int)strcspn(date, "T"), date);
}

static struct umx_text gpu_of(const struct umx_shown *machine)
{
    const struct umx_gpu_facts *gpu = &machine->survey.machine.gpu;
    struct umx_text text = umx_gpu_processor(gpu);
    if (gpu->memory_bytes > 0)
        umx_text_list(&text, ", ", umx_text_bytes(gpu->memory_bytes).text);
    if (machine->survey.has_one_memory)
        umx_text_add(&text, ", one memory with the CPU");
    else if (gpu->host_link[0])
        umx_text_add(&text, ", %s to the host", gpu->host_link);
    if (machine->survey.machine.devices.value > 1)
        umx_text_add(&text, "; %.0f GPUs visible", machine->survey.machine.devices.value);
    return text;
}

static struct umx_text software_of(const struct umx_shown *machine)
{
    const struct umx_machine_facts *facts = &machine->survey.machine;
    struct umx_text text = {""};
    if (facts->runtime_version[0])
        text =
            umx_text("%s %s", umx_machine_is_cuda(facts) ? "CUDA" : "HIP", facts->runtime_version);
    if (facts->kernel_version[0])
        umx_text_list(&text, ", ", umx_text("Linux %s", facts->kernel_version).text);
    return text;
}

static struct umx_text modes_of(const struct umx_shown *machine)
{
    if (!machine->has_xnack && machine->survey.machine.gpu.target[0])
        return umx_text("the GPU has none");
    struct umx_text text = {""};
    for (int mode = 0; mode < 2; mode++)
        if (umx_rows_count(WHERE(machine->rows, .xnack = umx_flag_of(mode))))
            umx_text_list(&text, " and ", umx_mode_names[mode]);
    return text;
}

static const struct {
    const char *label;
    struct umx_text (*text)(const struct umx_shown *);
} facts[] = {
    {"GPU", gpu_of},     {"Software", software_of}, {"XNACK modes", modes_of},
    {"Hosts", hosts_of}, {"Surveys", files_of},     {"Date", date_of},
};

static const struct headline {
    const char *label;
    struct umx_row like;
} headlines[] = {
    {"GPU reads device memory", {.name = "read", .kind = "device"}},
    {"GPU reads pinned memory in place", {.name = "read", .kind = "pinned"}},
    {"Copy from pinned memory", {.name = "copy-to-device", .kind = "pinned"}},
    {"Copy from pageable memory", {.name = "copy-to-device", .kind = "system", .xnack = UMX_NO}},
    {"Managed memory faults in",
     {.name = "gpu-first-touch", .kind = "managed", .pages_on = UMX_PLACE_DEVICE}},
};

static void add_headline(struct umx_table *table, const struct umx_draft *draft,
                         const struct headline *headline)
{
    const struct umx_row *rows[UMX_REPORT_COLUMNS];
    bool any = false;
    umx_rates_to_compare(draft->machines, draft->count, &headline->like, rows);
    for (size_t i = 0; i < draft->count; i++)
        any |= rows[i]->known;
    if (!any)
        return;
    umx_table_cell(table, headline->label);
    for (size_t i = 0; i < draft->count; i++)
        umx_table_cell(table, umx_rate_text(rows[i]).text);
}

void umx_draft_machines(struct umx_draft *draft)
{
    if (draft->count == 0)
        return;
    struct umx_table table = umx_table_new("", NULL, &(struct umx_column){0}, 1);
    table.prose = true;
    for (size_t i = 0; i < draft->count; i++)
        umx_table_column(&table, umx_column_of(&draft->machines[i], "", false));
    for (size_t fact = 0; fact < UMX_COUNT(facts); fact++) {
        umx_table_cell(&table, facts[fact].label);
        for (size_t i = 0; i < draft->count; i++)
            umx_table_cell(&table, facts[fact].text(&draft->machines[i]).text);
    }
    for (size_t i = 0; i < UMX_COUNT(headlines); i++)
        add_headline(&table, draft, &headlines[i]);
    umx_page_section(draft->page, "machines", "Machines");
    umx_page_table(draft->page, table);
    size_t surveys = umx_report_count(draft->report, "gpus");
    if (surveys > draft->count && surveys <= UMX_REPORT_COLUMNS)
        umx_page_note(draft->page,
                      "Machines of the same model are merged; --separate sets them side by side.");
}
