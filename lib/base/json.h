/* What every JSON document of umx shares. */
#ifndef UMX_BASE_JSON_H
#define UMX_BASE_JSON_H

#include <umx.h>

#include <jansson.h>

/** Makes a JSON string from any bytes. If they are not UTF-8, each byte above 127 is written as
 *  \xNN. */
json_t *umx_json_text(const char *text);

void umx_json_set_text(json_t *object, const char *key, const char *text);
void umx_json_set_count(json_t *object, const char *key, uint64_t count);

/** The string at @p key, or "" if there is none. */
const char *umx_json_get_text(const json_t *object, const char *key);

/** Whether the string at @p key is @p text. */
bool umx_json_says(const json_t *object, const char *key, const char *text);

/** The number at @p key, or 0. A NULL object has no keys. */
double umx_json_get_number(const json_t *object, const char *key);

/** The names of a set of umx_trap bits. */
json_t *umx_json_traps(unsigned traps);

/** A new document that holds its `schema` name, that schema's `version` and `umx_version`. */
json_t *umx_json_document(const char *schema, int version);

/** A schema that a reader understands, and the newest version of it. */
struct umx_schema {
    const char *name;
    int version;
};

enum { UMX_JSON_LIMIT_MIB = 256 };

/** Reads a JSON document from a file or a pipe, or from standard input for "-". The text must be
 *  UTF-8, with or without a byte order mark, and at most UMX_JSON_LIMIT_MIB long. Only `schema` and
 *  `version` are checked, so any other value may be absent or have the wrong type.
 *  @param schemas   The accepted schemas. The list ends with an entry whose name is NULL.
 *  @param document  Receives the document, which the caller releases, or NULL on failure.
 *  @retval UMX_ERR_IO, UMX_ERR_INVALID  umx_last_error() names the file, and the line and column or
 *  the key. The message can quote the file, so escape it before you print it.
 *  @retval UMX_ERR_NO_MEMORY  Memory ran out. The file itself may be fine. */
umx_status umx_json_read(const char *path, const struct umx_schema *schemas, json_t **document);

/** Reads like umx_json_read(), but packs the call stacks of a trace to save memory
 *  (base/json_packed.h). */
umx_status umx_json_read_packed(const char *path, const struct umx_schema *schemas,
                                json_t **document);

#endif
