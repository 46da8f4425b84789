#include "tools/survey/keep.h"

#include "base/output.h"
#include "base/text.h"
#include "tools/options/options.h"

/* Why this survey must not replace an earlier file, or NULL if it may. */
static const char *shortcoming(const struct umx_survey *survey)
{
    if (json_is_true(json_object_get(survey->document, "interrupted")))
        return "The survey was interrupted";
    if (!umx_rows_count(WHERE(survey->all, .status = UMX_ROW_OK)) &&
        !umx_rows_count(WHERE(survey->all, .status = UMX_ROW_FAULT)))
        return "No probe could run";
    return NULL;
}

const char *keep_earlier_survey(const char *pattern, const struct umx_survey *survey)
{
    static struct umx_text beside;
    const char *why = shortcoming(survey);
    char path[PATH_MAX];
    if (!why || umx_output_name(pattern, path) || !umx_output_replaces(path))
        return pattern;
    if (survey->all.count == 0) {
        warn_that("%s and there are no rows, so %s is left as it was.", why, path);
        return NULL;
    }
    struct umx_text ending = output_free_ending(path, ".partial");
    warn_that("%s, so %s is left as it was. The new rows go to %s%s", why, path, path, ending.text);
    beside = umx_text("%s%s", pattern, ending.text);
    return beside.text;
}
