#include "tools/results/probes.h"

#include "tools/render/terminal.h"
#include "tools/results/conclusions.h"
#include "tools/results/tables.h"

#define KIND(name) UMX_KIND_BIT(UMX_KIND_##name)

const struct umx_probe umx_probes[] = {
    {"placement", KIND(SYSTEM) | KIND(PINNED) | KIND(DEVICE) | KIND(MANAGED),
     .add_tables = umx_placement_tables},
    {"migration", KIND(MANAGED), .by_node = true, .add_tables = umx_migration_tables},
    {"zero-copy", KIND(DEVICE), .by_node = true, .add_tables = umx_zero_copy_tables},
    {"latency", .device_only = true, .add_tables = umx_latency_tables},
    {"atomics", KIND(DEVICE) | KIND(MANAGED), .add_tables = umx_atomics_tables},
    {"coherence", KIND(PINNED) | KIND(PINNED_COARSE), .add_tables = umx_coherence_tables},
    {"allocation", KIND(DEVICE), .add_tables = umx_allocation_tables},
    {"peer", .add_tables = umx_peer_tables, .by_pair = true},
    {0},
};

const char *const *umx_probe_names(void)
{
    static const char *names[UMX_COUNT(umx_probes)];
    for (size_t i = 0; i < UMX_COUNT(names); i++)
        names[i] = umx_probes[i].name;
    return names;
}

void umx_survey_print(const struct umx_survey *survey, FILE *stream)
{
    struct umx_page page = {0};
    for (const struct umx_probe *probe = umx_probes; probe->name; probe++)
        if (probe->add_tables)
            probe->add_tables(&page, survey);
    if (json_array_size(json_object_get(survey->document, "conclusions")) > 0)
        umx_conclusions_add(survey,
                            umx_page_card(&page, (struct umx_card){.title = "Conclusions",
                                                                   .basis = survey->basis}));
    umx_paragraph(stream, "", umx_machine_versions(&survey->machine, &survey->machine.gpu).text);
    umx_page_print(&page, stream);
    umx_page_free(&page);
}
