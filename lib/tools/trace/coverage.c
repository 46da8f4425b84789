#include "tools/trace/coverage.h"

#include "base/json.h"
#include "base/text.h"
#include "base/util.h"
#include "tools/trace/reading.h"

#include <signal.h>
#include <string.h>

static const struct {
    const char *extent, *silence;
} words[] = {
    [COVERAGE_NONE] = {"none", "Nothing was checked"},
    [COVERAGE_PART] = {"partial", "Nothing was found in the part that was checked"},
    [COVERAGE_WHOLE] = {"whole", "No findings"},
};

static json_t *reasons_of(json_t *document)
{
    if (!json_object_get(document, "coverage")) {
        json_t *coverage = json_object();
        json_object_set_new(coverage, "reasons", json_array());
        json_object_set_new(document, "coverage", coverage);
    }
    return json_object_get(json_object_get(document, "coverage"), "reasons");
}

void coverage_add_reason(json_t *document, const char *sentence)
{
    json_t *reasons = reasons_of(document), *known;
    size_t i;
    json_array_foreach (reasons, i, known)
        if (strcmp(json_string_value(known), sentence) == 0)
            return;
    json_array_append_new(reasons, umx_json_text(sentence));
}

static bool holds_any_work(const json_t *document)
{
    static const char *const lists[] = {"calls", "allocations", "kernels", "findings"};
    for (size_t i = 0; i < UMX_COUNT(lists); i++)
        if (json_array_size(json_object_get(document, lists[i])))
            return true;
    return false;
}

bool coverage_all_failed(const json_t *document, const char *part)
{
    double count = 0, failed = 0;
    json_t *calls;
    size_t i;
    json_array_foreach (json_object_get(document, "calls"), i, calls) {
        if (!strstr(umx_json_get_text(calls, "call"), part))
            continue;
        count += umx_json_get_number(calls, "count");
        failed += umx_json_get_number(calls, "failed");
    }
    return count > 0 && failed == count;
}

static bool found_no_gpu(const json_t *document)
{
    const json_t *machine = json_object_get(document, "machine");
    return json_object_get(machine, "runtime_version") && !json_object_get(machine, "gpu") &&
           !json_array_size(json_object_get(document, "allocations"));
}

/** @return why the trace saw nothing, or NULL if it saw something. */
static const char *why_nothing(const json_t *document)
{
    if (!holds_any_work(document))
        return "The tracer saw no HIP call that allocates, copies or launches, and none of OpenMP "
               "or CUDA. It cannot follow a statically linked HIP, or processes on other hosts.";
    if (found_no_gpu(document))
        return COVERAGE_NO_GPU;
    if (coverage_all_failed(document, "") &&
        !json_array_size(json_object_get(document, "allocations")) &&
        !json_array_size(json_object_get(document, "findings")))
        return trace_uses(document, "cuda") ? "Every CUDA call that the tracer saw failed."
                                            : "Every HIP call that the tracer saw failed.";
    return NULL;
}

static bool lost_a_process(const json_t *document)
{
    json_t *sentence;
    size_t i;
    json_array_foreach (json_object_get(document, "unobserved"), i, sentence)
        if (json_is_string(sentence) &&
            strcmp(json_string_value(sentence), UNOBSERVED_NO_EXIT) == 0)
            return true;
    return false;
}

static void explain_ending(json_t *document)
{
    const json_t *program = json_object_get(document, "program");
    double number = umx_json_get_number(program, "signal");
    double status = umx_json_get_number(program, "exit_status");
    struct umx_text text = {""};
    if (number > 0 && number < NSIG)
        text = umx_text("The program was ended by signal %.0f (%s), so the rest of it did not run.",
                        number, strsignal((int)number));
    else if (status > 0)
        text =
            umx_text("The program exited with status %.0f, so it may have stopped early.", status);
    else if (json_object_get(program, "seconds") && !json_object_get(program, "exit_status"))
        text = umx_text("The program was killed together with umx, so the rest of it did not run.");
    else if (lost_a_process(document))
        text = umx_text("A process that used %s did not reach exit(). It crashed, was killed, "
                        "called _exit() or exec(), or is still running.",
                        trace_uses(document, "cuda")     ? "CUDA"
                        : trace_uses(document, "openmp") ? "OpenMP offload"
                                                         : "HIP");
    /* HIP 5 aborts as it starts, before any call can be recorded. */
    if (number == SIGABRT && !holds_any_work(document))
        umx_text_add(&text, " If it printed hipErrorNoBinaryForGpu, `umx doctor` tells why.");
    if (text.text[0])
        coverage_add_reason(document, text.text);
}

void coverage_settle(json_t *document)
{
    const char *nothing = why_nothing(document);
    if (nothing)
        coverage_add_reason(document, nothing);
    explain_ending(document);
    bool has_reasons = json_array_size(reasons_of(document));
    enum coverage coverage = nothing ? COVERAGE_NONE : has_reasons ? COVERAGE_PART : COVERAGE_WHOLE;
    umx_json_set_text(json_object_get(document, "coverage"), "extent", words[coverage].extent);
}

void coverage_complete(json_t *document)
{
    if (!json_object_get(document, "coverage"))
        coverage_settle(document);
}

enum coverage coverage_of(const json_t *document)
{
    const char *extent = umx_json_get_text(json_object_get(document, "coverage"), "extent");
    for (size_t i = 0; i < UMX_COUNT(words); i++)
        if (strcmp(extent, words[i].extent) == 0)
            return (enum coverage)i;
    return COVERAGE_PART;
}

const json_t *coverage_reasons(const json_t *document)
{
    return json_object_get(json_object_get(document, "coverage"), "reasons");
}

const char *coverage_silence(enum coverage coverage)
{
    return words[coverage].silence;
}
