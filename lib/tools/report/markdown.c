/* A page as Markdown, in GitHub's dialect. A plot becomes the table of its points. */
#include "base/util.h"
#include "tools/report/page.h"

#include <string.h>

/* Whether the character would start a list or a heading, or make a bare address into a link. */
static bool is_marker(const char *text, const char *at)
{
    if (*at == '.' || *at == ')')
        return (at > text && text + strspn(text, "0123456789") == at && (!at[1] || at[1] == ' ')) ||
               (at - text >= 3 && strncasecmp(at - 3, "www.", 4) == 0);
    return (at == text && strchr("+-=", *at)) || strncmp(at, "://", 3) == 0;
}

static void write_text(const char *text, FILE *stream)
{
    text += strspn(text, " ");
    for (const char *at = text; *at; at++) {
        if (strchr("&<>", *at))
            fputs(*at == '&' ? "&amp;" : *at == '<' ? "&lt;" : "&gt;", stream);
        else if (strchr("\\`*_[]|~#$@", *at) || is_marker(text, at))
            fprintf(stream, "\\%c", *at);
        else
            fputc(*at, stream);
    }
}

/* Writes the text at @p key, if there is one, between two pieces of markup. */
static void write_at(FILE *stream, const char *before, const json_t *object, const char *key,
                     const char *after)
{
    if (!json_object_get(object, key))
        return;
    fputs(before, stream);
    write_text(umx_json_get_text(object, key), stream);
    fputs(after, stream);
}

static void write_title(const json_t *block, FILE *stream)
{
    fputs(umx_row_matches(block, "block=section") ? "## " : "### ", stream);
    write_at(stream, "", block, "text", "");
    write_at(stream, ": ", block, "machine", "");
    write_at(stream, ", ", block, "badge", "");
    write_at(stream, " (", block, "basis", ")");
    fputs("\n\n", stream);
}

static void write_note(const json_t *block, FILE *stream)
{
    write_at(stream, "", block, "text", "\n\n");
}

static void write_card(const json_t *card, FILE *stream)
{
    write_title(card, stream);
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(card, "items"), i, item) {
        fputs("- ", stream);
        write_at(stream, "**", item, "lead", ":** ");
        write_at(stream, "", item, "text", "");
        fputc('\n', stream);
    }
    fputs(i ? "\n" : "", stream);
}

static void write_table(const json_t *table, FILE *stream)
{
    write_note(table, stream);
    const json_t *columns = json_object_get(table, "columns");
    size_t i, j;
    json_t *row, *cell;
    json_array_foreach (columns, i, cell) {
        fputs("| ", stream);
        write_at(stream, "", cell, "group", " ");
        write_at(stream, "(", cell, "basis", json_object_get(cell, "text") ? "): " : ") ");
        write_at(stream, "", cell, "text", " ");
    }
    fputs("|\n", stream);
    json_array_foreach (columns, i, cell)
        fputs(umx_row_matches(cell, "right=true") ? "|--:" : "|---", stream);
    fputs("|\n", stream);
    json_array_foreach (json_object_get(table, "rows"), i, row) {
        json_array_foreach (row, j, cell) {
            bool strong = umx_row_matches(cell, "tone=lost") || umx_row_matches(cell, "tone=bad");
            fputs("| ", stream);
            write_at(stream, strong ? "**" : "", cell, "text", strong ? "** " : " ");
            write_at(stream, "(", cell, "note", ") ");
        }
        fputs("|\n", stream);
    }
    fputc('\n', stream);
}

static void write_plot(const json_t *plot, FILE *stream)
{
    write_title(plot, stream);
    fputs(json_object_get(plot, "tone") ? "**Updates are LOST.**\n\n" : "", stream);

    json_t *table = umx_plot_points(plot), *other;
    write_table(table, stream);
    size_t i;
    json_array_foreach (json_object_get(table, "documented"), i, other)
        write_note(other, stream);
    json_array_foreach (json_object_get(plot, "absent"), i, other) {
        bool lost = json_object_get(other, "tone");
        write_at(stream, "", other, "machine", "");
        write_at(stream, " (", other, "basis", "): ");
        write_at(stream, lost ? "**" : "", other, "empty", lost ? "**.\n\n" : ".\n\n");
    }
    json_decref(table);
}

void umx_report_markdown(const json_t *report, FILE *stream)
{
    static const struct {
        const char *filter;
        void (*write)(const json_t *, FILE *);
    } writers[] = {{"block=note", write_note},
                   {"block=card", write_card},
                   {"block=table", write_table},
                   {"block=plot", write_plot},
                   {"", write_title}};
    json_t *blocks = umx_page_blocks(report, true), *block;
    fprintf(stream,
            "# umx report\n\nFrom %s. Each figure is *measured* on a real GPU, *modelled* by the "
            "emulator or *documented* in a public source.\n\n",
            umx_report_sources(report).text);
    size_t i;
    json_array_foreach (blocks, i, block) {
        size_t w = 0;
        while (!umx_row_matches(block, writers[w].filter))
            w++;
        writers[w].write(block, stream);
    }
    fprintf(stream, "Made by umx %s.\n", umx_version());
    json_decref(blocks);
}
