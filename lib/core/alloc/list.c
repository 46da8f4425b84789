/* The walk is over a copy of the addresses, so that no lock is held while the caller runs. */
#include "core/alloc/list.h"

#include "base/error.h"
#include "core/alloc/registry.h"
#include "core/alloc/watch.h"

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
