/* The live blocks, summed by tag and kind. */
#include "base/error.h"
#include "core/alloc/list.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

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
