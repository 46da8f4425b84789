/* Arrays that grow. */
#ifndef UMX_BASE_LIST_H
#define UMX_BASE_LIST_H

#include <umx.h>

/** Adds a zeroed item to the array that @p items points to, which starts as NULL.
 *  @param what  The items, in the plural, for the message.
 *  @retval UMX_ERR_OVERFLOW  It already holds @p limit. */
umx_status umx_array_grow(void *items, size_t *count, size_t item_bytes, size_t limit,
                          const char *what);

#define UMX_GROW(items, count, limit, what) \
    umx_array_grow(&(items), &(count), sizeof *(items), limit, what)

/** Make room for an item, at the end or at index @p at, and give a pointer to it. They are only for
 *  the `umx` command, in which an allocation never returns NULL. */
#define UMX_APPEND(items, count) UMX_INSERT(items, count, count)
#define UMX_INSERT(items, count, at) \
    ((__typeof__(items))umx_array_insert(&(items), &(count), sizeof(__typeof__(*(items))), at))
void *umx_array_insert(void *items, size_t *count, size_t item_bytes, size_t at);

/** A list that owns its strings. Start with all fields zero. */
struct umx_strings {
    char **items;
    size_t count;
};

/** Adds a copy of at most @p length bytes of @p text. */
umx_status umx_strings_add(struct umx_strings *strings, const char *text, size_t length);
void umx_strings_free(struct umx_strings *strings);

#endif
