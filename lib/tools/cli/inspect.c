#include "tools/doctor/inspect.h"

#include "tools/cli/binaries.h"
#include "tools/cli/commands.h"
#include "tools/options/options.h"

static bool is_whole(const json_t *listing)
{
    json_t *file;
    size_t i;
    json_array_foreach (json_object_get(listing, "files"), i, file)
        if (json_object_size(json_object_get(file, "unsearched")))
            return false;
    return json_array_size(json_object_get(listing, "errors")) == 0;
}

int command_inspect(int argc, char **argv)
{
    struct umx_inspect_options settings = {0};
    struct report_target report = {0};
    struct umx_target device;
    bool all = false;
    const struct option_spec options[] = {
        {"all", NULL, parse_flag, &all, "list each code object and function, not a summary"},
        {"libraries", NULL, parse_flag, &settings.libraries,
         "also read the shared libraries that the files need"},
        {"atomics", NULL, parse_flag, &settings.atomics,
         "name the kernels that hold hardware FP atomics or CAS loops (needs comgr)"},
        {"device", "GPU", parse_text, &settings.device,
         "with --atomics, search only the code for this processor or product"},
        REPORT_OPTIONS(&report),
        {0},
    };
    const struct command_spec command = {
        "umx inspect", " FILE|FOLDER...",
        "Lists the AMD GPU code objects in programs, libraries, objects, archives, bundles and "
        ".hsaco files, by target, version and size. It needs no GPU and runs nothing.",
        "  umx inspect ./app\n"
        "  umx inspect --all libsolver.a\n"
        "  umx inspect --atomics --libraries --device mi250x ./app\n",
        options};
    int first = parse_options(&command, argc, argv, false);
    if (first == argc)
        exit_with(EXIT_USAGE, "name a file to inspect; see `umx inspect --help`");
    if (settings.device && !settings.atomics)
        exit_with(EXIT_USAGE,
                  "--device works only with --atomics; `umx doctor` compares files with a GPU");
    if (settings.device) {
        device = binaries_device(settings.device);
        settings.device = device.processor;
    }
    binaries_take(argv + first, (size_t)(argc - first));
    exit_if_failed(report_check(&report));

    json_t *listing;
    exit_if_failed(umx_inspect(argv + first, (size_t)(argc - first), &settings, &listing));
    if (!report.json)
        umx_inspect_print(listing, all, stdout);
    exit_if_failed(report_write(&report, listing));
    bool whole = is_whole(listing);
    json_decref(listing);
    return whole ? EXIT_FINE : EXIT_CANNOT_TELL;
}
