/* Traces in little memory. As JSON values, a call site's stack takes about 1 KiB for each frame,
 * and readers only pass it on. So each `stack` is packed as it is read, and unpacked as it is
 * written.
 */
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
