/* Writing JSON that is safe on a terminal: what base/controls.h calls unsafe is written as \uNNNN,
 * which a reader turns back into the same text. */
#ifndef UMX_BASE_JSON_WRITE_H
#define UMX_BASE_JSON_WRITE_H

#include <jansson.h>
#include <stdbool.h>

/** An array that is too large to keep in memory. Its items are made one at a time, as they are
 *  written. */
struct umx_json_series {
    const json_t *array; /**< The empty array that keeps its place in the document. */
    size_t count;
    json_t *(*make)(void *context, size_t index); /**< Returns a new value. */
    void *context;
};

/** Writes a document with one value on each line, and a newline after it. Real numbers have 6
 *  digits.
 *  @param series  An array of the document to make while writing, or NULL.
 *  @return false if the stream failed or memory ran out. */
bool umx_json_write(const json_t *document, const struct umx_json_series *series, FILE *stream);

/** Writes a value on one line, with no line end. Reals have 15 digits. */
bool umx_json_write_line(const json_t *value, FILE *stream);

#endif
