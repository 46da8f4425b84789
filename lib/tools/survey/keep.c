#include "tools/survey/keep.h"

#include "base/output.h"
#include "base/text.h"
#include "tools/options/options.h"
#include "tools/results/rows.h"

/* Why the survey is no match for an earlier one, or NULL. */
static const char *shortcoming(const json_t *survey)
{
    const json_t *rows = json_object_get(survey, "results");
    if (umx_row_matches(survey, "interrupted=true"))
        return "The survey was interrupted";
    if (umx_rows_count(rows, "status=ok") + umx_rows_count(rows, "status=fault") == 0)
        return "No probe could run";
    return NULL;
}

const char *keep_earlier_survey(const char *pattern, const json_t *survey)
{
    static struct umx_text beside;
    const char *why = shortcoming(survey);
    char path[PATH_MAX];
    if (!why || umx_output_name(pattern, path) || !umx_output_replaces(path))
        return pattern;
    if (json_array_size(json_object_get(survey, "results")) == 0) {
        warn_that("%s and there are no rows, so %s is left as it was.", why, path);
        return NULL;
    }
    struct umx_text ending = output_free_ending(path, ".partial");
    warn_that("%s, so %s is left as it was. The new rows go to %s%s", why, path, path, ending.text);
    beside = umx_text("%s%s", pattern, ending.text);
    return beside.text;
}
