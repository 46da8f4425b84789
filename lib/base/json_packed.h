/* Keeps large traces in little memory. As JSON values, a call stack takes about 1 KiB for each
 * frame, and the tools only copy stacks to their output. So each `stack` is compressed ("packed")
 * when it is read, and unpacked when it is written. */
#ifndef UMX_BASE_JSON_PACKED_H
#define UMX_BASE_JSON_PACKED_H

#include <jansson.h>
#include <stdbool.h>

/** As json_load_callback(), but with the stacks in the document's arrays packed. */
json_t *umx_json_load_packed(json_load_callback_t read, void *data, json_error_t *error);

bool umx_json_is_packed(const json_t *value);

/** The new array that a packed value stands for, or NULL if memory ran out. */
json_t *umx_json_unpack(const json_t *packed);

#endif
