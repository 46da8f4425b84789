/* A process can hold millions of blocks, so they are written one at a time, a line each. */
#include "core/alloc/dump.h"

#include "base/error.h"
#include "base/json.h"
#include "base/json_write.h"
#include "core/alloc/list.h"
#include "core/alloc/watch.h"
#include "core/observe/events.h"
#include "core/runtime/runtime.h"

#include <errno.h>
#include <string.h>

enum { SCHEMA_VERSION = 1 };

struct writer {
    FILE *stream;
    const struct umx_runtime *runtime;
    const char *separator;
    bool failed;
};

static json_t *behaviour_json(umx_place initial, umx_access gpu, umx_access cpu)
{
    return json_pack("{ss* ss* ss*}", "initial", initial ? umx_place_name(initial) : NULL,
                     "gpu_access", gpu ? umx_access_name(gpu) : NULL, "cpu_access",
                     cpu ? umx_access_name(cpu) : NULL);
}

/* Clear errno before building the item. If a key cannot be allocated, only errno shows it. */
static bool write_item(struct writer *writer, json_t *item)
{
    fputs(writer->separator, writer->stream);
    writer->separator = ",\n";
    writer->failed |= errno == ENOMEM || !umx_json_write_line(item, writer->stream);
    json_decref(item);
    return !writer->failed;
}

static json_t *pages_json(const umx_info *info)
{
    json_t *pages = json_object();
    umx_json_set_text(pages, "basis", umx_basis_name(info->pages_basis));
    umx_json_set_count(pages, "host", info->pages_host);
    umx_json_set_count(pages, "device", info->pages_device);
    umx_json_set_count(pages, "untouched", info->pages_untouched);
    if (info->holder >= 0)
        umx_json_set_count(pages, "holder", (uint64_t)info->holder);
    return pages;
}

static json_t *with_counts(json_t *item, uint64_t faults, uint64_t to_device, uint64_t to_host)
{
    if (umx_events_since(0) == UMX_EVENTS_UNAVAILABLE)
        return item;
    umx_json_set_count(item, "faults", faults);
    umx_json_set_count(item, "bytes_to_device", to_device);
    umx_json_set_count(item, "bytes_to_host", to_host);
    return item;
}

/* Lists the GPUs that hold some of a block, or have done something to it. */
static void add_portions(json_t *block, const umx_info *info, const struct umx_runtime *runtime)
{
    json_t *portions = json_array();
    for (int device = 0; device < runtime->machine.devices; device++) {
        umx_portion portion = UMX_PORTION_INIT;
        umx_watch_portion(info->base, runtime, device, &portion);
        if (!portion.pages && !portion.faults && !portion.bytes_in && !portion.bytes_out)
            continue;
        json_t *entry = json_object();
        umx_json_set_count(entry, "device", (uint64_t)device);
        umx_json_set_count(entry, "pages", portion.pages);
        json_array_append_new(
            portions, with_counts(entry, portion.faults, portion.bytes_in, portion.bytes_out));
    }
    json_object_set_new(block, "devices", portions);
    if (info->events != UMX_EVENTS_UNAVAILABLE)
        umx_json_set_count(block, "bytes_between_devices", info->bytes_between_devices);
}

static json_t *block_json(const umx_info *info)
{
    json_t *block = json_object();
    umx_json_set_text(block, "tag", info->tag);
    umx_json_set_text(block, "kind", umx_kind_name(info->kind));
    umx_json_set_count(block, "bytes", info->bytes);
    json_object_set_new(block, "base", json_sprintf("%p", info->base));
    json_object_set_new(block, "device_pointer", json_sprintf("%p", info->device_pointer));
    if (info->device >= 0)
        json_object_set_new(block, "device", json_integer(info->device));
    if (info->numa_node >= 0)
        json_object_set_new(block, "numa_node", json_integer(info->numa_node));
    json_object_set_new(block, "adopted", json_boolean(info->adopted));
    if (info->pool_bytes)
        umx_json_set_count(block, "pool_bytes", info->pool_bytes);
    umx_json_set_text(block, "xnack", umx_xnack_name(info->xnack));
    umx_json_set_text(block, "grain_requested", umx_grain_name(info->grain_requested));
    umx_json_set_text(block, "grain", umx_grain_name(info->grain));
    umx_json_set_text(block, "grain_basis", umx_basis_name(info->grain_basis));
    json_object_set_new(block, "traps", umx_json_traps(info->traps));
    json_object_set_new(block, "documented",
                        behaviour_json(info->initial, info->gpu_access, info->cpu_access));
    if (info->pages_basis != UMX_BASIS_UNKNOWN)
        json_object_set_new(block, "pages", pages_json(info));
    umx_json_set_text(block, "events", umx_events_name(info->events));
    return with_counts(block, info->faults, info->bytes_to_device, info->bytes_to_host);
}

/* A block smaller than a page has no place of its own, and there can be very many of them. */
static bool write_block(const umx_info *listed, void *context)
{
    struct writer *writer = context;
    umx_info info = *listed;
    if (info.bytes >= UMX_PAGE_BYTES || info.kind != UMX_KIND_SYSTEM) {
        umx_watch_pages(&info, writer->runtime);
        umx_watch_describe(info.base, writer->runtime, &info);
    }
    errno = 0;
    json_t *block = block_json(&info);
    if (writer->runtime && writer->runtime->machine.devices > 1)
        add_portions(block, &info, writer->runtime);
    return write_item(writer, block);
}

static bool write_total(const umx_total *total, void *writer)
{
    errno = 0;
    json_t *item = json_pack("{so ss sI sI}", "tag", umx_json_text(total->tag), "kind",
                             umx_kind_name(total->kind), "blocks", (json_int_t)total->blocks,
                             "bytes", (json_int_t)total->bytes);
    umx_json_set_text(item, "events", umx_events_name(total->events));
    return write_item(
        writer, with_counts(item, total->faults, total->bytes_to_device, total->bytes_to_host));
}

/* A device number means nothing outside the process, so each gets its PCI address. */
static void add_runtime(json_t *head, const struct umx_runtime *runtime)
{
    json_t *devices = json_array();
    for (int number = 0; number < runtime->machine.devices; number++) {
        const umx_device *device = &runtime->devices[number].device;
        json_t *entry = json_object();
        umx_json_set_count(entry, "device", (uint64_t)number);
        umx_json_set_text(entry, "pci", device->pci);
        if (device->numa_node != UMX_ANY_NODE)
            umx_json_set_count(entry, "numa_node", (uint64_t)device->numa_node);
        json_array_append_new(devices, entry);
    }
    umx_json_set_text(head, "backend", runtime->machine.backend);
    json_object_set_new(head, "devices", devices);
}

static void write_head(struct writer *writer)
{
    errno = 0;
    json_t *head = umx_json_document("umx-allocations", SCHEMA_VERSION);
    const struct umx_runtime *runtime = writer->runtime;
    if (runtime)
        add_runtime(head, runtime);
    umx_json_set_text(head, "basis", umx_basis_name(umx_runtime_basis()));
    fputc('{', writer->stream);
    writer->failed |= errno == ENOMEM || json_dumpf(head, writer->stream, JSON_EMBED) != 0;
    json_decref(head);
}

umx_status umx_dump_with(const struct umx_runtime *runtime, FILE *stream)
{
    struct writer writer = {stream, runtime, "\n", false};
    umx_events_verify();
    write_head(&writer);
    fputs(",\n\"allocations\": [", stream);
    umx_status status = umx_list_with(runtime, write_block, &writer);
    fputs("\n],\n\"totals\": [", stream);
    writer.separator = "\n";
    if (!status)
        status = umx_totals(write_total, &writer);
    fputs("\n]}\n", stream);
    if (!status && (fflush(stream) != 0 || ferror(stream)))
        status = umx_fail(UMX_ERR_IO, "cannot write the allocations: %s", strerror(errno));
    if (!status && writer.failed)
        status = umx_fail(UMX_ERR_NO_MEMORY, "no memory to write the allocations");
    return status;
}
