#include "tools/report/report.h"

#include "base/text.h"
#include "base/util.h"
#include "tools/report/check.h"
#include "tools/report/fleet.h"
#include "tools/results/survey.h"
#include "tools/trace/reading.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { REPORT_VERSION = 1, MOST_NAMED_FILES = 3 };

static const struct umx_schema inputs[] = {
    {"umx-survey", UMX_SURVEY_VERSION}, TRACE_SCHEMA, {"umx-allocations", 1}, {0}};
static const struct umx_schema reports[] = {{"umx-report", REPORT_VERSION}, {0}};

struct reading {
    struct umx_fleet fleet;
    json_t *traces, *errors, *unread;
    json_t *seen;       /* By device and inode, so that a file named twice is not its own peer. */
    size_t repeats;     /* How often one was met again. */
    struct stat output; /* The file that the shell has made for the report, if any. */
    umx_status status;
};

static void add_error(struct reading *reading, const char *path, const char *message)
{
    json_array_append_new(reading->errors, json_pack("{so so}", "file", umx_json_text(path),
                                                     "message", umx_json_text(message)));
}

static bool is_new(struct reading *reading, const struct stat *file)
{
    struct umx_text key = umx_text("%ju %ju", (uintmax_t)file->st_dev, (uintmax_t)file->st_ino);
    bool repeated = json_object_get(reading->seen, key.text);
    json_object_set_new(reading->seen, key.text, json_true());
    reading->repeats += repeated;
    return !repeated;
}

static bool is_stray(const struct reading *reading, const struct stat *file)
{
    return !S_ISREG(file->st_mode) ||
           (file->st_dev == reading->output.st_dev && file->st_ino == reading->output.st_ino);
}

static void add_document(struct reading *reading, const char *path, json_t *document)
{
    if (umx_json_says(document, "schema", "umx-survey")) {
        reading->status = umx_fleet_add(&reading->fleet, document, path);
        return;
    }
    umx_json_set_text(document, "file", path);
    if (json_is_true(json_object_get(json_object_get(document, "machine"), "emulated")))
        umx_json_set_text(document, "basis", "modelled");
    else if (!json_object_get(document, "basis"))
        umx_json_set_text(document, "basis", "unknown");
    json_array_append(reading->traces, document);
}

static bool holds(const char *path, const struct umx_schema *schemas)
{
    struct stat file;
    json_t *document;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) ||
        umx_json_read_packed(path, schemas, &document))
        return false;
    json_decref(document);
    return true;
}

bool umx_report_is_input(const char *path)
{
    struct umx_schema of_any_version[UMX_COUNT(inputs)];
    for (size_t i = 0; i < UMX_COUNT(inputs); i++)
        of_any_version[i] = (struct umx_schema){inputs[i].name, INT_MAX};
    return holds(path, of_any_version);
}

static void read_file(struct reading *reading, const char *path, bool in_folder)
{
    struct stat file;
    bool exists = (umx_is_standard(path) ? fstat(STDIN_FILENO, &file) : stat(path, &file)) == 0;
    if (reading->status ||
        (exists && ((in_folder && is_stray(reading, &file)) || !is_new(reading, &file))))
        return;
    json_t *document;
    umx_status status = umx_json_read_packed(path, inputs, &document);
    if (status == UMX_ERR_NO_MEMORY) {
        reading->status = status;
    } else if (status || umx_check_document(document, path)) {
        struct umx_text message = umx_text("%s", umx_last_error());
        if (!in_folder || !holds(path, reports)) /* An earlier report may lie among its inputs. */
            add_error(reading, path, message.text);
    } else {
        add_document(reading, path, document);
    }
    json_decref(document);
}

static size_t count_read(const struct reading *reading)
{
    return reading->fleet.gpu_count + json_array_size(reading->traces) +
           json_array_size(reading->errors);
}

/* This passes over hidden files, and the drafts of ranks that are still writing. */
static int is_json(const struct dirent *entry)
{
    return fnmatch("*.json", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* A new array of the paths in a folder, in natural order; NULL, with errno set, on failure. */
static json_t *list_folder(const char *path, int (*wanted)(const struct dirent *))
{
    struct dirent **entries;
    int count = scandir(path, &entries, wanted, versionsort);
    if (count < 0)
        return NULL;
    json_t *paths = json_array();
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        json_array_append_new(
            paths, json_string_nocheck(umx_text("%s%s%s", path, slash, entries[i]->d_name).text));
        free(entries[i]);
    }
    free(entries);
    return paths;
}

static void read_files(struct reading *reading, const json_t *paths)
{
    for (size_t i = 0; i < json_array_size(paths); i++)
        read_file(reading, json_string_value(json_array_get(paths, i)), true);
}

/* Sub-folders are read if the folder has no files, as after `survey -o 'out/%h/%r.json'`. If it has
 * files, they probably hold earlier runs, so the report only names them. */
static void read_sub_folders(struct reading *reading, const char *path, bool only_name)
{
    json_t *entries = list_folder(path, is_visible), *entry;
    size_t i;
    json_array_foreach (entries, i, entry) {
        json_t *files = list_folder(json_string_value(entry), is_json);
        if (!only_name)
            read_files(reading, files);
        else if (json_array_size(files) > 0)
            json_array_append_new(reading->unread, umx_json_text(json_string_value(entry)));
        json_decref(files);
    }
    json_decref(entries);
}

static void read_folder(struct reading *reading, const char *path)
{
    size_t before = count_read(reading), repeats = reading->repeats;
    json_t *files = list_folder(path, is_json);
    if (!files) {
        add_error(reading, path, umx_text("%s: %s", path, strerror(errno)).text);
        return;
    }
    read_files(reading, files);
    json_decref(files);
    bool has_own = count_read(reading) > before || reading->repeats > repeats;
    read_sub_folders(reading, path, has_own);
    if (count_read(reading) == before && reading->repeats == repeats)
        add_error(reading, path,
                  umx_text("%s: the folder holds no .json files of surveys or traces", path).text);
}

static bool is_folder(const char *path)
{
    struct stat file;
    return !umx_is_standard(path) && stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

/* A few files that are named one by one are there to be compared. */
static bool wants_columns(char *const *paths, size_t count,
                          const struct umx_report_options *options)
{
    bool few_files = count <= MOST_NAMED_FILES;
    for (size_t i = 0; i < count && few_files; i++)
        few_files = !is_folder(paths[i]);
    return options->separate || (few_files && !options->merge);
}

static json_t *conclude(struct reading *reading, double tolerance)
{
    struct umx_fleet *fleet = &reading->fleet;
    json_t *report = umx_json_document("umx-report", REPORT_VERSION);
    json_object_update_new(report, json_pack("{sO s[] so sO s[] s[] sO}", "errors", reading->errors,
                                             "flagged", "missing", umx_fleet_compare_ranks(fleet),
                                             "gpus", fleet->entries, "speeds", "machines", "traces",
                                             reading->traces));
    json_object_set(report, "unread", reading->unread);
    umx_fleet_compare_behaviour(fleet);
    if (umx_fleet_compare_speed(fleet, tolerance, json_object_get(report, "speeds")) ||
        umx_fleet_merge(fleet, json_object_get(report, "machines"))) {
        json_decref(report);
        return NULL;
    }
    json_object_set_new(report, "flagged", umx_fleet_flagged(fleet));
    return report;
}

json_t *umx_report_build(char *const *paths, size_t count, const struct umx_report_options *options)
{
    struct reading reading = {
        .fleet = umx_fleet_new(wants_columns(paths, count, options) ? UMX_REPORT_COLUMNS : 0),
        .traces = json_array(),
        .errors = json_array(),
        .unread = json_array(),
        .seen = json_object()};
    fstat(STDOUT_FILENO, &reading.output);
    for (size_t i = 0; i < count && !reading.status; i++) {
        if (is_folder(paths[i]))
            read_folder(&reading, paths[i]);
        else
            read_file(&reading, paths[i], false);
    }
    json_t *report = reading.status ? NULL : conclude(&reading, options->tolerance);
    if (options->separate)
        json_object_set_new(report, "separate", json_true());
    umx_fleet_free(&reading.fleet);
    json_decref(reading.traces);
    json_decref(reading.errors);
    json_decref(reading.unread);
    json_decref(reading.seen);
    return report;
}
