/* The listing of `umx inspect`, as the JSON document of docs/reference/inspect.md and as a screen.
 */
#ifndef UMX_DOCTOR_INSPECT_H
#define UMX_DOCTOR_INSPECT_H

#include <umx.h>

#include <jansson.h>

struct umx_inspect_options {
    bool libraries;     /**< Also read the shared libraries that the files need. */
    bool atomics;       /**< Disassemble. */
    const char *device; /**< Disassemble only the code for this processor, or NULL for all. */
};

/** Reads files and folders into a new document. It fails if a named file cannot be read; trouble
 *  with any other is listed in `errors`. */
umx_status umx_inspect(char *const *paths, size_t count, const struct umx_inspect_options *options,
                       json_t **listing);

/** @param all  A line for each code object and each function, and not a summary. */
void umx_inspect_print(const json_t *listing, bool all, FILE *stream);

#endif
