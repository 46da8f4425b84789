#include "base/list.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_STRINGS = 1 << 18 };

umx_status umx_array_grow(void *items, size_t *count, size_t item_bytes, size_t limit,
                          const char *what)
{
    char *array;
    memcpy(&array, items, sizeof array);
    if (*count >= limit)
        return umx_fail(UMX_ERR_OVERFLOW, "more %s than the limit of %zu", what, limit);
    /* The capacity doubles, so the array is full at each power of two. */
    if ((*count & (*count - 1)) == 0) {
        array = reallocarray(array, *count ? 2 * *count : 1, item_bytes);
        if (!array)
            return umx_fail(UMX_ERR_NO_MEMORY, "no memory for more %s", what);
        memcpy(items, &array, sizeof array);
    }
    memset(array + (*count)++ * item_bytes, 0, item_bytes);
    return UMX_OK;
}

void *umx_array_insert(void *items, size_t *count, size_t item_bytes, size_t at)
{
    char *array;
    if (umx_array_grow(items, count, item_bytes, SIZE_MAX, "items"))
        return NULL;
    memcpy(&array, items, sizeof array);
    memmove(array + (at + 1) * item_bytes, array + at * item_bytes, (*count - 1 - at) * item_bytes);
    return array + at * item_bytes;
}

umx_status umx_strings_add(struct umx_strings *strings, const char *text, size_t length)
{
    char *copy = strndup(text, length);
    if (!copy)
        return umx_fail(UMX_ERR_NO_MEMORY, "no memory for a name");
    umx_status status = UMX_GROW(strings->items, strings->count, MAX_STRINGS, "names");
    if (status)
        free(copy);
    else
        strings->items[strings->count - 1] = copy;
    return status;
}

void umx_strings_free(struct umx_strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
    *strings = (struct umx_strings){0};
}
