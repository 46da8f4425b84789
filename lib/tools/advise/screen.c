/* The advice for one buffer: the answer first, then the reasons, then what to write. */
#include "tools/advise/screen.h"

#include "base/json.h"
#include "tools/advise/answer.h"
#include "tools/advise/recipe.h"
#include "tools/advise/words.h"
#include "tools/render/terminal.h"

#include <math.h>
#include <string.h>

static void print_each(const json_t *sentences, const char *lead, FILE *stream)
{
    size_t i;
    const json_t *sentence;
    json_array_foreach (sentences, i, sentence)
        umx_paragraph(stream, lead, json_string_value(sentence));
}

void umx_adviser_print_target(const json_t *document, FILE *stream)
{
    const json_t *target = json_object_get(document, "target");
    const json_t *trace = json_object_get(document, "trace");
    bool has_xnack = strcmp(umx_json_get_text(target, "xnack"), "unsupported") != 0;
    umx_paragraph(
        stream, "Target:   ",
        umx_text("%s (%s), %s%s; %s%.120s [%s]", umx_json_get_text(target, "name"),
                 umx_json_get_text(target, "processor"), has_xnack ? "XNACK " : "no XNACK",
                 has_xnack ? umx_json_get_text(target, "xnack") : "",
                 umx_json_get_text(target, "profile")[0] ? "as surveyed in " : "as published",
                 umx_json_get_text(target, "profile"), umx_json_get_text(target, "basis"))
            .text);
    if (trace)
        umx_paragraph(stream, "Trace:    ",
                      umx_text("%.200s [%s]", umx_json_get_text(trace, "file"),
                               umx_json_get_text(trace, "basis"))
                          .text);
    print_each(json_object_get(document, "notes"), "Note:     ", stream);
}

static const char *verb(const json_t *work, const char *side)
{
    const char *use = umx_json_get_text(work, side);
    return strcmp(use, "none") == 0    ? "does not use it"
           : strcmp(use, "read") == 0  ? "reads"
           : strcmp(use, "write") == 0 ? "writes"
                                       : "reads and writes";
}

static void print_counted(const json_t *work, FILE *stream)
{
    double read = umx_json_get_number(work, "read_bytes"),
           written = umx_json_get_number(work, "written_bytes"),
           part = umx_json_get_number(work, "cpu_fraction") * umx_json_get_number(work, "bytes");
    struct umx_text text = {""};
    if (read + written > 0)
        text = umx_text("a kernel reads %s of this block and writes %s",
                        umx_text_bytes(round(read)).text, umx_text_bytes(round(written)).text);
    if (part > 0 && part < umx_json_get_number(work, "bytes"))
        umx_text_list(
            &text, "; ",
            umx_text("between steps the CPU uses %s of it", umx_text_bytes(round(part)).text).text);
    if (text.text[0])
        umx_paragraph(stream, "Counted:  ", text.text);
}

void umx_adviser_print_workload(const json_t *work, struct umx_adviser_detail detail, FILE *stream)
{
    double passes = umx_json_get_number(work, "passes"),
           fraction = umx_json_get_number(work, "fraction");
    struct umx_text atomics = umx_words_joined(json_object_get(work, "atomics"), " and ");
    umx_paragraph(
        stream, "Buffer:   ",
        umx_text("%s for %s; the CPU %s, and the GPU %s%s%s%s%s%s",
                 umx_words_size(umx_json_get_number(work, "bytes"), detail.has_typed_size).text,
                 umx_words_counted(umx_json_get_number(work, "steps"), "step", "steps").text,
                 verb(work, "cpu"), verb(work, "gpu"),
                 passes == 1 ? "" : umx_text(" in %.6g passes a step", passes).text,
                 atomics.text[0] ? umx_text(", with %s atomics", atomics.text).text : "",
                 fraction == 1 ? "" : umx_text("; a pass touches %.3g%%", 100 * fraction).text,
                 json_is_true(json_object_get(work, "shared")) ? "; shared during kernels" : "",
                 json_is_true(json_object_get(work, "keep_allocator")) ? "; malloc is kept" : "")
            .text);
    print_counted(work, stream);
}

void umx_adviser_print_verdict(const json_t *advice, FILE *stream)
{
    const json_t *conflict = json_object_get(advice, "conflict");
    const json_t *best = umx_adviser_strategy(advice, umx_json_get_text(advice, "best"));
    if (conflict) {
        umx_paragraph(stream, "", umx_json_get_text(conflict, "summary"));
        print_each(json_object_get(conflict, "ways_out"), "  - ", stream);
        return;
    }
    struct umx_text time = umx_words_time_of(best);
    struct umx_text rivals = umx_words_joined(json_object_get(advice, "within_noise"), " or ");
    const char *name = umx_json_get_text(best, "name");
    struct umx_text lead =
        rivals.text[0] ? umx_text("NOT CONCLUDED: whether to use %s or %s. The profile's figures "
                                  "are too unstable to tell. The details below are for",
                                  name, rivals.text)
                       : umx_text("Use");
    umx_paragraph(stream, "",
                  umx_text("%s %s: %s. %s", lead.text, name, umx_json_get_text(best, "summary"),
                           time.text[0] ? umx_text("About %s [modelled].", time.text).text
                                        : "There are no figures to time it with.")
                      .text);
}

static double seconds_in(const json_t *strategy, const char *part)
{
    double seconds = 0;
    size_t i;
    const json_t *term;
    json_array_foreach (json_object_get(strategy, "terms"), i, term)
        seconds += strcmp(umx_json_get_text(term, "part"), part) == 0
                       ? umx_json_get_number(term, "seconds")
                       : 0;
    return seconds;
}

static bool has_penalty(const json_t *strategy)
{
    size_t i;
    const json_t *term;
    json_array_foreach (json_object_get(strategy, "terms"), i, term)
        if (json_is_true(json_object_get(term, "penalty")))
            return true;
    return false;
}

static void print_ranking(const json_t *strategies, FILE *stream)
{
    static const struct umx_column columns[] = {{.title = "strategy"},
                                                {.title = "time", .right = true},
                                                {.title = "x best", .right = true},
                                                {.title = "CPU", .right = true},
                                                {.title = "moves", .right = true},
                                                {.title = "GPU", .right = true}};
    double best = umx_json_get_number(json_array_get(strategies, 0), "seconds");
    json_t *untimed = json_array();
    bool penalties = false;
    size_t i;
    const json_t *strategy;
    struct umx_table table = UMX_TABLE_OF("Valid, fastest first", "modelled", columns);
    json_array_foreach (strategies, i, strategy) {
        if (json_object_get(strategy, "same_as"))
            continue;
        if (json_object_get(strategy, "no_figure_for"))
            json_array_append(untimed, json_object_get(strategy, "name"));
        if (!json_object_get(strategy, "seconds"))
            continue;
        penalties |= has_penalty(strategy);
        umx_table_cell(&table, umx_text("%s%s", umx_json_get_text(strategy, "name"),
                                        has_penalty(strategy) ? " *" : "")
                                   .text);
        umx_table_cell(&table, umx_words_time_of(strategy).text);
        umx_table_cell(&table,
                       umx_text_number(umx_json_get_number(strategy, "seconds") / best).text);
        umx_table_cell(&table, umx_text_seconds(seconds_in(strategy, "cpu")).text);
        umx_table_cell(&table, umx_text_seconds(seconds_in(strategy, "moves")).text);
        umx_table_cell(&table, umx_text_seconds(seconds_in(strategy, "gpu")).text);
    }
    umx_table_show(table, stream);
    if (penalties)
        fputs("  * Not a prediction: one part has no known rate, so it is given a high price on "
              "purpose.\n",
              stream);
    if (json_array_size(untimed)) {
        fputs("\nValid, with no figures for a time; ranked as on a similar GPU that has figures\n",
              stream);
        umx_paragraph_joined(stream, "  ", untimed, ", ");
    }
    json_decref(untimed);
}

static void print_idle(const json_t *strategies, FILE *stream)
{
    json_t *names = json_array();
    size_t i;
    const json_t *strategy;
    json_array_foreach (strategies, i, strategy)
        if (json_object_get(strategy, "same_as"))
            json_array_append(names, json_object_get(strategy, "name"));
    if (json_array_size(names)) {
        fputs("\nNot offered, since each adds a prefetch or coarse grain that buys nothing here\n",
              stream);
        umx_paragraph_joined(stream, "  ", names, ", ");
    }
    json_decref(names);
}

/* Strategies with one reason share an entry. */
static void print_rejected(const json_t *strategies, FILE *stream)
{
    json_t *by_reason = json_object(), *names;
    size_t i;
    const json_t *strategy;
    json_array_foreach (strategies, i, strategy)
        if (json_is_false(json_object_get(strategy, "valid")))
            umx_adviser_say(by_reason,
                            umx_text("%s [%s]", umx_json_get_text(strategy, "reason"),
                                     umx_json_get_text(strategy, "basis"))
                                .text,
                            umx_json_get_text(strategy, "name"));
    if (json_object_size(by_reason))
        fputs("\nRejected\n", stream);
    const char *reason;
    json_object_foreach (by_reason, reason, names) {
        umx_paragraph_joined(stream, "  ", names, ", ");
        umx_paragraph(stream, "      ", reason);
    }
    json_decref(by_reason);
}

/* The number of a term's source and assumption, which are added to @p notes if they are new. */
static json_int_t footnote(json_t *notes, const json_t *term)
{
    const char *assumption = umx_json_get_text(term, "assumption");
    json_t *note = json_sprintf("%s%s%s.", assumption, assumption[0] ? " From " : "From ",
                                umx_json_get_text(term, "source"));
    const char *key = json_string_value(note);
    if (!json_object_get(notes, key))
        umx_json_set_count(notes, key, json_object_size(notes) + 1);
    json_int_t number = json_integer_value(json_object_get(notes, key));
    json_decref(note);
    return number;
}

static void print_arithmetic(const json_t *strategy, json_t *notes, bool has_typed_size,
                             FILE *stream)
{
    static const struct umx_column columns[] = {{.title = ""},
                                                {.title = "size", .right = true},
                                                {.title = "GB/s", .right = true},
                                                {.title = "each", .right = true},
                                                {.title = "times", .right = true},
                                                {.title = "total", .right = true},
                                                {.title = "basis"}};
    size_t i;
    const json_t *term;
    struct umx_text caption = umx_text("How %s comes to %s", umx_json_get_text(strategy, "name"),
                                       umx_words_time_of(strategy).text);
    struct umx_table table = UMX_TABLE_OF(caption.text, NULL, columns);
    json_array_foreach (json_object_get(strategy, "terms"), i, term) {
        double bytes = umx_json_get_number(term, "bytes"),
               each = umx_json_get_number(term, "seconds_each");
        umx_table_cell(&table, umx_json_get_text(term, "what"));
        umx_table_cell(&table, bytes > 0 ? umx_words_size(bytes, has_typed_size).text : "");
        umx_table_cell(&table, umx_text_number(bytes / each / 1e9).text);
        umx_table_cell(&table, umx_text_seconds(each).text);
        umx_table_cell(&table, umx_text("%.10g", umx_json_get_number(term, "count")).text);
        umx_table_cell(&table, umx_words_time_of(term).text);
        umx_table_cell(&table, umx_text("%s (%" JSON_INTEGER_FORMAT ")",
                                        umx_json_get_text(term, "basis"), footnote(notes, term))
                                   .text);
    }
    umx_table_show(table, stream);
}

static void print_sums(const json_t *strategies, const json_t *shown,
                       struct umx_adviser_detail detail, FILE *stream)
{
    json_t *notes = json_object(), *number;
    size_t i;
    const json_t *strategy;
    json_array_foreach (strategies, i, strategy)
        if ((detail.all && !json_object_get(strategy, "same_as")) || strategy == shown)
            print_arithmetic(strategy, notes, detail.has_typed_size, stream);
    const char *note;
    json_object_foreach (notes, note, number)
        umx_paragraph(stream,
                      umx_text("  (%" JSON_INTEGER_FORMAT ") ", json_integer_value(number)).text,
                      note);
    json_decref(notes);
}

/* Code and commands are not folded, so that they can be pasted. */
void umx_adviser_print_recipe(const json_t *strategy, FILE *stream)
{
    const json_t *calls = json_object_get(strategy, "calls"), *call;
    if (!calls)
        return;
    fprintf(stream, "\nCalls for %s; check the status of each\n",
            umx_json_get_text(strategy, "name"));
    for (const struct umx_stage *stage = umx_stages; stage->key; stage++) {
        size_t i;
        json_array_foreach (json_object_get(calls, stage->key), i, call) {
            if (i == 0)
                fprintf(stream, "    // %s\n", stage->title);
            fprintf(stream, "    %s\n", json_string_value(call));
        }
    }
    struct umx_text environment = umx_words_joined(json_object_get(strategy, "environment"), " ");
    fprintf(stream, "\nBuild:    hipcc %s app.hip -o app\n",
            umx_words_joined(json_object_get(strategy, "compiler_flags"), " ").text);
    fprintf(stream, "Run:      %s%s./app\n", environment.text, environment.text[0] ? " " : "");
    fprintf(stream, "Confirm:  %s\n", umx_json_get_text(strategy, "confirm"));
    print_each(json_object_get(strategy, "caveats"), "Beware:   ", stream);
}

const json_t *umx_adviser_shown(const json_t *advice, struct umx_adviser_detail detail)
{
    return umx_adviser_strategy(advice, detail.strategy ? detail.strategy
                                                        : umx_json_get_text(advice, "best"));
}

void umx_adviser_print_reasons(const json_t *advice, struct umx_adviser_detail detail, FILE *stream)
{
    const json_t *strategies = json_object_get(advice, "strategies");
    print_ranking(strategies, stream);
    print_idle(strategies, stream);
    print_rejected(strategies, stream);
    print_sums(strategies, umx_adviser_shown(advice, detail), detail, stream);
    umx_adviser_print_recipe(umx_adviser_shown(advice, detail), stream);
    if (json_is_false(json_object_get(umx_adviser_shown(advice, detail), "valid")))
        fprintf(stream, "\n%s is rejected, so it has no arithmetic and no calls.\n",
                detail.strategy);
}

void umx_adviser_print_buffer(const json_t *document, struct umx_adviser_detail detail,
                              FILE *stream)
{
    detail.has_typed_size = true;
    umx_adviser_print_target(document, stream);
    umx_adviser_print_workload(json_object_get(document, "workload"), detail, stream);
    fputc('\n', stream);
    umx_adviser_print_verdict(document, stream);
    umx_adviser_print_reasons(document, detail, stream);
}
