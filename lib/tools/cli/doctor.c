#include "base/json.h"
#include "base/spelling.h"
#include "base/util.h"
#include "tools/cli/binaries.h"
#include "tools/cli/commands.h"
#include "tools/doctor/answer.h"
#include "tools/doctor/files.h"
#include "tools/doctor/log.h"
#include "tools/options/memory.h"
#include "tools/options/options.h"
#include "tools/options/protect.h"

#include <errno.h>
#include <strings.h>
#include <sys/stat.h>

struct request {
    struct umx_case *matter;
    struct report_target report;
    const char *log, *root;
    bool spellings, all;
};

static umx_status parse_devices(const struct option_spec *option, const char *text)
{
    struct umx_devices *devices = option->target;
    do {
        text += strspn(text, UMX_BLANKS);
        size_t length = umx_device_name_length(text);
        struct umx_target target = binaries_device(umx_text("%.*s", (int)length, text).text);
        if (umx_devices_add(devices, &target) < 0)
            return umx_fail(UMX_ERR_OVERFLOW, "more different devices than the limit of 64");
        text += length + strspn(text + length, UMX_LIST_SEPARATORS ";");
    } while (*text);
    devices->source = "option";
    return UMX_OK;
}

static umx_status parse_release(const struct option_spec *option, const char *text)
{
    struct umx_release *release = option->target;
    text += strncasecmp(text, "rocm", 4) == 0 ? 4 : 0;
    text += strspn(text, "-/ v");
    *release = (struct umx_release){umx_release_scan(text), {"--rocm"}};
    bool whole = strchr(text, '.') || !text[strspn(text, "0123456789")];
    return parse_expect(release->number && whole, "a release such as 6.2 or 5.7.1");
}

static int parse(struct request *request, int argc, char **argv)
{
    const struct option_spec options[] = {
        {"log", "FILE", parse_input, &request->log,
         "read the log of a failure (- is standard input); if you also name a program, check it "
         "against the GPUs in the log"},
        {"device", "GPU", parse_devices, &request->matter->devices,
         "a target id or a product such as mi250x, or a list of them (default: this machine's)"},
        {"rocm", "VERSION", parse_release, &request->matter->release,
         "the ROCm release that will run the program (default: the release that the program would "
         "load here)"},
        {"spellings", NULL, parse_flag, &request->spellings,
         "also show the rebuild command for CMake, Cray's CC, older hipcc, OpenMP and PyTorch"},
        {"all", NULL, parse_flag, &request->all,
         "show every finding and note, not only the first few"},
        {"sysroot", "FOLDER", parse_text, &request->root,
         "take the GPUs from FOLDER/sys, a copy of another machine's /sys"},
        REPORT_OPTIONS(&request->report),
        {0},
    };
    const struct command_spec command = {
        "umx doctor", " [FILE|FOLDER]...",
        "Tells whether a program and its libraries hold code for the GPU, and if not, why and how "
        "to fix it. It runs nothing, and needs no GPU and no ROCm. Exit status: 0 runs, 1 fails, 3 "
        "cannot tell.",
        "  umx doctor ./app\n"
        "  umx doctor --device mi250x --rocm 6.2 ./app\n"
        "  umx doctor --device gfx942:sramecc+:xnack+ ~/venv\n"
        "  umx doctor --log slurm-48211.out\n"
        "  AMD_LOG_LEVEL=3 ./app 2>&1 | umx doctor --log -\n",
        options};
    struct stat folder;
    int first = parse_options(&command, argc, argv, false);
    if (first == argc && !request->log)
        exit_with(EXIT_USAGE, "name a program, or a log with --log; see `umx doctor --help`");
    if (request->root && (stat(request->root, &folder) != 0 || !S_ISDIR(folder.st_mode)))
        exit_with(EXIT_USAGE, "--sysroot '%.200s' is not a folder", request->root);
    return first;
}

static void read_log(const struct request *request, bool with_files)
{
    FILE *log = umx_is_standard(request->log) ? stdin : fopen(request->log, "re");
    if (!log)
        exit_with(EXIT_USAGE, "%.300s: %s", request->log, strerror(errno));
    if ((with_files ? umx_case_setting_of_log : umx_case_of_log)(request->matter, log))
        exit_with(EXIT_USAGE, "%.300s: %s", request->log, umx_last_error());
    fclose(log);
}

int command_doctor(int argc, char **argv)
{
    struct request request = {.matter = or_out_of_memory(umx_case_new())};
    int first = parse(&request, argc, argv);
    binaries_take(argv + first, (size_t)(argc - first));
    if (request.root)
        protect_folder(umx_text("%s/sys", request.root).text);
    exit_if_failed(report_check(&request.report));
    if (request.log)
        read_log(&request, first < argc);
    if (first < argc)
        exit_if_failed(umx_case_of_files(request.matter, argv + first, (size_t)(argc - first),
                                         request.root ? request.root : ""));

    json_t *answer = umx_answer(request.matter, request.spellings);
    if (!request.report.json)
        umx_answer_print(answer, request.all, stdout);
    exit_if_failed(report_write(&request.report, answer));
    const char *verdict = umx_json_get_text(answer, "verdict");
    int status = strcmp(verdict, umx_verdict_name(UMX_RUNS)) == 0    ? EXIT_FINE
                 : strcmp(verdict, umx_verdict_name(UMX_FAILS)) == 0 ? EXIT_PROBLEM
                                                                     : EXIT_CANNOT_TELL;
    json_decref(answer);
    umx_case_free(request.matter);
    return status;
}
