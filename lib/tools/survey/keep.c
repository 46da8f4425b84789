#include "tools/survey/keep.h"

#include "base/output.h"
#include "base/text.h"
#include "tools/options/options.h"
#include "tools/results/rows.h"

#include <sys/stat.h>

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

/* It does not end in .json, so that `umx report FOLDER` does not count the GPU twice. */
static struct umx_text free_ending(const char *path)
{
    struct umx_text ending = umx_text(".partial");
    struct stat file;
    for (int number = 2; lstat(umx_text("%s%s", path, ending.text).text, &file) == 0; number++)
        ending = umx_text(".partial-%d", number);
    return ending;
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
    struct umx_text ending = free_ending(path);
    warn_that("%s, so %s is left as it was. The new rows go to %s%s", why, path, path, ending.text);
    beside = umx_text("%s%s", pattern, ending.text);
    return beside.text;
}
