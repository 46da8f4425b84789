#include "base/json.h"
#include "base/text.h"
#include "tools/cli/commands.h"
#include "tools/launch/emulation.h"
#include "tools/launch/locate.h"
#include "tools/options/options.h"
#include "tools/options/protect.h"
#include "tools/results/machine.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { INFO_VERSION = 1 };

/* The emulator has to be preloaded when a process starts, so umx starts itself again. */
static void restart_on_emulator(struct emulation emulation, const struct report_target *report)
{
    struct location self;
    exit_if_failed(locate_self(&self));
    const char *words[6] = {self.path, "info"};
    size_t count = 2;
    if (report->json)
        words[count++] = "--json";
    if (report->path) {
        words[count++] = "--output";
        words[count] = report->path;
    }
    emulation.alone = true;
    exit_if_failed(emulation_enter(&emulation));
    execv(self.path, (char **)words);
    exit_with(EXIT_CANNOT_TELL, "cannot run %s: %s", self.path, strerror(errno));
}

int command_info(int argc, char **argv)
{
    struct report_target report = {0};
    const char *root = NULL;
    bool emulate = false;
    struct emulation emulation = {0};
    const struct option_spec options[] = {
        {"emulate", NULL, parse_flag, &emulate, "describe the emulated machine"},
        {"sysroot", "FOLDER", parse_text, &root,
         "describe another machine, from a copy of its /sys in FOLDER/sys"},
        EMULATION_OPTIONS(&emulation),
        REPORT_OPTIONS(&report),
        {0},
    };
    const struct command_spec command = {
        "umx info", "",
        "Lists the GPUs with their target ids, NUMA nodes and links, tells which XNACK mode "
        "is in effect and why, and gives a numactl line for each GPU.",
        "  umx info\n  HSA_XNACK=1 umx info\n  srun -n1 umx info --json\n"
        "  umx info --emulate --gpus 8\n",
        options};
    parse_options_only(&command, argc, argv);

    struct stat folder;
    umx_machine here = UMX_MACHINE_INIT;
    if (root && emulate)
        exit_with(EXIT_USAGE, "give --sysroot or --emulate, not both");
    if (!emulate && emulation_is_customised(&emulation))
        exit_with(EXIT_USAGE, "the emulator's options need --emulate");
    if (root && (stat(root, &folder) != 0 || !S_ISDIR(folder.st_mode)))
        exit_with(EXIT_USAGE, "--sysroot '%.200s' is not a folder", root);
    if (emulate)
        restart_on_emulator(emulation, &report);
    if (!root)
        exit_if_failed(umx_machine_query(&here));
    if (root)
        protect_folder(umx_text("%s/sys", root).text);
    exit_if_failed(report_check(&report));

    json_t *document = umx_json_document("umx-info", INFO_VERSION);
    json_t *machine = umx_machine_json(root);
    json_object_set_new(document, "machine", machine);
    if (!report.json)
        umx_machine_print(machine, stdout);
    exit_if_failed(report_write(&report, document));
    json_decref(document);
    return EXIT_FINE;
}
