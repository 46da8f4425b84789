/* The parsers of options' values. */
#include "base/error.h"
#include "base/util.h"
#include "core/platform/kinds.h"
#include "tools/options/limits.h"
#include "tools/options/memory.h"
#include "tools/options/options.h"
#include "tools/options/protect.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *parse_flag(const struct option_spec *option, const char *text)
{
    (void)text;
    *(bool *)option->target = true;
    return NULL;
}

const char *parse_text(const struct option_spec *option, const char *text)
{
    *(const char **)option->target = text;
    return text[0] ? NULL : "must not be empty";
}

void take_input(const char *path)
{
    static bool standard_is_taken;
    if (umx_is_standard(path) && standard_is_taken)
        exit_with(EXIT_USAGE, "- is given twice, and standard input can be read only once");
    standard_is_taken |= umx_is_standard(path);
    protect_input(path);
}

const char *parse_input(const struct option_spec *option, const char *text)
{
    take_input(text);
    return parse_text(option, text);
}

const char *parse_choice(const struct option_spec *option, const char *text)
{
    for (const char *word = option->value; *word; word += *word == '|') {
        char *choice = or_out_of_memory(strndup(word, strcspn(word, "|")));
        if (umx_text_spells(text, choice)) {
            *(const char **)option->target = choice;
            return NULL;
        }
        word += strlen(choice);
        free(choice);
    }
    umx_set_error(0, "expected %s", option->value);
    return umx_last_error();
}

const char *parse_mode(const struct option_spec *option, const char *text)
{
    bool on;
    return parse_choice(option, !umx_mode_parse(text, &on) ? text : on ? "on" : "off");
}

static bool read_int(const char *text, long least, long most, int *value)
{
    char *end;
    long number = strtol(text, &end, 10);
    *value = (int)number;
    return end != text && !*end && number >= least && number <= most;
}

const char *parse_index(const struct option_spec *option, const char *text)
{
    return read_int(text, 0, INT_MAX, option->target) ? NULL : "expected a whole number from 0";
}

const char *parse_samples(const struct option_spec *option, const char *text)
{
    _Static_assert(MAX_SAMPLES == 99, "the message names the limit");
    return read_int(text, 1, MAX_SAMPLES, option->target) ? NULL : "expected 1 to 99";
}

const char *parse_seconds(const struct option_spec *option, const char *text)
{
    char *end;
    double seconds = *(double *)option->target = strtod(text, &end);
    return !*end && seconds > 0 && seconds <= 1e6 ? NULL : "expected seconds, up to a million";
}

const char *parse_size(const struct option_spec *option, const char *text)
{
    uint64_t bytes;
    if (!umx_size_parse(text, &bytes))
        return "expected " UMX_SIZE_FORMS ", up to 1024TiB; with no unit, a whole number of bytes";
    *(size_t *)option->target = bytes;
    return NULL;
}

const char *parse_block_size(const struct option_spec *option, const char *text)
{
    const char *expected = parse_size(option, text);
    size_t *bytes = option->target;
    if (expected)
        return expected;
    *bytes = umx_round_down(*bytes, UMX_PAGE_BYTES);
    return *bytes < SYSTEM_BLOCK_BYTES ? "expected at least 4MiB" : NULL;
}

const char *parse_kinds(const struct option_spec *option, const char *text)
{
    if (umx_kind_set_parse(text, option->target))
        return umx_last_error();
    return *(umx_kind_set *)option->target ? NULL : "expected at least one kind";
}

static const char *expect_names(const struct name_set *set)
{
    umx_set_error(0, "expected a list from: %s", set->names[0]);
    for (const char *const *name = set->names + 1; *name; name++)
        umx_set_error(0, "%s, %s", umx_last_error(), *name);
    return umx_last_error();
}

const char *parse_names(const struct option_spec *option, const char *text)
{
    struct name_set *set = option->target;
    set->chosen = 0;
    while (*(text += strspn(text, UMX_LIST_SEPARATORS))) {
        size_t length = strcspn(text, UMX_LIST_SEPARATORS), i = 0;
        while (set->names[i] && !umx_word_spells(text, length, set->names[i]))
            i++;
        if (!set->names[i])
            return expect_names(set);
        set->chosen |= 1u << i;
        text += length;
    }
    return set->chosen ? NULL : expect_names(set);
}
