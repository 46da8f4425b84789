/* The driver is asked with no lock held, and the answer is stored if the block is still there. */
#include "core/alloc/watch.h"

#include "core/alloc/holders.h"
#include "core/alloc/registry.h"
#include "core/runtime/runtime.h"

#include <sys/param.h>

static void credit_block(uintptr_t base, struct umx_record *record, void *context)
{
    struct umx_event part = *(const struct umx_event *)context;
    struct umx_detail *detail = umx_record_detail(record);
    part.start = MAX(part.start, base);
    part.end = MIN(part.end, base + record->bytes);
    if (detail)
        umx_travels_add(&detail->travels, &part);
}

void umx_watch_credit(const struct umx_event *event, void *unused)
{
    (void)unused;
    umx_registry_each(event->start, event->end, credit_block, (void *)event);
}

struct description {
    const struct umx_runtime *runtime;
    umx_info *info;
};

static void describe(uintptr_t base, struct umx_record *record, void *context)
{
    const struct description *wanted = context;
    umx_record_describe(record, base, wanted->runtime, wanted->info);
}

umx_status umx_watch_describe(const void *address, const struct umx_runtime *runtime,
                              umx_info *info)
{
    return umx_registry_with((uintptr_t)address, describe, &(struct description){runtime, info});
}

struct wanted_portion {
    const struct umx_runtime *runtime;
    int device;
    umx_portion *portion;
};

static void describe_portion(uintptr_t base, struct umx_record *record, void *context)
{
    const struct wanted_portion *wanted = context;
    umx_record_portion(record, base, wanted->runtime, wanted->device, wanted->portion);
}

umx_status umx_watch_portion(const void *address, const struct umx_runtime *runtime, int device,
                             umx_portion *portion)
{
    return umx_registry_with((uintptr_t)address, describe_portion,
                             &(struct wanted_portion){runtime, device, portion});
}

struct answer {
    const umx_info *block;
    const struct umx_residency *pages; /* Or NULL. */
    umx_grain grain;                   /* Or unknown. */
};

static void store(uintptr_t base, struct umx_record *record, void *context)
{
    const struct answer *answer = context;
    if (base != (uintptr_t)answer->block->base || record->bytes != answer->block->bytes)
        return;
    struct umx_detail *detail = umx_record_detail(record);
    if (detail && answer->pages) {
        detail->pages = *answer->pages;
        if (answer->pages->numa_node != UMX_ANY_NODE)
            detail->numa_node = answer->pages->numa_node;
    }
    if (detail && answer->grain != UMX_GRAIN_UNKNOWN) {
        detail->grain = answer->grain;
        detail->grain_reported = true;
    }
}

/* All pages of a buffer from one of the runtime's memory pools are in the same place. If the buffer
 * is ordinary memory, the CPU's page tables show that place. If the driver has mapped it, it is in
 * the pool from which the runtime took it. */
static struct umx_residency pages_of_buffer(const umx_info *block)
{
    struct umx_residency first = umx_residency_of((uintptr_t)block->base, 1, true);
    if (!first.known && umx_kinds[block->kind].family != UMX_FAMILY_DEVICE)
        return first;
    bool in_pool = first.host + first.device == 0;
    bool on_device = in_pool ? umx_kinds[block->kind].family == UMX_FAMILY_DEVICE : first.device;
    size_t all = umx_pages_spanned((uintptr_t)block->base, block->bytes);
    return (struct umx_residency){true, first.numa_node, on_device ? 0 : all, on_device ? all : 0,
                                  0};
}

/* Nothing migrates to an APU, so there a page that is not in host memory is in swap. */
static bool some_gpu_takes_pages(void)
{
    const struct umx_topology *topology = umx_topology();
    for (const struct umx_gpu *gpu = topology->gpus; gpu < topology->gpus + topology->count; gpu++)
        if (umx_platform_find(gpu->processor, gpu->coherent_link)->model != UMX_MODEL_SHARED)
            return true;
    return false;
}

static struct umx_residency pages_of(const umx_info *block, const struct umx_runtime *runtime)
{
    if (!umx_kind_can_move(block->kind))
        return pages_of_buffer(block);
    if (block->kind == UMX_KIND_MANAGED && runtime && runtime->backend->hides_managed_pages)
        return (struct umx_residency){.numa_node = UMX_ANY_NODE};
    return umx_residency_of((uintptr_t)block->base, block->bytes, some_gpu_takes_pages());
}

void umx_watch_pages(const umx_info *block, const struct umx_runtime *runtime)
{
    struct umx_residency pages = pages_of(block, runtime);
    umx_registry_with((uintptr_t)block->base, store,
                      &(struct answer){.block = block, .pages = &pages});
    if (umx_kind_can_move(block->kind))
        umx_holders_update(block, pages.device);
}

void umx_watch_grain(const umx_info *block, const struct umx_runtime *runtime)
{
    umx_grain grain = runtime->backend->grain(block->base, block->bytes);
    umx_registry_with((uintptr_t)block->base, store,
                      &(struct answer){.block = block, .grain = grain});
}
