#include "base/json.h"
#include "base/util.h"
#include "gpus/processors.h"
#include "tools/doctor/answer.h"
#include "tools/render/terminal.h"

enum { SHOWN_FINDINGS = 2, SHOWN_NOTES = 3, SHOWN_PLACES = 12 };

static struct umx_text joined(const json_t *words)
{
    struct umx_text list = {""};
    json_t *word;
    size_t i;
    json_array_foreach (words, i, word)
        umx_text_list(&list, ", ", json_string_value(word));
    return list;
}

static struct umx_text name_at(const json_t *object, const char *key)
{
    return umx_text_escape(umx_json_get_text(object, key));
}

/* A path is never broken over two lines, so that the user can copy it. */
static void print_file(const json_t *finding, FILE *stream)
{
    double bundles = umx_json_get_number(finding, "bundles"),
           all = umx_json_get_number(finding, "bundles_in_file");
    struct umx_text asides = {""};
    if (all > 1)
        umx_text_list(&asides, "; ",
                      bundles < all ? umx_text("%.0f of its %.0f bundles", bundles, all).text
                                    : umx_text("all %.0f bundles", all).text);
    if (json_object_get(finding, "member"))
        umx_text_list(
            &asides, "; ",
            umx_text("%s%s", bundles > 1 ? "the first in " : "", name_at(finding, "member").text)
                .text);
    if (json_object_get(finding, "needed_by"))
        umx_text_list(&asides, "; ",
                      umx_text("needed by %s", basename(name_at(finding, "needed_by").text)).text);
    if (json_object_get(finding, "file"))
        fprintf(stream, asides.text[0] ? "  File    %s  (%s)\n" : "  File    %s%s\n",
                name_at(finding, "file").text, asides.text);
}

static void print_finding(const json_t *finding, const char *cause, FILE *stream)
{
    const json_t *holds = json_object_get(finding, "holds"),
                 *devices = json_object_get(finding, "devices");
    if (!holds && !json_array_size(devices) && !json_object_get(finding, "file"))
        return;
    fputc('\n', stream);
    if (strcmp(umx_json_get_text(finding, "cause"), cause) != 0)
        umx_paragraph(stream, "  Also    ", umx_json_get_text(finding, "explanation"));
    print_file(finding, stream);
    umx_paragraph(stream, "  Holds   ",
                  !holds                   ? "(the log does not say)"
                  : json_array_size(holds) ? joined(holds).text
                                           : "nothing for an AMD GPU");
    if (json_array_size(devices))
        umx_paragraph(stream, "  Needs   ", joined(devices).text);
}

static void print_findings(const json_t *answer, bool all, FILE *stream)
{
    json_t *findings = json_object_get(answer, "findings"), *finding;
    size_t i;
    json_array_foreach (findings, i, finding) {
        if (!all && i == SHOWN_FINDINGS) {
            fprintf(stream, "  ... and %zu more; --all shows them\n",
                    json_array_size(findings) - i);
            return;
        }
        print_finding(finding, umx_json_get_text(answer, "cause"), stream);
    }
}

static void print_places(const json_t *places, FILE *stream)
{
    static const struct umx_column columns[] = {
        {.title = "Target"}, {.title = "Only with"}, {.title = "Products"}};
    json_t *place;
    size_t i;
    if (json_array_size(places) == 0 || json_array_size(places) > SHOWN_PLACES) {
        fputc('\n', stream);
        umx_paragraph(stream, "Runs on: ",
                      json_array_size(places)
                          ? joined(places).text
                          : "no GPU that umx knows, with this release; --device shows why");
        return;
    }
    struct umx_table table = UMX_TABLE_OF("Runs on", NULL, columns);
    json_array_foreach (places, i, place) {
        struct umx_target target;
        umx_target_parse(json_string_value(place), &target);
        const struct umx_processor *known = umx_processor_named(target.processor);
        umx_table_cell(&table, json_string_value(place));
        umx_table_cell(&table, target.xnack == '+' ? "HSA_XNACK=1"
                               : target.xnack      ? "XNACK off"
                                                   : "");
        umx_table_cell(&table, known && known->products ? known->products : "");
    }
    umx_table_show(table, stream);
}

static void print_advice(const json_t *answer, FILE *stream)
{
    json_t *advice = json_object_get(answer, "advice"), *piece;
    bool open = umx_json_says(answer, "cause", "not-enough-information") ||
                (umx_json_says(answer, "verdict", "unknown") &&
                 umx_json_says(answer, "cause", "no-device-code"));
    size_t i;
    if (json_array_size(advice))
        fputs(open ? "\nTo settle it\n" : "\nFixes, cheapest first\n", stream);
    json_array_foreach (advice, i, piece) {
        const char *command = umx_json_get_text(piece, "command");
        umx_paragraph(
            stream, umx_text("%3zu. ", i + 1).text,
            umx_text("%s%c", umx_json_get_text(piece, "what"), command[0] ? ':' : '.').text);
        if (command[0])
            fprintf(stream, "       %s\n", command);
    }
}

static void print_notes(const json_t *notes, bool all, FILE *stream)
{
    json_t *note;
    size_t i;
    json_array_foreach (notes, i, note) {
        if (!all && i == SHOWN_NOTES) {
            fprintf(stream, "      ... and %zu more; --all shows them\n",
                    json_array_size(notes) - i);
            return;
        }
        fputs(i ? "" : "\n", stream);
        umx_paragraph(stream, "Note: ", json_string_value(note));
    }
}

static void print_basis(const json_t *answer, FILE *stream)
{
    static const char *const sources[][2] = {
        {"machine", "this machine"}, {"option", "--device"}, {"log", "the log"}};
    struct umx_text line = umx_text("Basis: %s rules", umx_json_get_text(answer, "basis"));
    if (json_object_get(answer, "rocm"))
        umx_text_add(&line, " of ROCm %s (%s)", umx_json_get_text(answer, "rocm"),
                     basename(name_at(answer, "rocm_source").text));
    if (json_object_get(answer, "files_read"))
        umx_text_add(
            &line, "; %s in %s",
            umx_text_count((size_t)umx_json_get_number(answer, "bundles"), "bundle").text,
            umx_text_count((size_t)umx_json_get_number(answer, "files_read"), "file").text);
    for (size_t i = 0; i < UMX_COUNT(sources); i++)
        if (strcmp(umx_json_get_text(answer, "device_source"), sources[i][0]) == 0)
            umx_text_add(&line, "; %s from %s", joined(json_object_get(answer, "devices")).text,
                         sources[i][1]);
    fputc('\n', stream);
    umx_paragraph(stream, "", umx_text("%s.", line.text).text);
}

void umx_answer_print(const json_t *answer, bool all, FILE *stream)
{
    const char *verdict = umx_json_get_text(answer, "verdict");
    if (strcmp(verdict, umx_verdict_name(UMX_RUNS)) == 0)
        fprintf(stream, "Verdict: %s\n", verdict);
    else
        fprintf(stream, "Verdict: %s (%s)\n", verdict, umx_json_get_text(answer, "cause"));
    umx_paragraph(stream, "", umx_json_get_text(answer, "summary"));
    print_findings(answer, all, stream);
    if (json_object_get(answer, "runs_on"))
        print_places(json_object_get(answer, "runs_on"), stream);
    print_advice(answer, stream);
    print_notes(json_object_get(answer, "notes"), all, stream);
    print_basis(answer, stream);
}
