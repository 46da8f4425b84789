#include "base/util.h"
#include "core/alloc/leaks.h"
#include "tools/cli/commands.h"
#include "tools/launch/emulation.h"
#include "tools/options/options.h"

#include <umx.h>

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"survey", command_survey, "probe how each kind of memory behaves, on the GPU or the emulator"},
    {"info", command_info, "list the GPUs, their XNACK mode and their nearest cores"},
    {"trace", command_trace, "record a program's allocations, and find its memory hazards"},
    {"advise", command_advise, "choose an allocation strategy for a buffer; this needs no GPU"},
    {"try", command_try, "run a program with other allocation strategies, and rank them"},
    {"report", command_report, "make one page from surveys and traces, and compare nodes"},
    {"doctor", command_doctor, "tell why a program finds no code for the GPU, and how to fix it"},
    {"inspect", command_inspect, "list the GPU code in a file, and its FP atomics"},
    {"emulate", command_emulate, "run a HIP program on an emulated AMD GPU, or a node of them"},
};

static void print_usage(FILE *stream)
{
    fputs("Usage: umx COMMAND [OPTION]...\nExplore unified memory and XNACK on AMD GPUs.\n\n",
          stream);
    for (size_t i = 0; i < UMX_COUNT(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\nExamples:\n"
          "  umx survey\n"
          "  umx survey --help\n"
          "  HSA_XNACK=1 umx emulate -- ./app\n\n"
          "Exit status: 0 fine, 1 a problem was found, 2 bad usage or input, 3 cannot tell.\n",
          stream);
}

/* UMX_REPORT is meant for the user's program. umx and its probes contain libumx too, so they would
 * overwrite that file with a list of their own blocks. */
static void keep_off_the_report(const char *command)
{
    bool runs_users_program = strcmp(command, "trace") == 0 || strcmp(command, "emulate") == 0;
    umx_leaks_withhold();
    if (!runs_users_program)
        unsetenv("UMX_REPORT");
}

int main(int argc, char **argv)
{
    keep_off_the_report(argc < 2 ? "" : argv[1]);
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (argc == 3 && strcmp(argv[1], "help") == 0) { /* umx help survey */
        static char help[] = "--help";
        argv[1] = argv[2];
        argv[2] = help;
    }
    emulation_note_command(argc, argv);
    const char *word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_usage(stdout);
        return EXIT_FINE;
    }
    if (strcmp(word, "--version") == 0) {
        printf("umx %s\n", umx_version());
        return EXIT_FINE;
    }
    for (size_t i = 0; i < UMX_COUNT(commands); i++)
        if (strcmp(word, commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    exit_with(EXIT_USAGE, "unknown command '%.200s'; see `umx --help`", word);
}
