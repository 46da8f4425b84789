#include "tools/advise/omp_screen.h"

#include "tools/advise/commands.h"
#include "tools/advise/omp_words.h"
#include "tools/advise/words.h"

enum { MOST_LISTED = 5 };

static void print_list(const char *title, const json_t *sentences, FILE *stream)
{
    size_t i;
    const json_t *sentence;
    if (json_array_size(sentences) > 0)
        fprintf(stream, "\n%s\n", title);
    json_array_foreach (sentences, i, sentence)
        umx_paragraph(stream, "  - ", json_string_value(sentence));
}

static void print_arrays(const json_t *arrays, bool all, FILE *stream)
{
    size_t count = json_array_size(arrays);
    size_t shown = all || count <= MOST_LISTED ? count : MOST_LISTED;
    if (count > 0)
        fputs("\nThe arrays that decide it, the most important first\n", stream);
    for (size_t i = 0; i < shown; i++) {
        const json_t *array = json_array_get(arrays, i);
        umx_paragraph(stream, "  - ",
                      umx_text("%s, %s: %s", umx_json_get_text(array, "name"),
                               umx_text_bytes(umx_json_get_number(array, "bytes")).text,
                               umx_json_get_text(array, "text"))
                          .text);
    }
    if (shown < count)
        fprintf(stream, "  and %zu more, which --all lists\n", count - shown);
}

static void add_row(struct umx_table *table, const json_t *way, const json_t *answer)
{
    static const char *const parts[] = {"kernel_seconds", "copy_seconds", "page_seconds"};
    struct umx_span span = {umx_json_get_number(way, "least_seconds"),
                            umx_json_get_number(way, "most_seconds")};
    bool is_present = umx_json_says(answer, "current", umx_json_get_text(way, "name"));
    umx_table_cell(
        table,
        umx_text("%s%s", umx_json_get_text(way, "summary"), is_present ? " (now)" : "").text);
    umx_table_cell(table, umx_omp_span_words(span).text);
    for (size_t i = 0; i < UMX_COUNT(parts); i++)
        umx_table_cell(table, umx_text_seconds(umx_json_get_number(way, parts[i])).text);
}

static void print_ways(const json_t *answer, FILE *stream)
{
    static const struct umx_column columns[] = {{.title = "way"},
                                                {.title = "time", .right = true},
                                                {.title = "kernels", .right = true},
                                                {.title = "copies", .right = true},
                                                {.title = "faults", .right = true}};
    struct umx_table table = UMX_TABLE_OF("Ways to run it", "modelled", columns);
    json_t *left_out = json_array();
    size_t i;
    const json_t *way;
    json_array_foreach (json_object_get(answer, "ways"), i, way) {
        if (json_object_get(way, "most_seconds"))
            add_row(&table, way, answer);
        if (json_object_get(way, "reason"))
            json_array_append_new(
                left_out, umx_json_text(umx_text("%s: %s", umx_json_get_text(way, "summary"),
                                                 umx_json_get_text(way, "reason"))
                                            .text));
    }
    umx_table_show(table, stream);
    json_array_foreach (json_object_get(answer, "settle"), i, way)
        umx_paragraph(stream, "  Range: ", json_string_value(way));
    print_list("Not valid, or not priced", left_out, stream);
    json_decref(left_out);
}

/* Commands are not folded, so that they can be pasted. */
void umx_omp_print(const json_t *answer, const char *lead, bool all, FILE *stream)
{
    size_t i;
    const json_t *command;
    umx_paragraph(stream, lead, umx_json_get_text(answer, "text"));
    print_list("What to do", json_object_get(answer, "steps"), stream);
    print_arrays(json_object_get(answer, "arrays"), all, stream);
    json_array_foreach (json_object_get(answer, "commands"), i, command)
        fprintf(stream, "%s    %s\n",
                i ? "" : "\nTo check it, compare the results, findings and times of\n",
                json_string_value(command));
    umx_command_print_needs(answer, stream);
    print_ways(answer, stream);
    print_list("Keep in mind", json_object_get(answer, "caveats"), stream);
}
