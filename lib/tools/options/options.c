#include "tools/options/options.h"

#include "base/text.h"
#include "tools/options/help.h"
#include "tools/options/memory.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 32, FIRST_OPTION = 256 };

static void say(const char *format, va_list arguments)
{
    struct umx_text message = umx_text_of(format, arguments);
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", umx_text_escape(program_invocation_short_name).text,
            umx_text_escape(message.text).text);
}

void warn_that(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void exit_with(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    exit(status);
}

void exit_if_failed(umx_status status)
{
    if (status == UMX_ERR_NO_MEMORY) {
        __fpurge(stdout);
        warn_that("%s", umx_last_error());
        exit_out_of_memory();
    }
    bool of_the_machine = status == UMX_ERR_NO_DEVICE || status == UMX_ERR_RUNTIME;
    if (status)
        exit_with(of_the_machine ? EXIT_CANNOT_TELL : EXIT_USAGE, "%s", umx_last_error());
}

/* Fills getopt's table. Returns getopt's code for --output, or 0 if there is no such option. */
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
    table[count] = (struct option){"help", optional_argument, NULL, 'h'};
    return output;
}

int parse_options(const struct command_spec *command, int argc, char **argv, bool stop_early)
{
    struct option table[MAX_OPTIONS + 2] = {{0}};
    memory_guard();
    int output = describe(command->options, table);
    struct umx_text letters = umx_text("%s:h%s", stop_early ? "+" : "", output ? "o:" : "");
    for (int found; (found = getopt_long(argc, argv, letters.text, table, NULL)) != -1;) {
        if (found == 'h') {
            exit_if_failed(help_print(command, optarg));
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
        if (option->parse(option, optarg))
            exit_with(EXIT_USAGE, "--%s '%.200s': %s", option->name, optarg, umx_last_error());
    }
    return optind;
}

void parse_options_only(const struct command_spec *command, int argc, char **argv)
{
    int first = parse_options(command, argc, argv, false);
    if (first < argc)
        exit_with(EXIT_USAGE, "unexpected '%.200s'; see `%s --help`", argv[first], command->name);
}
