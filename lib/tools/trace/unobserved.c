#include "tools/trace/unobserved.h"

#include "base/json.h"
#include "base/text.h"
#include "tools/trace/checks.h"
#include "tools/trace/coverage.h"
#include "tools/trace/reading.h"

void unobserved(json_t *document, const char *sentence)
{
    json_t *list = json_object_get(document, "unobserved"), *known;
    size_t i;
    json_array_foreach (list, i, known)
        if (strcmp(json_string_value(known), sentence) == 0)
            return;
    json_array_append_new(list, umx_json_text(sentence));
}

void unobserved_gaps(json_t *document, unsigned bits)
{
    static const struct {
        void (*add)(json_t *document, const char *sentence);
        const char *sentence;
    } gaps[GAPS] = {
        [GAP_CUDA] = {coverage_add_reason,
                      "The program loaded CUDA, and no allocation or launch of it was traced. "
                      "That needs an NVIDIA GPU, no --emulate, and no other tool in "
                      "CUDA_INJECTION64_PATH. With no GPU, convert the source with hipify-perl "
                      "and use --emulate, as umx's docs/guide/cuda.md shows."},
        [GAP_NO_CUPTI] = {coverage_add_reason,
                          "The program used CUDA, and none of its allocations, copies and launches "
                          "were seen, because CUPTI was not found. It comes with the CUDA toolkit: "
                          "set CUDA_HOME to that, or UMX_CUPTI to the path of libcupti.so."},
        [GAP_CUPTI_REFUSED] = {coverage_add_reason,
                               "The program used CUDA, and none of its allocations, copies and "
                               "launches were seen, because CUPTI did not start. Run it under no "
                               "other profiler, and set UMX_CUPTI to a libcupti.so that is not "
                               "newer than the driver."},
        [GAP_CUDA_CALLS] = {coverage_add_reason,
                            "The program used a rare form of a CUDA copy, prefetch or launch, such "
                            "as a batch, which is not traced. The JSON's calls[] name it."},
        [GAP_MANAGED_VARIABLES] = {unobserved, "The program's __managed__ variables, and which "
                                               "kernels use them."},
        [GAP_OPENMP] = {coverage_add_reason,
                        "The program's OpenMP offload runtime does not report its work to the "
                        "tracer. That needs LLVM 17 or later, or a compiler that is built on it, "
                        "and no other OMPT tool linked into the program."},
        [GAP_ON_HOST] = {coverage_add_reason,
                         "A target region ran on the CPU, since OpenMP could not use a GPU for it. "
                         "`umx doctor PROGRAM` tells whether the program has code for this GPU."},
        [GAP_MAPPERS] = {coverage_add_reason,
                         "The program has a `declare mapper`. From its first use on, maps were not "
                         "checked for stale data."},
        [GAP_MANY_MAPS] =
            {coverage_add_reason,
             "More than 65,536 variables were mapped at once. From then on, maps were "
             "not checked for stale data."},
        [GAP_STALE_DATA] = {unobserved, "Some of the CPU's reads of data that were not copied back "
                                        "from the GPU. This concerns data on the stack, in small "
                                        "arrays, and in the first and last page of a large array."},
        [GAP_HSA] = {coverage_add_reason,
                     "The program used the GPU through HSA, and not through a shared HIP library. "
                     "Those allocations and launches are not traced."},
        [GAP_ARRAYS] = {unobserved, "The HIP arrays that the program made: their use and leaks."},
        [GAP_VIRTUAL] = {unobserved, "In memory from hipMemCreate and hipMemMap: its grain, leaks "
                                     "and unset bytes, and races between two mappings of it."},
        [GAP_IMPORTED] = {unobserved, "The memory that the program imported from another API: its "
                                      "grain, use and lifetime."},
        [GAP_SHARED] = {coverage_add_reason,
                        "The program shared memory between processes. umx does not compare one "
                        "process's accesses with another's. So for that memory it did not check "
                        "races between processes, reads of unset bytes, use after the owner's "
                        "free, or small overruns of an imported block."},
        [GAP_STREAM_VALUES] = {unobserved, "The values that the program's streams wrote or waited "
                                           "for, as with hipStreamWriteValue32."},
        [GAP_GRAPHS] = {unobserved, "The copies, fills and allocations in the graphs that were "
                                    "launched, and some of the races between their nodes."},
        [GAP_GRAPH_ORDER] = {unobserved,
                             "Races with graphs. Some graphs contain events or host functions, so "
                             "umx assumed that every graph ended as soon as it was launched."},
        [GAP_MANY_STREAMS] = {coverage_add_reason,
                              "More than 64 streams or 4096 events had work "
                              "at once, and the oldest was not checked for races."},
        [GAP_WAITING_KERNEL] = {unobserved, "Races with a kernel that waited for the host or for "
                                            "another kernel, and the CPU's accesses while it ran."},
        [GAP_SHARED_PAGES] = {unobserved, "Some of the CPU's races on the stack, in static data "
                                          "and in pages that several blocks from malloc share."},
        [GAP_NOT_SERVED] = {coverage_add_reason,
                            "The emulator could not serve something that the program asked for, so "
                            "that part did not run. A line on standard error that starts with "
                            "`umx-emu:` says what it was."},
        [GAP_OTHER_THREAD] =
            {unobserved,
             "The CPU's accesses while another thread was in a call of the GPU runtime."},
        [GAP_COARSE_FLAG] =
            {coverage_add_reason,
             "A kernel seems to set or poll a flag in another GPU's coarse-grained memory, such as "
             "memory from hipMalloc. The checks assume that the flag orders the two kernels, but "
             "such memory is coherent only between kernels, and not while they run. Use "
             "fine-grained memory for a flag and its data."},
        [GAP_CPU_EFFORT] = {coverage_add_reason,
                            "The CPU made too many accesses near memory that unfinished GPU work "
                            "uses, so not all of them were checked for races."},
    };
    for (unsigned gap = 0; gap < GAPS; gap++)
        if (bits >> gap & 1)
            gaps[gap].add(document, gaps[gap].sentence);
}

/** A sentence with a space before it, or nothing. */
static const char *usual_cause_of(int32_t launch_error)
{
    static const struct {
        int32_t error;
        const char *cause;
    } causes[] = {
        {1, " That is hipErrorInvalidValue: check the sizes of the grid and the block, and of "
            "dynamic shared memory."},
        {9, " That is hipErrorInvalidConfiguration: check the sizes of the grid and the block."},
        {400, " That is hipErrorInvalidHandle: check that the stream belongs to the GPU that "
              "hipSetDevice chose last."},
        {720, " That is hipErrorCooperativeLaunchTooLarge: all its blocks must fit on the GPU at "
              "once."},
    };
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++)
        if (causes[i].error == launch_error)
            return causes[i].cause;
    return "";
}

static void add_failed_work(json_t *document, const struct process *process)
{
    if (process->faulted)
        coverage_add_reason(document, "The GPU faulted, and no later work could run on it.");
    else if (process->gpu_error)
        coverage_add_reason(document, umx_text("A kernel failed with HIP error %d, and no later "
                                               "work could run on the GPU.",
                                               process->gpu_error)
                                          .text);
    else if (process->halted)
        coverage_add_reason(document, "A kernel failed, as by an assert(), and no later work could "
                                      "run on the GPU.");
    if (process->missed_code && !process->lacks_code)
        coverage_add_reason(document, "The program asked for a kernel or a module, and HIP found "
                                      "no code object for this GPU. `umx doctor FILE` tells why.");
    if (process->lacks_code && (process->failed_launches || !process->exited))
        coverage_add_reason(document,
                            "A kernel could not be launched, because HIP found no code object for "
                            "this GPU. `umx doctor PROGRAM` tells why, and the fix.");
    else if (process->failed_launches)
        coverage_add_reason(document,
                            umx_text("HIP refused to launch a kernel %s, first with error %d.%s",
                                     umx_text_count(process->failed_launches, "time").text,
                                     process->launch_error, usual_cause_of(process->launch_error))
                                .text);
}

static void add_ending(json_t *document, const struct process *process)
{
    if (process->exited) {
        if (process_has_lost_gpu(process))
            unobserved(document, "Leaks: nothing can be freed after a kernel has failed.");
        return;
    }
    unobserved(document, UNOBSERVED_NO_EXIT);
}

/* On HIP 5, exit() does not wait for the GPU. */
static void add_kernels_not_run(json_t *document, const struct process *process)
{
    if (!process->exited || process->failed_launches || process_has_lost_gpu(process))
        return;
    MAP_FOREACH (const struct kernel, kernel, &process->kernels)
        if (kernel->runs < kernel->launches)
            coverage_add_reason(document, "A kernel was launched and did not run. The program "
                                          "ended first, or only captured it in a graph.");
}

static void add_kernel_limits(json_t *document, const struct process *process)
{
    if (process->kernels.first)
        unobserved(document,
                   "What kernels touch. umx sees only their arguments, and not memory that they "
                   "reach through pointers stored in memory. --emulate sees every access.");
    if (process->opaque_launches)
        unobserved(document, "The arguments of some launches, such as those of graphs.");
    if (process->opaque_launches && !process->lacks_code && !process_has_lost_gpu(process))
        coverage_add_reason(document,
                            "Some launches, such as those of graphs, were not checked, because umx "
                            "cannot read their arguments. --emulate checks them.");
}

void unobserved_checks(json_t *document, const struct run *run)
{
    for (const struct check_name *check = check_names; check->name; check++)
        if (!(run->checks & check->check))
            unobserved(document,
                       umx_text("%s: --check leaves out `%s`.", check->finds, check->name).text);
}

static void add_check_limits(json_t *document, const struct run *run)
{
    unobserved_checks(document, run);
    if (!run->witnessed)
        unobserved(document, "Races, overruns that do not fault and reads of unset memory, beyond "
                             "what calls and arguments suggest. --emulate checks every access.");
    else if (run->checks & CHECK_RACES)
        unobserved(document, "Races within one kernel, or between the host's threads.");
    if (run->witnessed && run->checks & CHECK_BOUNDS)
        unobserved(document, "Overruns that land far past the end of a block, and overruns of "
                             "malloc blocks under 4 KiB.");
}

static void add_map_limits(json_t *document, const struct run *run)
{
    if (!run->witnessed)
        unobserved(document, "Wrong maps, and races between directives. --emulate finds them.");
    else if (~run->checks & (CHECK_RACES | CHECK_UNSET))
        unobserved(document,
                   "Some or all wrong maps: --check needs `races` and `uninitialised` for them.");
    else
        unobserved(document, "Wrong maps of `declare target` variables, and of data whose GPU "
                             "address the program has asked for, such as with use_device_ptr.");
}

void unobserved_in_process(json_t *document, const struct run *run, const struct process *process)
{
    static const char *const events[] = {
        [UMX_EVENTS_UNAVAILABLE] = "Faults and migrations: the driver offers no events.",
        [UMX_EVENTS_DROPPED] = "Some faults and migrations: the driver dropped events, so their "
                               "counts are lower bounds.",
        [UMX_EVENTS_UNVERIFIED] = "Whether the driver dropped events: its counters are unreadable.",
    };
    unobserved_gaps(document, process->gaps);
    add_ending(document, process);
    if (!process->runtime.processor[0] && process->apis == 1u << API_OPENMP) {
        coverage_add_reason(document, "OpenMP found no GPU that the program has code for. With no "
                                      "GPU in the machine, --emulate provides one.");
        return;
    }
    if (!process->runtime.processor[0]) {
        unobserved(document, "Anything on a GPU: HIP found none. --emulate provides one.");
        coverage_add_reason(document, COVERAGE_NO_GPU);
        return;
    }
    if (process_has_one_memory(process) && process->events == UMX_EVENTS_UNAVAILABLE)
        unobserved(document, "Page faults: the driver offers no events.");
    else if (events[process->events])
        unobserved(document, events[process->events]);
    add_failed_work(document, process);
    add_check_limits(document, run);
    if (process->apis >> API_OPENMP & 1)
        add_map_limits(document, run);
    if (run->witnessed)
        add_kernels_not_run(document, process);
    else
        add_kernel_limits(document, process);
}

static bool any_site_has_a_line(const json_t *list)
{
    json_t *item;
    size_t i;
    json_array_foreach (list, i, item)
        if (json_object_get(json_object_get(item, "site"), "line"))
            return true;
    return false;
}

/* For a process that made no HIP call. If the whole program failed, the coverage says that
 * instead. */
static void add_idle_process(json_t *document, const struct run *run, const struct process *process)
{
    unobserved_gaps(document, process->gaps);
    if (process->introduced && !process->forked && !process->exited && !process->replaced &&
        run->ended && run->status == 0)
        coverage_add_reason(document,
                            "A process that had loaded a GPU runtime made no call and did not "
                            "reach exit(). If it printed hipErrorNoBinaryForGpu, `umx "
                            "doctor` tells why.");
}

void unobserved_in_run(json_t *document, const struct run *run, const struct model *model,
                       const struct code *code)
{
    const json_t *calls = json_object_get(document, "calls");
    for (const struct process *process = model->first; process; process = process->next)
        if (!process->has_runtime)
            add_idle_process(document, run, process);
    if (run->left_running)
        coverage_add_reason(document, "The program left a process running, and the trace ends "
                                      "before it does. In a script, end with `wait`.");
    if (!run->was_loaded && !model->first)
        coverage_add_reason(
            document, "The tracer never started in the program. The program ended before that, or "
                      "it is statically linked or setuid, so that LD_PRELOAD has no effect.");
    if (!json_array_size(calls) && trace_uses(document, "openmp"))
        unobserved(document, "Any OpenMP directive on a GPU.");
    else if (!json_array_size(calls))
        unobserved(document, "Any HIP call. The program made none on this host, linked HIP "
                             "statically, or ran without LD_PRELOAD.");
    else if (!run->has_lines)
        unobserved(document, "Files and lines: addr2line, from binutils, is not on PATH.");
    else if (!any_site_has_a_line(calls) &&
             !any_site_has_a_line(json_object_get(document, "allocations")))
        unobserved(document, "Files and lines: build with -g or -gline-tables-only for them.");
    if (code->failure)
        unobserved(document, umx_text("Which kernels contain FP atomics: %s.",
                                      json_string_value(code->failure))
                                 .text);
    if (code->failure && !run->witnessed)
        coverage_add_reason(document, "Some kernels' code could not be read, so their FP atomics "
                                      "were not checked.");
}
