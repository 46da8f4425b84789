#include "tools/report/markup.h"

#include <string.h>

static void write_text(const char *text, FILE *stream)
{
    for (; *text; text++) {
        if (strchr("&<>\"'", *text))
            fprintf(stream, "&#%d;", *text);
        else
            fputc(*text, stream);
    }
}

void umx_html_fill(FILE *stream, const json_t *object, const char *markup)
{
    while (*markup) {
        markup += fwrite(markup, 1, strcspn(markup, "{"), stream);
        if (*markup != '{')
            return;
        size_t length = strcspn(++markup, "}");
        const char *text = json_string_value(json_object_getn(object, markup, length));
        write_text(text ? text : "", stream);
        markup += length + 1;
    }
}
