#include "base/json_write.h"

#include "base/controls.h"
#include "base/json_packed.h"

#include <string.h>

struct writer {
    FILE *stream;
    const struct umx_json_series *series;
    bool one_line;
    int depth, digits;
};

static bool write_value(struct writer writer, const json_t *value);

static void write_escape(struct umx_character character, FILE *stream)
{
    static const char named[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *name = character.code < 0x80 ? strchr(named, (int)character.code) : NULL;
    if (name)
        fprintf(stream, "\\%c", letters[name - named]);
    else
        fprintf(stream, character.valid ? "\\u%04X" : "\\\\x%02x", character.code);
}

static void write_string(const char *text, FILE *stream)
{
    const char *plain = text;
    fputc('"', stream);
    while (*text) {
        struct umx_character next = umx_character_at(text);
        if (!next.safe || *text == '"' || *text == '\\') {
            fwrite(plain, 1, (size_t)(text - plain), stream);
            write_escape(next, stream);
            plain = text + next.length;
        }
        text += next.length;
    }
    fputs(plain, stream);
    fputc('"', stream);
}

static void start_item(struct writer writer, size_t index)
{
    if (writer.one_line)
        fputs(index ? ", " : "", writer.stream);
    else
        fprintf(writer.stream, "%s\n%*s", index ? "," : "", writer.depth, "");
}

static bool finish(struct writer writer, size_t count, char bracket)
{
    writer.depth--;
    if (count)
        start_item(writer, 0);
    fputc(bracket, writer.stream);
    return !ferror(writer.stream);
}

static bool write_and_release(struct writer writer, json_t *value)
{
    bool written = write_value(writer, value);
    json_decref(value);
    return written;
}

static bool write_array(struct writer writer, const json_t *array)
{
    const struct umx_json_series *series = writer.series;
    bool made = series && series->array == array;
    size_t count = made ? series->count : json_array_size(array);
    writer.depth++;
    fputc('[', writer.stream);
    for (size_t i = 0; i < count; i++) {
        start_item(writer, i);
        if (!write_and_release(writer, made ? series->make(series->context, i)
                                            : json_incref(json_array_get(array, i))))
            return false;
    }
    return finish(writer, count, ']');
}

static bool write_object(struct writer writer, const json_t *object)
{
    const char *key;
    const json_t *value;
    size_t count = 0;
    writer.depth++;
    fputc('{', writer.stream);
    json_object_foreach ((json_t *)object, key, value) {
        start_item(writer, count++);
        write_string(key, writer.stream);
        fputs(": ", writer.stream);
        if (!write_value(writer, value))
            return false;
    }
    return finish(writer, count, '}');
}

static bool write_value(struct writer writer, const json_t *value)
{
    if (json_is_object(value))
        return write_object(writer, value);
    if (json_is_array(value))
        return write_array(writer, value);
    if (umx_json_is_packed(value))
        return write_and_release(writer, umx_json_unpack(value));
    if (!json_is_string(value))
        return json_dumpf(value, writer.stream,
                          JSON_ENCODE_ANY | JSON_REAL_PRECISION((size_t)writer.digits)) == 0;
    write_string(json_string_value(value), writer.stream);
    return true;
}

bool umx_json_write(const json_t *document, const struct umx_json_series *series, FILE *stream)
{
    return write_value((struct writer){.stream = stream, .series = series, .digits = 6},
                       document) &&
           fputc('\n', stream) != EOF;
}

bool umx_json_write_line(const json_t *value, FILE *stream)
{
    return write_value((struct writer){.stream = stream, .one_line = true, .digits = 15}, value);
}
