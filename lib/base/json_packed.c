/* Jansson has no way to see a value as soon as it is parsed. So this file steps through the outer
 * object and its arrays, and gives Jansson one item at a time.
 *
 * A packed value is a string that holds a zstd frame. A frame's first bytes are not UTF-8, so no
 * string from a file can be taken for one. */
#include "base/json_packed.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#define FRAME_START "\x28\xb5\x2f\xfd"

bool umx_json_is_packed(const json_t *value)
{
    return json_is_string(value) &&
           strncmp(json_string_value(value), FRAME_START, strlen(FRAME_START)) == 0;
}

json_t *umx_json_unpack(const json_t *packed)
{
    const char *frame = json_string_value(packed);
    size_t length = ZSTD_getFrameContentSize(frame, json_string_length(packed));
    char *text = malloc(length);
    bool whole = text && ZSTD_decompress(text, length, frame, json_string_length(packed)) == length;
    json_t *value = whole ? json_loadb(text, length, 0, NULL) : NULL;
    free(text);
    return value;
}

/* If memory runs out, the stack stays as it is. */
static void pack_stack(json_t *site)
{
    const json_t *stack = json_object_get(site, "stack");
    char *text = json_is_array(stack) ? json_dumps(stack, JSON_COMPACT) : NULL;
    if (!text)
        return;
    size_t room = ZSTD_compressBound(strlen(text));
    char *frame = malloc(room);
    size_t length = frame ? ZSTD_compress(frame, room, text, strlen(text), 1) : 0;
    if (length && !ZSTD_isError(length))
        json_object_set_new(site, "stack", json_stringn_nocheck(frame, length));
    free(frame);
    free(text);
}

struct reader {
    json_load_callback_t read;
    void *data;
    json_error_t *error;
    char chunk[4096];
    size_t next, length;
    int line, column; /* The position of the latest byte taken, as Jansson counts it. */
    int taken;        /* How many bytes of the current item have been taken. */
};

/* The next byte, or EOF. */
static int look(struct reader *reader)
{
    if (reader->next == reader->length) {
        reader->length = reader->read(reader->chunk, sizeof reader->chunk, reader->data);
        reader->next = 0;
    }
    return reader->length ? (unsigned char)reader->chunk[reader->next] : EOF;
}

static void take(struct reader *reader)
{
    char byte = reader->chunk[reader->next++];
    bool starts_character = (byte & 0xc0) != 0x80;
    reader->line += byte == '\n';
    reader->column = byte == '\n' ? 0 : reader->column + starts_character;
    reader->taken++;
}

static int look_past_blanks(struct reader *reader)
{
    int byte;
    while ((byte = look(reader)) > 0 && strchr(" \t\r\n", byte))
        take(reader);
    return byte;
}

static bool take_if(struct reader *reader, char wanted)
{
    if (look_past_blanks(reader) != wanted)
        return false;
    take(reader);
    return true;
}

/* Releases what has been built, and returns NULL. */
static json_t *fail(struct reader *reader, json_t *built, const char *expected)
{
    bool ended = look_past_blanks(reader) == EOF;
    reader->error->line = reader->line;
    reader->error->column = reader->column + !ended;
    snprintf(reader->error->text, sizeof reader->error->text, "%s expected%s", expected,
             ended ? " near end of file" : "");
    json_decref(built);
    return NULL;
}

/* Jansson looks one byte past a number, so a byte is taken only when it asks for the next. */
static size_t lend_byte(void *buffer, size_t room, void *context)
{
    struct reader *reader = context;
    (void)room;
    if (reader->taken < 0)
        reader->taken = 0;
    else if (look(reader) != EOF)
        take(reader);
    *(char *)buffer = (char)look(reader);
    return look(reader) != EOF;
}

static json_t *read_item(struct reader *reader)
{
    json_error_t *error = reader->error;
    int line = reader->line, column = reader->column;
    reader->taken = -1;
    json_t *item =
        json_load_callback(lend_byte, reader, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, error);
    if (item && reader->taken < error->position)
        take(reader);
    error->column += error->line == 1 ? column : 0;
    error->line += line - 1;
    return item;
}

/* Reads an array whose opening bracket has been taken. */
static json_t *read_array(struct reader *reader)
{
    json_t *array = json_array(), *value;
    const char *key;
    if (take_if(reader, ']'))
        return array;
    do {
        json_t *item = read_item(reader);
        json_object_foreach (item, key, value)
            pack_stack(value);
        if (json_array_append_new(array, item) != 0) {
            json_decref(array);
            return NULL;
        }
    } while (take_if(reader, ','));
    return take_if(reader, ']') ? array : fail(reader, array, "']'");
}

static bool read_member(struct reader *reader, json_t *object)
{
    json_t *key =
        look_past_blanks(reader) == '"' ? read_item(reader) : fail(reader, NULL, "string");
    if (key && !take_if(reader, ':'))
        key = fail(reader, key, "':'");
    if (!key)
        return false;
    json_t *value = take_if(reader, '[') ? read_array(reader) : read_item(reader);
    bool added = json_object_set_new(object, json_string_value(key), value) == 0;
    json_decref(key);
    return added;
}

/* Reads an object whose opening brace has been taken. */
static json_t *read_object(struct reader *reader)
{
    json_t *object = json_object();
    if (take_if(reader, '}'))
        return object;
    do {
        if (!read_member(reader, object)) {
            json_decref(object);
            return NULL;
        }
    } while (take_if(reader, ','));
    return take_if(reader, '}') ? object : fail(reader, object, "'}'");
}

json_t *umx_json_load_packed(json_load_callback_t read, void *data, json_error_t *error)
{
    struct reader reader = {.read = read, .data = data, .error = error, .line = 1};
    json_t *document = take_if(&reader, '{') ? read_object(&reader) : read_item(&reader);
    if (document && look_past_blanks(&reader) != EOF)
        return fail(&reader, document, "end of file");
    return document;
}
