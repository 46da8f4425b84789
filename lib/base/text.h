/* The one string type of the tools: sentences, figures, and names from files and logs. */
#ifndef UMX_BASE_TEXT_H
#define UMX_BASE_TEXT_H

#include "base/controls.h"

#include <stdarg.h>
#include <stddef.h>

/** A string that is passed and returned by value. It has room for a path and a sentence. A text
 *  that does not fit ends in UMX_CUT_MARK, and nothing more can be added to it. So do not use it
 *  for a list of unlimited length. */
struct umx_text {
    char text[6144];
};

struct umx_text umx_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
struct umx_text umx_text_of(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0)));
void umx_text_add(struct umx_text *text, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** Adds an item to a list, after @p separator unless it is the first. */
void umx_text_list(struct umx_text *text, const char *separator, const char *item);

/** Returns a text that is safe to print on a terminal. Control characters, characters that reorder
 *  text, and bytes that are not UTF-8 are written as \xNN. */
struct umx_text umx_text_escape(const char *name);

/** Escapes like umx_text_escape(), and shortens the result to @p columns with "..." at the end.
 *  @p columns must be at least 3. */
struct umx_text umx_text_shortened(const char *text, int columns);

/** Quotes a path as one word of a shell command. The result is safe to print, and never starts with
 *  a dash, so it cannot be mistaken for an option. */
struct umx_text umx_text_quote(const char *path);

/** Formats a count with its noun, such as "1 bundle" or "2 bundles". */
struct umx_text umx_text_count(size_t count, const char *noun);

/** Formats a size, such as "16 MiB". */
struct umx_text umx_text_bytes(double bytes);

/** Three significant digits with no exponent, such as "0.0412" and "1340"; "" for 0. */
struct umx_text umx_text_number(double number);

/** Like umx_text_number(), but with k, M, G or T for thousands, such as "3.19 G". */
struct umx_text umx_text_scaled(double number);

/** Formats a time, such as "41.2 us". 0 gives "". */
struct umx_text umx_text_seconds(double seconds);

/** The folder of a path, with no slash at its end; "." if it has none. */
struct umx_text umx_text_folder(const char *path);

/** What follows the first @p marker in @p text, or NULL. */
const char *umx_after(const char *text, const char *marker);

#endif
