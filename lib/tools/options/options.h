/* What the command and the probes share: options from one table, exit statuses and JSON output. */
#ifndef UMX_OPTIONS_OPTIONS_H
#define UMX_OPTIONS_OPTIONS_H

#include "base/error.h"
#include "base/text.h"

#include <umx.h>

#include <jansson.h>
#include <stdbool.h>

enum { EXIT_FINE, EXIT_PROBLEM, EXIT_USAGE, EXIT_CANNOT_TELL };

/** Prints "program: message" on standard error, with its control characters spelt out. */
void warn_that(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** Prints a message as warn_that() does, and exits. Only the commands may call it; other code
 *  returns a status (base/error.h). */
_Noreturn void exit_with(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** Prints umx_last_error() and exits, unless @p status is UMX_OK. The exit status is
 *  EXIT_CANNOT_TELL if the machine is the cause (no memory, no GPU or a failed system call), and
 *  EXIT_USAGE otherwise. */
void exit_if_failed(umx_status status);

struct option_spec {
    const char *name; /**< The name without its dashes. "output" also has the short form -o. */
    /** The value's name in the help, or NULL for a flag. For a choice, it is the words with |
     *  between them. */
    const char *value;
    /** Stores the value at @c target. On failure, the message says what was expected. */
    umx_status (*parse)(const struct option_spec *option, const char *text);
    void *target;
    const char *help;
};

struct command_spec {
    const char *name;
    const char *operands;
    const char *summary;
    const char *examples;
    const struct option_spec *options; /**< The list ends with an entry whose name is NULL. */
};

/** Parses the options, moves the operands to the end of @p argv, and returns the index of the first
 *  operand. It exits after --help and after a mistake. It also calls memory_guard().
 *  @param stop_early  Stop at the first operand. Use this if the operands are a program and its own
 *  options. */
int parse_options(const struct command_spec *command, int argc, char **argv, bool stop_early);

/** Parses the options of a command that takes no operands. */
void parse_options_only(const struct command_spec *command, int argc, char **argv);

/** A helper for parsers. Unless @p good, it fails with the message "expected " and @p what. */
umx_status parse_expect(bool good, const char *what);

umx_status parse_flag(const struct option_spec *option, const char *text);       /* bool */
umx_status parse_text(const struct option_spec *option, const char *text);       /* char * */
umx_status parse_choice(const struct option_spec *option, const char *text);     /* char * */
umx_status parse_mode(const struct option_spec *option, const char *text);       /* char * */
umx_status parse_index(const struct option_spec *option, const char *text);      /* int >= 0 */
umx_status parse_samples(const struct option_spec *option, const char *text);    /* int */
umx_status parse_seconds(const struct option_spec *option, const char *text);    /* double */
umx_status parse_size(const struct option_spec *option, const char *text);       /* size_t */
umx_status parse_block_size(const struct option_spec *option, const char *text); /* size_t */
umx_status parse_kinds(const struct option_spec *option, const char *text);      /* umx_kind_set */

/** Parses the name of a file to read, or "-" for standard input, into a char *. It also protects
 *  the file from being overwritten by an output. */
umx_status parse_input(const struct option_spec *option, const char *text);

/** Protects an input file that is given as an operand. It fails if standard input is named
 *  twice. */
umx_status take_input(const char *path);

/** The target of parse_names(): bit i of @c chosen stands for @c names[i]. */
struct name_set {
    const char *const *names; /**< The list ends with NULL. */
    unsigned chosen;
};
umx_status parse_names(const struct option_spec *option, const char *text);

/** Joins a list of names that ends with NULL into one text, for an option's help. */
struct umx_text names_listed(const char *const *names, const char *separator);

/** Where a command's document goes. */
struct report_target {
    bool json;        /**< As JSON, to standard output. */
    const char *path; /**< A pattern as in base/output.h, or NULL. */
    void (*write)(const json_t *document, FILE *stream); /**< Writes the file. NULL means JSON. */
    /** An array of the document that is made while it is written, or NULL. */
    const struct umx_json_series *series;
};

/** Parses -o into a struct report_target. "-" means the same as --json. */
umx_status parse_output(const struct option_spec *option, const char *text);

/* clang-format off */
#define REPORT_OPTIONS(target)                                                                     \
    {"json", NULL, parse_flag, &(target)->json, "write JSON to standard output"},                  \
    {"output", "FILE", parse_output, (target),                                                     \
     "write JSON to FILE, or to standard output for -; %h, %r, %p are the host, rank and "         \
     "process id"}
/* clang-format on */

/** Checks an output file before the work starts. It fails if the file cannot be written, or must
 *  not be overwritten (options/protect.h). Call it once for each output, after the inputs are
 *  known. */
umx_status output_check(const char *option, const char *pattern);
umx_status report_check(const struct report_target *target);

/** Writes the document wherever it was asked for, and on failure leaves an earlier file as it was.
 */
umx_status report_write(const struct report_target *target, const json_t *document);

/** Returns an ending such that @p path followed by it is not an existing file. It tries @p ending,
 *  and then @p ending with -2, -3 and so on. The ending comes after any ".json", so `umx report
 *  FOLDER` does not read that file. */
struct umx_text output_free_ending(const char *path, const char *ending);

#endif
