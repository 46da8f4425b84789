/* The listing of `umx inspect`, as the JSON document of docs/reference/inspect.md and as a screen.
 */
#ifndef UMX_DOCTOR_INSPECT_H
#define UMX_DOCTOR_INSPECT_H

#include <umx.h>

#include <jansson.h>

struct umx_inspect_options {
    bool libraries;     /**< Also read the shared libraries that the files need. */
    bool atomics;       /**< Disassemble the code, and list the functions that have atomics. */
    const char *device; /**< Disassemble only the code for this processor, or NULL for all. */
};

/** Reads files and folders, and sets @p listing to a new JSON document. It fails if one of @p paths
 *  cannot be read. A library or a file in a folder that cannot be read is only listed in
 *  `errors`. */
umx_status umx_inspect(char *const *paths, size_t count, const struct umx_inspect_options *options,
                       json_t **listing);

/** Prints a listing for a person to read.
 *  @param all  Print a line for each code object and each function, in place of a summary. */
void umx_inspect_print(const json_t *listing, bool all, FILE *stream);

#endif
