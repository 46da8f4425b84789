/* What `umx info` prints. */
#include "tools/render/terminal.h"
#include "tools/results/cells.h"
#include "tools/results/facts.h"
#include "tools/results/machine.h"

static void print_gpus(const struct umx_machine_facts *machine, FILE *stream)
{
    static const struct umx_column columns[] = {
        {.title = "GPU"},
        {.title = "device"},
        {.title = "platform"},
        {.title = "target id"},
        {.title = "PCI"},
        {.title = "link"},
        {.title = "CUs", .right = true},
        {.title = "memory", .right = true},
        {.title = "NUMA", .right = true},
    };
    bool visible = umx_machine_count_devices(machine) > 0;
    struct umx_table table = UMX_TABLE_OF(
        visible ? "GPUs (device is the number in this process)" : "GPUs", NULL, columns);
    for (size_t i = 0; i < json_array_size(machine->gpus); i++) {
        struct umx_gpu_facts gpu = umx_gpu_facts(json_array_get(machine->gpus, i));
        umx_table_cell(&table, umx_tally_text(gpu.index).text);
        umx_table_cell(&table, umx_tally_text(gpu.device).text);
        umx_table_cell(&table, gpu.platform);
        umx_table_cell(&table, gpu.target);
        umx_table_cell(&table, gpu.pci);
        umx_table_cell(&table, gpu.host_link);
        umx_table_cell(&table, umx_tally_text(gpu.compute_units).text);
        umx_table_cell(&table, umx_text_bytes(gpu.memory_bytes).text);
        umx_table_cell(&table, umx_tally_text(gpu.numa_node).text);
    }
    umx_table_show(table, stream);
}

/* Short enough for a row of eight. */
static struct umx_text link_text(struct umx_link_facts link)
{
    if (link.hops > 1)
        return umx_text("%.0f hops", link.hops);
    return link.width > 0 ? umx_text("x%.0f", link.width) : umx_text("%s", link.type);
}

/* The list is in the order of the cells, and leaves out the pairs that have no link. */
static void print_matrix(const struct umx_machine_facts *machine, FILE *stream)
{
    size_t count = json_array_size(machine->gpus), next = 0;
    struct umx_table table = umx_table_new(
        "Links between GPUs (x4 is four xGMI links side by side; 2 hops is a route through another "
        "GPU)",
        NULL, &(struct umx_column){.title = "GPU"}, 1);
    for (size_t peer = 0; peer < count; peer++)
        umx_table_column(&table, (struct umx_column){umx_text("%zu", peer).text, .right = true});
    for (size_t gpu = 0; gpu < count; gpu++) {
        umx_table_cell(&table, umx_text("%zu", gpu).text);
        for (size_t peer = 0; peer < count; peer++) {
            struct umx_link_facts link = umx_link_facts(json_array_get(machine->links, next));
            bool listed = link.type[0] && link.gpu == (double)gpu && link.peer == (double)peer;
            umx_table_cell(&table, listed ? link_text(link).text : gpu == peer ? "" : "none");
            next += listed;
        }
    }
    umx_table_show(table, stream);
}

static void print_links(const struct umx_machine_facts *machine, FILE *stream)
{
    enum { MOST_ACROSS = 12 };
    if (!machine->links)
        return;
    if (json_array_size(machine->links) == 0)
        fputs("\nThe driver lists no link between these GPUs.\n", stream);
    else if (json_array_size(machine->gpus) > MOST_ACROSS)
        fputs("\nThese are too many GPUs for a table of their links; --json lists them.\n", stream);
    else
        print_matrix(machine, stream);
}

/* The emulated node has NUMA nodes that its host may lack. */
static void print_missing_cores(const struct umx_machine_facts *machine, FILE *stream)
{
    struct umx_text gpus = {""};
    for (size_t i = 0; i < json_array_size(machine->gpus); i++) {
        struct umx_gpu_facts gpu = umx_gpu_facts(json_array_get(machine->gpus, i));
        if (gpu.numa_node.known && !gpu.numactl[0])
            umx_text_list(&gpus, ", ", umx_text("%zu", i).text);
    }
    if (!gpus.text[0])
        return;
    fputc('\n', stream);
    umx_paragraph(stream, "",
                  umx_text("No numactl line for GPU %s: this machine has no cores on the nearest "
                           "NUMA node%s.",
                           gpus.text,
                           machine->emulated == UMX_YES ? ", which is only emulated" : "")
                      .text);
}

static void print_commands(const struct umx_machine_facts *machine, FILE *stream)
{
    bool cuda = umx_machine_is_cuda(machine), titled = false;
    for (size_t i = 0; i < json_array_size(machine->gpus); i++) {
        const char *numactl = umx_gpu_facts(json_array_get(machine->gpus, i)).numactl;
        if (!numactl[0])
            continue;
        if (!titled)
            fputs("\nNearest cores and memory (GPUs on one NUMA node split its cores in PCI "
                  "order)\n",
                  stream);
        titled = true;
        /* CUDA renumbers the visible GPUs, so these numbers would be wrong in the variable. */
        fprintf(stream, cuda ? "  GPU %zu: %s ./app\n" : "  ROCR_VISIBLE_DEVICES=%zu %s ./app\n", i,
                numactl);
    }
}

void umx_machine_print(const json_t *object, FILE *stream)
{
    struct umx_machine_facts machine = umx_machine_facts(object);
    struct umx_gpu_facts first = umx_gpu_facts(umx_machine_device(&machine, 0));
    if (machine.why_no_gpu[0])
        umx_paragraph(stream, "No GPU is usable: ", machine.why_no_gpu);
    else if (machine.backend[0])
        umx_paragraph(stream, "", umx_machine_versions(&machine, &first).text);
    else
        fprintf(stream, "A captured machine with %zu AMD GPUs\n", json_array_size(machine.gpus));
    if (json_array_size(machine.gpus) == 0) {
        fputs("`umx info --emulate` shows the emulated MI250X.\n", stream);
        return;
    }
    print_gpus(&machine, stream);
    print_links(&machine, stream);
    fputc('\n', stream);
    umx_paragraph(stream, umx_text("XNACK is %s (%s): ", machine.xnack, machine.xnack_basis).text,
                  machine.xnack_why);
    print_commands(&machine, stream);
    print_missing_cores(&machine, stream);
}
