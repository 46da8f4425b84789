#include "tools/trace/filter.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "base/util.h"
#include "core/platform/kinds.h"
#include "tools/trace/causes.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

#define BLANKS " \t\r\n"

static const char *const classes[] = {"any",   "*",       "confirmed", "possible",
                                      "error", "warning", "note",      NULL};

static const char *spelt_by(const char *const *names, const char *word, size_t length)
{
    while (*names && !umx_word_spells(word, length, *names))
        names++;
    return *names;
}

static const char *id_spelt_by(const char *word, size_t length)
{
    const struct finding_kind *kind = finding_kinds;
    while (kind->id && !umx_word_spells(word, length, kind->id))
        kind++;
    return kind->id;
}

static size_t trimmed(const char *text, size_t length)
{
    while (length && strchr(BLANKS, text[length - 1]))
        length--;
    return length;
}

/* Turns a pattern into one for fnmatch(). Only * and ? are special, since brackets are common in
 * C++ names. A line number at the end must match in full. */
static json_t *glob_of(const char *pattern, size_t length)
{
    struct umx_text glob = umx_text("*");
    size_t digits = length;
    for (size_t i = 0; i < length; i++)
        umx_text_add(&glob, strchr("[\\", pattern[i]) ? "\\%c" : "%c", pattern[i]);
    while (digits && isdigit((unsigned char)pattern[digits - 1]))
        digits--;
    if (digits == length || !digits || pattern[digits - 1] != ':')
        umx_text_add(&glob, "*");
    return umx_json_text(glob.text);
}

umx_status filter_add(json_t *rules, const char *rule)
{
    rule += strspn(rule, BLANKS);
    size_t length = trimmed(rule, strcspn(rule, ":"));
    const char *word = id_spelt_by(rule, length), *pattern = umx_after(rule, ":");
    if (!word && !(word = spelt_by(classes, rule, length))) {
        struct umx_text known = {""};
        for (const struct finding_kind *kind = finding_kinds; kind->id; kind++)
            umx_text_list(&known, ", ", kind->id);
        return umx_fail(UMX_ERR_INVALID,
                        "'%.*s' is not any, confirmed, possible, error, warning, "
                        "note or one of %s",
                        (int)(length < 60 ? length : 60), rule, known.text);
    }
    json_t *added = json_pack("{ss}", "word", word);
    pattern = pattern ? pattern + strspn(pattern, BLANKS) : "";
    if (*pattern)
        json_object_set_new(added, "glob", glob_of(pattern, trimmed(pattern, strlen(pattern))));
    json_array_append_new(rules, added);
    return UMX_OK;
}

umx_status filter_add_list(json_t *rules, const char *list)
{
    size_t before = json_array_size(rules);
    while (*(list += strspn(list, UMX_LIST_SEPARATORS))) {
        size_t length = strcspn(list, UMX_LIST_SEPARATORS ":");
        if (list[length] == ':')
            length = strlen(list);
        umx_status status = filter_add(rules, umx_text("%.*s", (int)length, list).text);
        if (status)
            return status;
        list += length;
    }
    return json_array_size(rules) > before ? UMX_OK
                                           : umx_fail(UMX_ERR_INVALID, "the list is empty");
}

static umx_status add_lines(json_t *rules, const char *path, char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    for (int number = 1; *text; number++) {
        size_t length = strcspn(text, "\r\n");
        char *line = text;
        text += length + (text[length] != '\0') + (strncmp(text + length, "\r\n", 2) == 0);
        line[length] = '\0';
        line += strncmp(line, mark, sizeof mark - 1) == 0 ? sizeof mark - 1 : 0;
        line += strspn(line, BLANKS);
        if (*line && *line != '#' && filter_add(rules, line))
            return umx_fail(UMX_ERR_INVALID, "%.200s, line %d: %s", path, number, umx_last_error());
    }
    return UMX_OK;
}

umx_status filter_add_file(json_t *rules, const char *path)
{
    FILE *file = fopen(path, "re");
    char *text = model_new(FILTER_LIMIT_BYTES + 2);
    size_t length = file ? fread(text, 1, FILTER_LIMIT_BYTES + 1, file) : 0;
    umx_status status;
    if (!file || ferror(file))
        status = umx_fail(UMX_ERR_IO, "cannot read %.200s: %s", path, strerror(errno));
    else if (length > FILTER_LIMIT_BYTES)
        status = umx_fail(UMX_ERR_OVERFLOW, "%.200s is larger than the limit of 1 MiB", path);
    else if (strlen(text) < length)
        status = umx_fail(UMX_ERR_INVALID, "%.200s is UTF-16 or binary; save it as UTF-8", path);
    else
        status = add_lines(rules, path, text);
    if (file)
        fclose(file);
    free(text);
    return status;
}

static bool place_matches(const char *glob, const json_t *place)
{
    static const char *const keys[] = {"text", "function", "module"};
    for (size_t i = 0; i < UMX_COUNT(keys); i++)
        if (json_object_get(place, keys[i]) && !fnmatch(glob, umx_json_get_text(place, keys[i]), 0))
            return true;
    const char *file = umx_json_get_text(place, "file");
    json_int_t line = json_integer_value(json_object_get(place, "line"));
    return *file && fnmatch(glob, umx_text("%s:%lld", file, line).text, 0) == 0;
}

/** @param holder  A finding, or one of its sides. */
static bool names_match(const char *glob, const json_t *holder)
{
    static const char *const sites[] = {"site", "call_site", "kernel_site"};
    static const char *const names[] = {"kernel", "tag", "range"};
    json_t *place;
    size_t i;
    for (size_t site = 0; site < UMX_COUNT(sites); site++)
        json_array_foreach (json_object_get(json_object_get(holder, sites[site]), "stack"), i,
                            place)
            if (place_matches(glob, place))
                return true;
    for (size_t name = 0; name < UMX_COUNT(names); name++)
        if (fnmatch(glob, umx_json_get_text(holder, names[name]), 0) == 0)
            return true;
    return false;
}

static bool pattern_matches(const char *glob, const json_t *finding)
{
    static const char *const lists[] = {"sides", "folded"};
    json_t *part;
    size_t i;
    for (size_t list = 0; list < UMX_COUNT(lists); list++)
        json_array_foreach (json_object_get(finding, lists[list]), i, part)
            if (names_match(glob, part))
                return true;
    return names_match(glob, finding);
}

static bool word_matches(const char *word, const json_t *finding)
{
    static const char *const keys[] = {"id", "certainty", "severity"};
    for (size_t i = 0; i < UMX_COUNT(keys); i++)
        if (strcmp(word, umx_json_get_text(finding, keys[i])) == 0)
            return true;
    return strcmp(word, "any") == 0 || strcmp(word, "*") == 0;
}

bool filter_matches(const json_t *rules, const json_t *finding)
{
    json_t *rule;
    size_t i;
    json_array_foreach (rules, i, rule)
        if (word_matches(umx_json_get_text(rule, "word"), finding) &&
            (!json_object_get(rule, "glob") ||
             pattern_matches(umx_json_get_text(rule, "glob"), finding)))
            return true;
    return false;
}

void filter_suppress(const json_t *rules, json_t *document)
{
    json_t *kept = json_array(), *finding;
    size_t i;
    json_array_foreach (json_object_get(document, "findings"), i, finding)
        json_array_append(filter_matches(rules, finding) ? json_object_get(document, "suppressed")
                                                         : kept,
                          finding);
    json_object_set_new(document, "findings", kept);
}
