#include "tools/trace/verdict.h"

#include "tools/options/options.h"
#include "tools/trace/coverage.h"
#include "tools/trace/filter.h"

static bool any_finding_matches(const json_t *rules, const json_t *document)
{
    json_t *finding;
    size_t i;
    json_array_foreach (json_object_get(document, "findings"), i, finding)
        if (filter_matches(rules, finding))
            return true;
    return false;
}

/* HIP 7 lets a program exit with 0 after a kernel has failed, or had no code for the GPU. Earlier
 * releases aborted the program. */
static bool saw_too_little(const struct model *model, const json_t *document)
{
    for (const struct process *process = model->first; process; process = process->next)
        if (process_has_lost_gpu(process) || (process->missed_code && !process->kernels.first))
            return true;
    enum coverage coverage = coverage_of(document);
    return coverage == COVERAGE_NONE ||
           (coverage == COVERAGE_PART && coverage_all_failed(document, "Launch"));
}

int verdict_of(const json_t *rules, const struct model *model, const json_t *document)
{
    if (any_finding_matches(rules, document))
        return EXIT_PROBLEM;
    return json_array_size(rules) && saw_too_little(model, document) ? EXIT_CANNOT_TELL : EXIT_FINE;
}
