#include "tools/launch/rank.h"

#include "base/error.h"
#include "base/job.h"
#include "base/json.h"
#include "base/output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static void add_known(json_t *object, const char *key, int number)
{
    if (number >= 0)
        umx_json_set_count(object, key, (uint64_t)number);
}

json_t *rank_json(void)
{
    struct umx_job job = umx_job_read();
    if (job.rank < 0)
        return NULL;
    json_t *object = json_object();
    if (job.id)
        umx_json_set_text(object, "id", job.id);
    add_known(object, "rank", job.rank);
    add_known(object, "local_rank", job.local_rank);
    add_known(object, "ranks", job.ranks);
    return object;
}

/* Where the pattern first has % and one of the letters, or NULL. */
static const char *find_field(const char *pattern, const char *letters)
{
    for (; (pattern = strchr(pattern, '%')) && pattern[1]; pattern += 2)
        if (strchr(letters, pattern[1]))
            return pattern;
    return NULL;
}

static struct umx_text fill_field(const char *pattern, const char *letter, int number)
{
    struct umx_text text = {""};
    for (const char *field; number >= 0 && (field = find_field(pattern, letter));
         pattern = field + 2)
        umx_text_add(&text, "%.*s%d", (int)(field - pattern), pattern, number);
    umx_text_add(&text, "%s", pattern);
    return text;
}

struct umx_text rank_name_file(const char *pattern, int rank, int pid)
{
    return fill_field(fill_field(pattern, "r", rank).text, "p", pid);
}

/* Other ranks make the same folders at the same time, so an existing folder is not an error. Any
 * other problem with the file is reported later, when the file is checked. */
umx_status rank_make_folders(const char *pattern)
{
    struct umx_output output;
    if (umx_output_open(&output, pattern) == UMX_OK) {
        umx_output_discard(&output);
        return UMX_OK;
    }
    for (char *slash = output.path; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(output.path, ACCESSPERMS) != 0 && errno != EEXIST)
            return umx_fail(UMX_ERR_IO, "cannot make the folder %.400s: %s", output.path,
                            strerror(errno));
    }
    return UMX_OK;
}

umx_status rank_prepare_file(const char *pattern)
{
    struct umx_job job = umx_job_read();
    bool by_host = find_field(pattern, "h"), by_rank = find_field(pattern, "rp");
    if (!by_rank && (by_host ? job.local_rank : job.rank) == 1)
        fputs("Ranks that are given one file name replace each other's results; %r in the name "
              "becomes the rank.\n",
              stderr);
    return by_host || by_rank ? rank_make_folders(pattern) : UMX_OK;
}
