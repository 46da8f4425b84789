/* The walk is over a copy of the addresses, so that no lock is held while the caller runs. */
#include "alloc/list.h"

#include "alloc/process.h"
#include "alloc/registry.h"
#include "alloc/watch.h"
#include "base/error.h"

#include <search.h>
#include <stdlib.h>

struct addresses {
    uintptr_t *items;
    size_t count, capacity;
    bool failed;
};

static void append(uintptr_t base, struct umx_record *record, void *context)
{
    (void)record;
    struct addresses *list = context;
    if (list->count == list->capacity) {
        uintptr_t *items = reallocarray(list->items, 2 * list->capacity + 64, sizeof *items);
        list->failed |= !items;
        if (!items)
            return;
        list->items = items;
        list->capacity = 2 * list->capacity + 64;
    }
    list->items[list->count++] = base;
}

static int by_address(const void *left, const void *right)
{
    uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

umx_status umx_list_with(const struct umx_runtime *runtime,
                         bool (*visit)(const umx_info *info, void *context), void *context)
{
    struct addresses list = {0};
    umx_registry_each(0, UINTPTR_MAX, append, &list);
    if (list.count > 0)
        qsort(list.items, list.count, sizeof *list.items, by_address);
    bool wanted = !list.failed;
    for (size_t i = 0; i < list.count && wanted; i++) {
        umx_info info = UMX_INFO_INIT;
        void *base = (void *)list.items[i];
        if (umx_watch_describe(base, runtime, &info) == UMX_OK && info.base == base)
            wanted = visit(&info, context);
    }
    free(list.items);
    return list.failed ? umx_fail(UMX_ERR_NO_MEMORY, "out of host memory for the list") : UMX_OK;
}

umx_status umx_list(bool (*visit)(const umx_info *info, void *context), void *context)
{
    if (!visit)
        return umx_fail(UMX_ERR_INVALID, "umx_list needs a function to call");
    return umx_list_with(umx_process_runtime(), visit, context);
}

struct totals {
    void *tree; /* Of umx_total, each followed by its tag. */
    bool failed;
    bool (*visit)(const umx_total *total, void *context); /* NULL once it has had enough. */
    void *context;
};

static int by_tag_and_kind(const void *left, const void *right)
{
    const umx_total *a = left, *b = right;
    int order = strcmp(a->tag, b->tag);
    return order ? order : (int)a->kind - (int)b->kind;
}

static umx_total *total_for(const umx_info *info, void **tree)
{
    umx_total key = {.tag = info->tag, .kind = info->kind};
    umx_total **found = tfind(&key, tree, by_tag_and_kind);
    if (found)
        return *found;
    size_t tag_bytes = strlen(info->tag) + 1;
    umx_total *total = malloc(sizeof *total + tag_bytes);
    if (!total)
        return NULL;
    *total = key;
    total->tag = memcpy(total + 1, info->tag, tag_bytes);
    if (tsearch(total, tree, by_tag_and_kind))
        return total;
    free(total);
    return NULL;
}

static bool add_to_total(const umx_info *info, void *context)
{
    struct totals *totals = context;
    umx_total *total = total_for(info, &totals->tree);
    totals->failed = !total;
    if (!total)
        return false;
    if (total->events != UMX_EVENTS_DROPPED)
        total->events = info->events;
    total->blocks++;
    total->bytes += info->bytes;
    total->faults += info->faults;
    total->bytes_to_device += info->bytes_to_device;
    total->bytes_to_host += info->bytes_to_host;
    return true;
}

static void visit_in_order(const void *node, VISIT when, void *context)
{
    struct totals *totals = context;
    if ((when == postorder || when == leaf) && totals->visit &&
        !totals->visit(*(umx_total *const *)node, totals->context))
        totals->visit = NULL;
}

umx_status umx_totals(bool (*visit)(const umx_total *total, void *context), void *context)
{
    if (!visit)
        return umx_fail(UMX_ERR_INVALID, "umx_totals needs a function to call");
    struct totals totals = {.visit = visit, .context = context};
    umx_status status = umx_list_with(NULL, add_to_total, &totals);
    if (totals.failed)
        status = umx_fail(UMX_ERR_NO_MEMORY, "out of host memory for the totals");
    if (!status)
        twalk_r(totals.tree, visit_in_order, &totals);
    tdestroy(totals.tree, free);
    return status;
}
