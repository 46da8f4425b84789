/* The driver is asked with no lock held, and the answer is stored if the block is still there. */
#include "core/alloc/watch.h"

#include "core/alloc/registry.h"
#include "core/runtime/runtime.h"

static void credit_block(uintptr_t base, struct umx_record *record, void *context)
{
    const struct umx_event *event = context;
    struct umx_detail *detail = umx_record_detail(record);
    uintptr_t start = event->start > base ? event->start : base;
    uintptr_t end = event->end < base + record->bytes ? event->end : base + record->bytes;
    if (detail)
        detail->events[event->type] += event->type == UMX_EVENT_FAULT ? 1 : end - start;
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

/* A pool's buffer has one place for all its pages. The CPU's page tables describe it only if it is
 * ordinary memory; a mapping of the driver's is in the pool that the runtime took it from. */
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

static struct umx_residency pages_of(const umx_info *block, const struct umx_runtime *runtime)
{
    if (!umx_kind_can_move(block->kind))
        return pages_of_buffer(block);
    if (block->kind == UMX_KIND_MANAGED && runtime && runtime->backend->hides_managed_pages)
        return (struct umx_residency){.numa_node = UMX_ANY_NODE};
    return umx_residency_of((uintptr_t)block->base, block->bytes, umx_topology()->count > 0);
}

void umx_watch_pages(const umx_info *block, const struct umx_runtime *runtime)
{
    struct umx_residency pages = pages_of(block, runtime);
    umx_registry_with((uintptr_t)block->base, store,
                      &(struct answer){.block = block, .pages = &pages});
}

void umx_watch_grain(const umx_info *block, const struct umx_runtime *runtime)
{
    umx_grain grain = runtime->backend->grain(block->base, block->bytes);
    umx_registry_with((uintptr_t)block->base, store,
                      &(struct answer){.block = block, .grain = grain});
}
