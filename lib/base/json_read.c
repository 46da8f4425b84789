/* Reading a document, and naming the cause when that fails. */
#include "base/error.h"
#include "base/json.h"
#include "base/json_packed.h"
#include "base/util.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static const size_t limit_bytes = (size_t)UMX_JSON_LIMIT_MIB << 20;
static const size_t limit_values = 16000000;

struct source {
    FILE *stream;
    size_t bytes;  /* Read so far; or the file's size, if that is past the limit. */
    size_t values; /* An upper bound on the values so far. Even a short value takes memory. */
    /* The message to give if the first bytes show that this is not JSON, or NULL. */
    const char *mistake;
    int error;
};

static const char *mistake_in(const char *start, size_t length)
{
    static const struct {
        char start[2];
        const char *mistake;
    } kinds[] = {
        {{'\xff', '\xfe'}, "the text is UTF-16; save it as UTF-8"},
        {{'\xfe', '\xff'}, "the text is UTF-16; save it as UTF-8"},
        {{'{', 0}, "the text is UTF-16; save it as UTF-8"},
        {{0, '{'}, "the text is UTF-16; save it as UTF-8"},
        {{'`', '`'}, "line 1: it is inside a Markdown fence; remove the ``` lines"},
        {{'\x1f', '\x8b'}, "it is compressed; pipe it in with zcat, and give - as its name"},
        {{'\x28', '\xb5'}, "it is compressed; pipe it in with zstdcat, and give - as its name"},
    };
    for (size_t i = 0; i < UMX_COUNT(kinds) && length >= sizeof kinds[i].start; i++)
        if (memcmp(start, kinds[i].start, sizeof kinds[i].start) == 0)
            return kinds[i].mistake;
    return NULL;
}

/* Jansson reports a failed allocation as a syntax error, or not at all. Only errno shows it. */
static void note_lack_of_memory(struct source *source)
{
    if (errno == ENOMEM)
        source->error = ENOMEM;
}

static size_t commas_in(const char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += text[i] == ',';
    return count;
}

static size_t read_chunk(void *buffer, size_t room, void *data)
{
    struct source *source = data;
    note_lack_of_memory(source);
    if (source->error || source->bytes > limit_bytes || source->values > limit_values)
        return 0;
    size_t length = fread(buffer, 1, room, source->stream);
    bool first = source->bytes == 0;
    source->bytes += length;
    source->values += commas_in(buffer, length);
    source->error = ferror(source->stream) ? errno : 0;
    if (!first)
        return length;
    source->mistake = mistake_in(buffer, length);
    size_t mark = length >= 3 && memcmp(buffer, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    memmove(buffer, (char *)buffer + mark, length - mark);
    return length - mark;
}

static umx_status cannot_read(const char *path, int error)
{
    return umx_fail(error == ENOMEM ? UMX_ERR_NO_MEMORY : UMX_ERR_IO, "%.400s: %s", path,
                    strerror(error));
}

static umx_status parse(const char *path, FILE *stream, bool packed, json_t **document)
{
    struct source source = {.stream = stream};
    struct stat file;
    if (fstat(fileno(stream), &file) == 0 && (size_t)file.st_size > limit_bytes)
        source.bytes = (size_t)file.st_size;
    json_error_t error = {0};
    errno = 0;
    *document = packed ? umx_json_load_packed(read_chunk, &source, &error)
                       : json_load_callback(read_chunk, &source, 0, &error);
    note_lack_of_memory(&source);
    if (source.error)
        return cannot_read(path, source.error);
    if (source.bytes > limit_bytes)
        return umx_fail(UMX_ERR_INVALID, "%.400s: larger than the limit of %d MiB", path,
                        UMX_JSON_LIMIT_MIB);
    if (source.values > limit_values)
        return umx_fail(UMX_ERR_INVALID, "%.400s: more than the limit of %zu million values", path,
                        limit_values / 1000000);
    if (source.bytes == 0)
        return umx_fail(UMX_ERR_INVALID, "%.400s: line 1, column 1: the file is empty", path);
    if (source.mistake)
        return umx_fail(UMX_ERR_INVALID, "%.400s: %s", path, source.mistake);
    if (!*document)
        return umx_fail(UMX_ERR_INVALID, "%.400s: line %d, column %d: not valid JSON: %s", path,
                        error.line, error.column,
                        json_error_code(&error) == json_error_null_character
                            ? "a text holds \\u0000"
                            : error.text);
    return UMX_OK;
}

static umx_status wrong_schema(const char *path, const char *name, const struct umx_schema *schemas)
{
    umx_set_error(0, "%.400s: key \"schema\": found %.60s, expected %s", path,
                  name[0] ? name : "no name", schemas->name);
    while ((++schemas)->name)
        umx_set_error(0, "%s or %s", umx_last_error(), schemas->name);
    return UMX_ERR_INVALID;
}

static umx_status check_schema(const char *path, const json_t *document,
                               const struct umx_schema *schemas)
{
    const char *name = umx_json_get_text(document, "schema");
    const struct umx_schema *schema = schemas;
    while (schema->name && strcmp(schema->name, name) != 0)
        schema++;
    if (!schema->name)
        return wrong_schema(path, name, schemas);
    double version = json_number_value(json_object_get(document, "version"));
    if (version < 1)
        return umx_fail(UMX_ERR_INVALID, "%.400s: key \"version\": expected a number from 1", path);
    if (version > schema->version)
        return umx_fail(UMX_ERR_INVALID,
                        "%.400s: key \"version\": %s version %g is newer than this umx, which "
                        "reads up to version %d; use a newer umx",
                        path, name, version, schema->version);
    return UMX_OK;
}

static umx_status read_file(const char *path, const struct umx_schema *schemas, bool packed,
                            json_t **document)
{
    *document = NULL;
    FILE *stream = umx_is_standard(path) ? stdin : fopen(path, "re");
    if (!stream)
        return cannot_read(path, errno);
    umx_status status = parse(path, stream, packed, document);
    if (stream != stdin)
        fclose(stream);
    if (!status)
        status = check_schema(path, *document, schemas);
    if (status) {
        json_decref(*document);
        *document = NULL;
    }
    return status;
}

umx_status umx_json_read(const char *path, const struct umx_schema *schemas, json_t **document)
{
    return read_file(path, schemas, false, document);
}

umx_status umx_json_read_packed(const char *path, const struct umx_schema *schemas,
                                json_t **document)
{
    return read_file(path, schemas, true, document);
}
