/* What every JSON document of umx shares. */
#ifndef UMX_BASE_JSON_H
#define UMX_BASE_JSON_H

#include <umx.h>

#include <jansson.h>

/** A JSON string of any bytes. If they are not UTF-8, each byte above 127 is spelt \xNN. */
json_t *umx_json_text(const char *text);

void umx_json_set_text(json_t *object, const char *key, const char *text);
void umx_json_set_count(json_t *object, const char *key, uint64_t count);

/** The string at @p key, or "" if there is none. */
const char *umx_json_get_text(const json_t *object, const char *key);

/** The names of a set of umx_trap bits. */
json_t *umx_json_traps(unsigned traps);

/** An object with `initial`, `gpu_access` and `cpu_access`, less those that are unknown. */
json_t *umx_json_behaviour(umx_place initial, umx_access gpu, umx_access cpu);

/** A new document that holds its `schema` name, that schema's `version` and `umx_version`. */
json_t *umx_json_document(const char *schema, int version);

#endif
