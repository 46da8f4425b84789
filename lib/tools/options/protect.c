#include "tools/options/protect.h"

#include "base/error.h"
#include "base/list.h"
#include "base/output.h"
#include "base/spelling.h"
#include "base/text.h"
#include "base/util.h"
#include "binary/reader.h"
#include "tools/options/memory.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct umx_strings inputs, folders, outputs;

static void note(struct umx_strings *list, const char *path)
{
    if (umx_strings_add(list, path, PATH_MAX))
        exit_out_of_memory();
}

void protect_input(const char *path)
{
    note(&inputs, path);
}

void protect_output(const char *pattern)
{
    char path[PATH_MAX];
    if (umx_output_name(pattern, path) == UMX_OK)
        note(&outputs, path);
}

void protect_folder(const char *path)
{
    char real[PATH_MAX];
    if (realpath(path, real))
        note(&folders, umx_text("%s/", real).text);
}

static void protect_program(const char *name)
{
    const char *given = getenv("PATH");
    char *search = strdup(given ? given : "/bin:/usr/bin");
    for (char *rest = search, *folder; (folder = strsep(&rest, ":"));) {
        struct umx_text path = umx_text("%s/%s", folder[0] ? folder : ".", name);
        if (access(path.text, X_OK) == 0)
            protect_input(path.text);
    }
    free(search);
}

static void protect_existing(const char *path)
{
    if (access(path, F_OK) == 0)
        protect_input(path);
}

/* Protects the files that a shell pattern matches. A lone * is skipped, since it is more often a
 * multiplication or a pattern of `case`. */
static void protect_matches(const char *pattern)
{
    glob_t found;
    if (strcmp(pattern, "*") == 0 || glob(pattern, GLOB_NOSORT, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        protect_input(found.gl_pathv[i]);
    globfree(&found);
}

static void protect_parts(const char *text, const char *separators, void (*protect)(const char *))
{
    char *copy = strdup(text);
    for (char *rest = copy, *part; (part = strsep(&rest, separators));)
        if (part[0])
            protect(part);
    free(copy);
}

/* Protects the files that an argument may name. A part of the argument, as in -iFILE, @FILE or
 * FILE,FILE, counts only if such a file exists. */
static void protect_argument(const char *word)
{
    protect_input(word);
    if (strchr(word, '='))
        protect_input(umx_after(word, "="));
    if (word[0] == '-' && word[1])
        protect_existing(word + 2);
    protect_parts(word, "=,:@", protect_existing);
}

static void protect_script(const char *script)
{
    protect_parts(script, UMX_BLANKS "<>|&;()'\"", protect_argument);
    protect_parts(script, UMX_BLANKS "<>|&;()", protect_matches);
    protect_parts(script, "'\"", protect_existing);
}

void protect_command(char *const *command)
{
    protect_input("-");
    if (strchr(command[0], '/'))
        protect_input(command[0]);
    else
        protect_program(command[0]);
    for (size_t i = 1; command[i]; i++) {
        protect_argument(command[i]);
        if (strcmp(command[i - 1], "-c") == 0)
            protect_script(command[i]);
    }
}

/* A file that does not exist yet is known by its folder and its name. */
struct identity {
    struct stat status;
    const char *name;
    bool known;
};

static struct identity identify(const char *path, int standard)
{
    struct identity file = {.name = ""};
    if (umx_is_standard(path)) {
        file.known = fstat(standard, &file.status) == 0;
    } else if (!(file.known = stat(path, &file.status) == 0)) {
        file.name = basename(path);
        file.known = stat(umx_text("%s/", umx_text_folder(path).text).text, &file.status) == 0;
    }
    return file;
}

static bool same(const struct identity *a, const struct identity *b)
{
    return a->known && b->known && a->status.st_dev == b->status.st_dev &&
           a->status.st_ino == b->status.st_ino && strcmp(a->name, b->name) == 0;
}

static const char *find(const struct umx_strings *list, int standard, const struct identity *file)
{
    for (size_t i = 0; i < list->count; i++) {
        struct identity other = identify(list->items[i], standard);
        if (same(file, &other))
            return list->items[i];
    }
    return NULL;
}

static const char *folder_holding(const char *path)
{
    char real[PATH_MAX];
    for (size_t i = 0; i < folders.count && realpath(path, real); i++)
        if (umx_starts_with(real, folders.items[i]))
            return folders.items[i];
    return NULL;
}

/* Writing to a terminal, a pipe or /dev/null destroys nothing. */
const char *protected_input(const char *path)
{
    struct identity file = identify(path, STDOUT_FILENO);
    if (!file.name[0] && !S_ISREG(file.status.st_mode))
        return NULL;
    const char *input = find(&inputs, STDIN_FILENO, &file);
    if (input && umx_is_standard(input))
        return "on standard input";
    return input ? input : folder_holding(path);
}

static bool holds_code(const char *path)
{
    struct umx_source file;
    char start[sizeof UMX_BUNDLE_MAGIC];
    bool read =
        !umx_source_open(&file, path) && !umx_span_peek(umx_span_of(&file), start, sizeof start);
    umx_source_close(&file);
    return read && (umx_reader_of(start) || umx_starts_with(start, "#!"));
}

umx_status protect_from_output(const char *option, const char *pattern)
{
    char path[PATH_MAX];
    UMX_TRY(umx_output_name(pattern, path));
    const char *input = protected_input(path);
    if (input && access(path, F_OK) != 0 && !umx_is_standard(path))
        return umx_fail(
            UMX_ERR_INVALID,
            "%s %.400s would overwrite %.400s, which the command names and may write; choose "
            "another name",
            option, path, input);
    if (input)
        return umx_fail(UMX_ERR_INVALID,
                        "%s %.400s would overwrite the input %.400s; choose another name", option,
                        path, input);
    if (!umx_is_standard(path) && holds_code(path))
        return umx_fail(
            UMX_ERR_INVALID,
            "%s %.400s would overwrite a program or a library, which may be an input; choose "
            "another name",
            option, path);

    struct identity file = identify(path, STDOUT_FILENO);
    bool discarded = strcmp(path, "/dev/null") == 0;
    if (!discarded && find(&outputs, STDOUT_FILENO, &file))
        return umx_fail(UMX_ERR_INVALID,
                        "%s %.400s would overwrite another output; give each its own file", option,
                        path);
    note(&outputs, path);
    return UMX_OK;
}
