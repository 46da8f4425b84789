#include "options/options.h"

#include "base/error.h"
#include "base/output.h"
#include "base/util.h"
#include "options/limits.h"
#include "platform/kinds.h"
#include "results/table.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { MAX_OPTIONS = 32, FIRST_OPTION = 256 };

void exit_with(int status, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *c = message; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = '?';
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, message);
    exit(status);
}

static void print_help(const struct command_spec *command)
{
    printf("Usage: %s [OPTION]...%s\n", command->name, command->operands);
    umx_paragraph(stdout, "", command->summary);
    putchar('\n');
    for (const struct option_spec *option = command->options; option->name; option++) {
        struct umx_words form =
            umx_words("%s--%s %s", strcmp(option->name, "output") == 0 ? "-o, " : "", option->name,
                      option->value ? option->value : "");
        umx_paragraph(stdout, umx_words("  %-26s ", form.text).text, option->help);
    }
    printf("  %-26s show this help\n\nExamples:\n%s", "-h, --help", command->examples);
}

/* Fills getopt's table, and returns what it gives for -o, or 0. */
static int describe(const struct option_spec *options, struct option *table)
{
    int count = 0, output = 0;
    for (; options[count].name && count < MAX_OPTIONS; count++) {
        table[count] = (struct option){options[count].name,
                                       options[count].value ? required_argument : no_argument, NULL,
                                       FIRST_OPTION + count};
        if (strcmp(options[count].name, "output") == 0)
            output = FIRST_OPTION + count;
    }
    table[count] = (struct option){"help", no_argument, NULL, 'h'};
    return output;
}

int parse_options(const struct command_spec *command, int argc, char **argv, bool stop_early)
{
    struct option table[MAX_OPTIONS + 2] = {{0}};
    int output = describe(command->options, table);
    struct umx_words letters = umx_words("%s:h%s", stop_early ? "+" : "", output ? "o:" : "");
    for (int found; (found = getopt_long(argc, argv, letters.text, table, NULL)) != -1;) {
        if (found == 'h') {
            print_help(command);
            exit(EXIT_FINE);
        }
        if (found == '?' && optopt > ' ' && optopt < FIRST_OPTION)
            exit_with(EXIT_USAGE, "unknown option -%c; see `%s --help`", optopt, command->name);
        if (found == '?' || found == ':')
            exit_with(EXIT_USAGE, "%s %.200s; see `%s --help`",
                      found == ':' ? "a value must follow" : "unknown option", argv[optind - 1],
                      command->name);
        const struct option_spec *option =
            &command->options[(found == 'o' ? output : found) - FIRST_OPTION];
        const char *expected = option->parse(option, optarg);
        if (expected)
            exit_with(EXIT_USAGE, "--%s '%.200s': %s", option->name, optarg, expected);
    }
    return optind;
}

void parse_options_only(const struct command_spec *command, int argc, char **argv)
{
    int first = parse_options(command, argc, argv, false);
    if (first < argc)
        exit_with(EXIT_USAGE, "unexpected '%.200s'; see `%s --help`", argv[first], command->name);
}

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

const char *parse_choice(const struct option_spec *option, const char *text)
{
    for (const char *word = option->value; *word; word += *word == '|') {
        size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncasecmp(text, word, length) == 0) {
            *(const char **)option->target = strndup(word, length);
            return NULL;
        }
        word += length;
    }
    umx_set_error(0, "expected %s", option->value);
    return umx_last_error();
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
    static const struct {
        const char *name;
        double bytes;
    } units[] = {
        {"", 1},       {"B", 1},        {"kB", 1e3},     {"MB", 1e6},     {"GB", 1e9},
        {"TB", 1e12},  {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40},
        {"K", 0x1p10}, {"M", 0x1p20},   {"G", 0x1p30},   {"T", 0x1p40},
    };
    char *end;
    double number = strtod(text, &end);
    end += strspn(end, " ");
    for (size_t i = 0; i < UMX_COUNT(units); i++) {
        double bytes = number * units[i].bytes;
        if (strcasecmp(end, units[i].name) == 0 && bytes >= 1 && bytes <= 0x1p50) {
            *(size_t *)option->target = (size_t)bytes;
            return NULL;
        }
    }
    return "expected a size such as 64MiB, 1.5GB or 1e9, up to 1024TiB";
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

void report_check(const struct report_target *target)
{
    struct umx_output output;
    struct stat pipe;
    /* Opening and closing a named pipe would tell its reader that there is no more to come. */
    if (!target->path || (stat(target->path, &pipe) == 0 && S_ISFIFO(pipe.st_mode)))
        return;
    if (umx_output_open(&output, target->path))
        exit_with(EXIT_USAGE, "%s", umx_last_error());
    umx_output_discard(&output);
}

static void dump(const json_t *document, FILE *stream)
{
    json_dumpf(document, stream, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
    fputc('\n', stream);
}

void report_write(const struct report_target *target, const json_t *document)
{
    struct umx_output output;
    umx_status status = target->path ? umx_output_open(&output, target->path) : UMX_OK;
    if (target->path && !status) {
        dump(document, output.stream);
        status = umx_output_commit(&output);
    }
    if (target->json || status) /* The results are not to be lost with the file. */
        dump(document, stdout);
    if (status)
        exit_with(EXIT_USAGE, "%s; the JSON is on standard output instead", umx_last_error());
    if (fflush(stdout) != 0 || ferror(stdout))
        exit_with(EXIT_USAGE, "cannot write to standard output: %s", strerror(errno));
}
