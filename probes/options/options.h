/* What the command and the probes share: options from one table, exit statuses and JSON output. */
#ifndef UMX_OPTIONS_OPTIONS_H
#define UMX_OPTIONS_OPTIONS_H

#include <jansson.h>
#include <stdbool.h>

enum { EXIT_FINE, EXIT_PROBLEM, EXIT_USAGE, EXIT_CANNOT_TELL };

/** Prints "program: message" on standard error, and exits. */
_Noreturn void exit_with(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

struct option_spec {
    const char *name;  /**< Without its dashes. "output" also answers to -o. */
    const char *value; /**< For the help, or NULL for a flag. For a choice, its words with |. */
    /** Stores the value at @c target. @return NULL, or what was expected instead. */
    const char *(*parse)(const struct option_spec *option, const char *text);
    void *target;
    const char *help;
};

struct command_spec {
    const char *name;
    const char *operands;
    const char *summary;
    const char *examples;
    const struct option_spec *options; /**< Up to one with no name. */
};

/** Parses the options and returns the index of the first operand, having moved the operands to the
 *  end. It exits after --help and after a mistake.
 *  @param stop_early  The first operand ends the options, as a program to run does. */
int parse_options(const struct command_spec *command, int argc, char **argv, bool stop_early);

/** The same for a command that takes no operands. */
void parse_options_only(const struct command_spec *command, int argc, char **argv);

const char *parse_flag(const struct option_spec *option, const char *text);       /* bool */
const char *parse_text(const struct option_spec *option, const char *text);       /* char * */
const char *parse_choice(const struct option_spec *option, const char *text);     /* char * */
const char *parse_index(const struct option_spec *option, const char *text);      /* int >= 0 */
const char *parse_samples(const struct option_spec *option, const char *text);    /* int */
const char *parse_seconds(const struct option_spec *option, const char *text);    /* double */
const char *parse_size(const struct option_spec *option, const char *text);       /* size_t */
const char *parse_block_size(const struct option_spec *option, const char *text); /* size_t */
const char *parse_kinds(const struct option_spec *option, const char *text);      /* umx_kind_set */

/** The target of parse_names(): bit i of @c chosen stands for @c names[i]. */
struct name_set {
    const char *const *names; /**< Up to a NULL. */
    unsigned chosen;
};
const char *parse_names(const struct option_spec *option, const char *text);

/** Where a command's JSON document goes. */
struct report_target {
    bool json;
    const char *path;
};

/* clang-format off */
#define REPORT_OPTIONS(target)                                                                     \
    {"json", NULL, parse_flag, &(target)->json, "write JSON to standard output"},                  \
    {"output", "FILE", parse_text, &(target)->path,                                                \
     "write JSON to FILE; %h, %r, %p are the host, rank and process id"}
/* clang-format on */

/** Exits now if the file could not be written later. */
void report_check(const struct report_target *target);

/** Writes the document wherever it was asked for, and exits if that fails. */
void report_write(const struct report_target *target, const json_t *document);

#endif
