#include "tools/render/table.h"

#include "base/controls.h"
#include "base/json.h"

#include <stdarg.h>
#include <string.h>

enum { MAX_COLUMNS = 16 };

struct umx_words umx_words(const char *format, ...)
{
    struct umx_words words;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    return words;
}

struct umx_words umx_words_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit < 4; unit++)
        bytes /= 1024;
    return umx_words(bytes < 999.5 ? "%.3g %s" : "%.0f %s", bytes, units[unit]);
}

struct umx_words umx_words_number(double number)
{
    int decimals = 0;
    for (double shown = number; shown < 99.95 && decimals < 6; decimals++)
        shown *= 10;
    return number > 0 ? umx_words("%.*f", decimals, number) : umx_words("%s", "");
}

struct umx_words umx_words_scaled(double number)
{
    static const char *const units[] = {"", " k", " M", " G", " T"};
    size_t unit = 0;
    for (; number >= 999.5 && unit < 4; unit++)
        number /= 1000;
    return umx_words("%s%s", umx_words_number(number).text, units[unit]);
}

size_t umx_whole_characters(const char *text, size_t length)
{
    for (size_t back = 1; back < 4 && back <= length; back++) {
        unsigned char byte = (unsigned char)text[length - back];
        size_t needed = 1u + (byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0);
        if (byte < 0x80 || byte >= 0xc0)
            return length - (back < needed ? back : 0);
    }
    return length;
}

static void start_row(struct umx_table *table)
{
    if (!table->rows)
        table->rows = json_array();
    json_array_append_new(table->rows, json_array());
}

void umx_table_cell(struct umx_table *table, const char *text)
{
    json_array_append_new(json_array_get(table->rows, json_array_size(table->rows) - 1),
                          umx_json_text(text));
}

void umx_table_row(struct umx_table *table, const char *text)
{
    start_row(table);
    umx_table_cell(table, text);
}

void umx_table_head(struct umx_table *table, const char *headings)
{
    struct umx_words copy = umx_words("%s", headings);
    start_row(table);
    for (char *rest = copy.text, *heading; (heading = strsep(&rest, "\t"));)
        umx_table_cell(table, heading);
    table->headings++;
}

static void put_text(FILE *stream, const char *text, size_t length)
{
    for (const char *end = text + length; text < end;) {
        struct umx_character next = umx_character_at(text);
        fwrite(next.safe ? text : "?", 1, next.safe ? next.length : 1, stream);
        text += next.length;
    }
}

struct column {
    size_t width;
    bool used, right;
};

static const char *cell_at(const struct umx_table *table, size_t row, size_t column)
{
    const char *text = json_string_value(json_array_get(json_array_get(table->rows, row), column));
    return !text ? "" : text + (row < table->headings && text[0] == '>');
}

static struct column measure(const struct umx_table *table, size_t number)
{
    const char *heading =
        json_string_value(json_array_get(json_array_get(table->rows, table->headings - 1), number));
    struct column column = {.right = heading && heading[0] == '>'};
    for (size_t row = 0; row < json_array_size(table->rows); row++) {
        size_t length = strlen(cell_at(table, row, number));
        column.width = length > column.width ? length : column.width;
        column.used |= length > 0 && row >= table->headings;
    }
    return column;
}

static void print_row(const struct umx_table *table, size_t row, const struct column *columns,
                      size_t gap, FILE *stream)
{
    size_t owed = 2 - gap;
    for (size_t number = 0; number < MAX_COLUMNS; number++) {
        const char *text = cell_at(table, row, number);
        if (!columns[number].used)
            continue;
        if (!text[0] && row >= table->headings)
            text = "-";
        size_t padding = columns[number].width - strlen(text);
        owed += gap + (columns[number].right ? padding : 0);
        if (text[0]) {
            fprintf(stream, "%*s", (int)owed, "");
            put_text(stream, text, strlen(text));
            owed = 0;
        }
        owed += columns[number].right ? 0 : padding;
    }
    fputc('\n', stream);
}

bool umx_table_print(struct umx_table *table, const char *title, FILE *stream)
{
    size_t rows = json_array_size(table->rows);
    if (rows > table->headings) {
        struct column columns[MAX_COLUMNS];
        size_t width = 0;
        for (size_t number = 0; number < MAX_COLUMNS; number++) {
            columns[number] = measure(table, number);
            width += columns[number].used ? 2 + columns[number].width : 0;
        }
        fputc('\n', stream);
        umx_paragraph(stream, "", title);
        for (size_t row = 0; row < rows; row++)
            print_row(table, row, columns, width > UMX_SCREEN_COLUMNS ? 1 : 2, stream);
    }
    json_decref(table->rows);
    table->rows = NULL;
    return rows > table->headings;
}

void umx_paragraph(FILE *stream, const char *lead, const char *text)
{
    size_t indent = strlen(lead), used = indent;
    put_text(stream, lead, indent);
    while (*(text += strspn(text, " "))) {
        size_t length = strcspn(text, " ");
        if (used > indent && used + 1 + length > UMX_SCREEN_COLUMNS) {
            fprintf(stream, "\n%*s", (int)indent, "");
            used = indent;
        } else if (used > indent) {
            fputc(' ', stream);
            used++;
        }
        if (length > UMX_SCREEN_COLUMNS - used)
            length = umx_whole_characters(text, UMX_SCREEN_COLUMNS - used);
        if (length == 0) /* A lead that fills the line leaves no room. */
            length = strcspn(text, " ");
        put_text(stream, text, length);
        text += length;
        used += length;
    }
    fputc('\n', stream);
}
