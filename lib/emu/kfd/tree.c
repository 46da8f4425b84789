#include "emu/kfd/tree.h"

#include "emu/device/device.h"
#include "emu/device/kfd.h"
#include "emu/device/settings.h"
#include "emu/kfd/topology.h"
#include "emu/memory/lock.h"
#include "emu/memory/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* A row of the table below stands for several files. Each of these functions says what file number
 * @p i of a row describes, or returns false if there is no such file. */

static bool just_one(size_t i, struct tree_subject *subject)
{
    *subject = (struct tree_subject){0};
    return i == 0;
}

static bool each_gpu(size_t i, struct tree_subject *subject)
{
    if (i >= machine()->gpu_count)
        return false;
    const struct gpu *gpu = &machine()->gpus[i];
    *subject = (struct tree_subject){.numbers = {gpu->node}, .gpu = gpu};
    return true;
}

static bool each_node(size_t i, struct tree_subject *subject)
{
    if (i >= topology_nodes())
        return false;
    *subject = (struct tree_subject){.numbers = {(unsigned)i}, .gpu = topology_gpu((unsigned)i)};
    return true;
}

static bool each_part(enum topology_part part, size_t i, struct tree_subject *subject)
{
    for (unsigned node = 0; each_node(node, subject); node++) {
        unsigned count = topology_count(node, part);
        subject->numbers[1] = (unsigned)i;
        if (i < count)
            return true;
        i -= count;
    }
    return false;
}

static bool each_cache(size_t i, struct tree_subject *subject)
{
    return each_part(TOPOLOGY_CACHES, i, subject);
}

static bool each_direct_link(size_t i, struct tree_subject *subject)
{
    return each_part(TOPOLOGY_DIRECT_LINKS, i, subject);
}

static bool each_indirect_link(size_t i, struct tree_subject *subject)
{
    return each_part(TOPOLOGY_INDIRECT_LINKS, i, subject);
}

static bool each_open_gpu(size_t i, struct tree_subject *subject)
{
    if (!device_is_open() || !each_gpu(i, subject))
        return false;
    subject->numbers[0] = (unsigned)getpid();
    subject->numbers[1] = subject->gpu->id;
    return true;
}

static bool each_paging_gpu(size_t i, struct tree_subject *subject)
{
    return settings()->hmm && each_open_gpu(i, subject);
}

static void print_gpu_id(int out, const struct tree_subject *node)
{
    dprintf(out, "%" PRIu32 "\n", node->gpu ? node->gpu->id : KFD_HOST);
}

static void print_name(int out, const struct tree_subject *node)
{
    dprintf(out, "%s\n", node->gpu ? node->gpu->platform->chip.name : "");
}

static struct gpu_use use_of(const struct tree_subject *subject)
{
    memory_lock();
    struct gpu_use use = subject->gpu->use;
    memory_unlock();
    return use;
}

static void print_faults(int out, const struct tree_subject *subject)
{
    dprintf(out, "%" PRIu64 "\n", use_of(subject).totals.faults);
}

static void print_pages_in(int out, const struct tree_subject *subject)
{
    dprintf(out, "%" PRIu64 "\n", use_of(subject).totals.to_device / KFD_PAGE_BYTES);
}

/** A CPU touch changes this counter, and no other. */
static void print_pages_out(int out, const struct tree_subject *subject)
{
    memory_refresh_from_now_on();
    dprintf(out, "%" PRIu64 "\n", use_of(subject).totals.to_host / KFD_PAGE_BYTES);
}

static void print_buffer_bytes(int out, const struct tree_subject *subject)
{
    dprintf(out, "%" PRIu64 "\n", use_of(subject).buffer_bytes);
}

static const struct row {
    const char *pattern; /**< A format for the subject's numbers. */
    bool (*subject)(size_t i, struct tree_subject *subject);
    void (*print)(int out, const struct tree_subject *subject);
    const char *text; /**< Instead, for a file that is always the same. */
} rows[] = {
    {"kfd/topology/generation_id", just_one, NULL, "1\n"},
    {"kfd/topology/system_properties", just_one, NULL,
     "platform_oem 0\nplatform_id 0\nplatform_rev 0\n"},
    {"kfd/topology/nodes/%u/gpu_id", each_node, print_gpu_id, NULL},
    {"kfd/topology/nodes/%u/name", each_node, print_name, NULL},
    {"kfd/topology/nodes/%u/properties", each_node, topology_print_node, NULL},
    {"kfd/topology/nodes/%u/mem_banks/0/properties", each_node, topology_print_memory, NULL},
    {"kfd/topology/nodes/%u/caches/%u/properties", each_cache, topology_print_cache, NULL},
    {"kfd/topology/nodes/%u/io_links/%u/properties", each_direct_link, topology_print_direct_link,
     NULL},
    {"kfd/topology/nodes/%u/p2p_links/%u/properties", each_indirect_link,
     topology_print_indirect_link, NULL},
    {"kfd/proc/%u/counters_%u/faults", each_paging_gpu, print_faults, NULL},
    {"kfd/proc/%u/counters_%u/page_in", each_paging_gpu, print_pages_in, NULL},
    {"kfd/proc/%u/counters_%u/page_out", each_paging_gpu, print_pages_out, NULL},
    {"kfd/proc/%u/vram_%u", each_open_gpu, print_buffer_bytes, NULL},
    {"initstate", just_one, NULL, "live\n"},
};

bool tree_next(struct tree_file *file)
{
    for (; file->row < sizeof rows / sizeof *rows; file->row++, file->next_subject = 0) {
        const struct row *row = &rows[file->row];
        if (row->subject(file->next_subject++, &file->subject)) {
            const unsigned *numbers = file->subject.numbers;
            snprintf(file->path, sizeof file->path, row->pattern, numbers[0], numbers[1]);
            return true;
        }
    }
    return false;
}

void tree_print(const struct tree_file *file, int out)
{
    const struct row *row = &rows[file->row];
    if (row->print)
        row->print(out, &file->subject);
    else
        dprintf(out, "%s", row->text);
}
