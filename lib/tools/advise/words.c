#include "tools/advise/words.h"

#include "base/json.h"
#include "base/util.h"
#include "tools/render/terminal.h"

#include <math.h>
#include <stdlib.h>

struct umx_text umx_words_time_of(const json_t *object)
{
    return umx_text_seconds(umx_json_get_number(object, "seconds"));
}

struct umx_text umx_words_size(double bytes, bool is_typed)
{
    if (!is_typed || fmod(bytes, 1e4) != 0 || fmod(bytes, UMX_MIB) == 0)
        return umx_text_bytes(bytes);
    return bytes < 1e6   ? umx_text("%g kB", bytes / 1e3)
           : bytes < 1e9 ? umx_text("%g MB", bytes / 1e6)
                         : umx_text("%g GB", bytes / 1e9);
}

struct umx_text umx_words_counted(double count, const char *one, const char *many)
{
    return umx_text("%.12g %s", count, count == 1 ? one : many);
}

struct umx_text umx_words_joined(const json_t *strings, const char *separator)
{
    struct umx_text words = {""};
    size_t i;
    const json_t *item;
    json_array_foreach (strings, i, item)
        umx_text_list(&words, separator, json_string_value(item));
    return words;
}

void umx_paragraph_joined(FILE *stream, const char *lead, const json_t *strings,
                          const char *separator)
{
    char *text;
    size_t length, i;
    const json_t *item;
    FILE *memory = open_memstream(&text, &length);
    if (!memory)
        return;
    json_array_foreach (strings, i, item)
        fprintf(memory, "%s%s", i ? separator : "", json_string_value(item));
    fclose(memory);
    if (length > 0)
        umx_paragraph(stream, lead, text);
    free(text);
}
