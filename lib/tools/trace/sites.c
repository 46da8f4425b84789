#include "tools/trace/sites.h"

#include "base/json.h"
#include "base/text.h"
#include "base/util.h"
#include "tools/trace/code.h"
#include "tools/trace/model/frames.h"
#include "tools/trace/model/hazards.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>

enum { OFFSETS_PER_COMMAND = 4000, COMMAND_NOT_FOUND = 127 };

#define OFFSET "0x%" PRIx64

/* Prefer llvm-addr2line, which comes with ROCm's compiler. The addr2line of binutils 2.40 loses
 * inlined calls in clang's DWARF 5. */
#define ADDR2LINE                                                        \
    "exec 2>/dev/null </dev/null; unset DEBUGINFOD_URLS; "               \
    "for folder in /usr/lib/llvm-*/bin; do PATH=$PATH:$folder; done; "   \
    "PATH=${ROCM_PATH:-/opt/rocm}/llvm/bin:/usr/lib/llvm-15/bin:$PATH; " \
    "\"$(command -v llvm-addr2line || echo addr2line)\""

/** Adds the frames of a site to @p modules. That object is keyed by path and then by offset, and
 *  each value is an array of places that addr2line will fill. */
static void want(json_t *modules, struct name *site)
{
    if (!site || site->json)
        return;
    site->json = json_object();
    site->is_site = true;
    for (struct frame frame = {0}; frames_next(site, &frame);) {
        if (!*frame.module || frames_is_source(frame) || frames_is_plumbing(frame.module))
            continue;
        if (!json_object_get(modules, frame.module))
            json_object_set_new_nocheck(modules, frame.module, json_object());
        json_object_set_new(json_object_get(modules, frame.module),
                            umx_text(OFFSET, frame.offset).text, json_array());
    }
}

/* "file:line", perhaps with " (discriminator 2)" after it. */
static void set_line(json_t *place, char *text)
{
    char *colon = strrchr(text, ':');
    long line = colon ? strtol(colon + 1, NULL, 10) : 0;
    if (line <= 0 || *text == '?')
        return;
    *colon = '\0';
    umx_json_set_text(place, "file", text);
    umx_json_set_count(place, "line", (uint64_t)line);
}

/* addr2line prints each offset. Then, for each inlined call, it prints a line with the function and
 * a line with the file. */
static void read_answers(FILE *answers, json_t *offsets)
{
    json_t *places = NULL, *place = NULL;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, answers) > 0) {
        line[strcspn(line, "\n")] = '\0';
        if (place) {
            set_line(place, line);
            json_array_append_new(places, place);
            place = NULL;
        } else if (strncmp(line, "0x", 2) == 0) {
            places =
                json_object_get(offsets, umx_text(OFFSET, (uint64_t)strtoull(line, NULL, 16)).text);
        } else {
            place = json_object();
            if (*line != '?')
                umx_json_set_text(place, "function", code_fortran_name(line));
        }
    }
    if (!feof(answers) && errno == ENOMEM)
        model_out_of_memory();
    json_decref(place);
    free(line);
}

/** Runs addr2line on a batch of offsets that starts at @p next, and moves @p next past the
 *  batch. */
static bool ask(const char *module, json_t *offsets, void **next)
{
    char *command;
    size_t length;
    FILE *words = open_memstream(&command, &length);
    if (!words || setenv("UMX_MODULE", module, 1) != 0)
        model_out_of_memory();
    fputs(ADDR2LINE " -afiC -e \"$UMX_MODULE\"", words);
    for (int i = 0; *next && i < OFFSETS_PER_COMMAND; i++) {
        fprintf(words, " %s", json_object_iter_key(*next));
        *next = json_object_iter_next(offsets, *next);
    }
    if (ferror(words) || fclose(words) != 0 || !command)
        model_out_of_memory();
    FILE *answers = popen(command, "re");
    if (!answers && errno == ENOMEM)
        model_out_of_memory();
    free(command);
    if (!answers)
        return false;
    read_answers(answers, offsets);
    return WEXITSTATUS(pclose(answers)) != COMMAND_NOT_FOUND;
}

static json_t *finish_place(const json_t *found, struct frame frame, bool is_gpu_code)
{
    if (is_gpu_code) /* Its module is a temporary file. */
        frame.module = "(GPU code)";
    json_t *place = found ? json_deep_copy(found) : json_object();
    const char *file = umx_json_get_text(place, "file");
    struct umx_text text = umx_text("%s+" OFFSET, basename(frame.module), frame.offset);
    if (*file)
        text =
            umx_text("%s:%lld", basename(file), json_integer_value(json_object_get(place, "line")));
    umx_json_set_text(place, "text", text.text);
    umx_json_set_text(place, "module", frame.module);
    umx_json_set_text(place, "offset", umx_text(OFFSET, frame.offset).text);
    return place;
}

/* Gives the first frame the source position of its OpenMP directive. The compiler's path for the
 * file can be relative, so addr2line's is kept if the names agree. A directive with nowait is
 * called from functions that the compiler generates. Their names start with a dot, and they are
 * left out. */
static void add_source(json_t *stack, const struct name *site)
{
    struct frame source = {0};
    json_t *place = json_array_get(stack, 0);
    if (!place || !frames_next(site, &source) || !frames_is_source(source))
        return;
    const char *function = strrchr(source.module, JOURNAL_SOURCE_MARK);
    struct umx_text file = umx_text("%.*s", (int)(function - source.module - 1), source.module + 1);
    if (!strchr(file.text, '.')) /* flang 19 knows only the line. */
        file = umx_text("%s", umx_json_get_text(place, "file"));
    if (!*file.text)
        return;
    if (strcmp(basename(umx_json_get_text(place, "file")), basename(file.text)) != 0)
        umx_json_set_text(place, "file", file.text);
    umx_json_set_count(place, "line", source.offset);
    umx_json_set_text(place, "text",
                      umx_text("%s:%" PRIu64, basename(file.text), source.offset).text);
    if (*umx_json_get_text(place, "function") == '.')
        umx_json_set_text(place, "function", function + 1);
    while (*umx_json_get_text(json_array_get(stack, 1), "function") == '.')
        json_array_remove(stack, 1);
}

/** Whether a place is in a library that works on its caller's behalf. */
static bool is_wrapper(const json_t *place)
{
    static const struct {
        const char *key, *pattern;
    } wrappers[] = {
        {"file", "*/include/hip/*"},
        {"file", "*/include/c++/*"},
        {"file", "*/include/thrust/*"},
        {"file", "*/Kokkos_*.[hc]pp"},
        {"file", "*/desul/*"},
        {"file", "*/include/rocprim/*"},
        {"file", "*/cuda_runtime.h"},
        {"file", "*/crt/*"},
        {"file", "*.cudafe1.stub.c"},
        {"function", "*cudaError cuda*<*"},
        {"module", "*/libcuda.so*"},
        {"file", "*/umx.hpp"},
        {"file", "*/umx.f90"},
        {"module", "*/libumx.so*"},
        {"function", "*__device_stub__*"},
        {"function", "umx_*"},
        {"function", "operator new*"},
        {"function", "hipError_t hip*<*"},
    };
    static const char *const spaces[] = {
        "std::", "__gnu_cxx::", "Kokkos::", "umpire::", "RAJA::", "camp::", "thrust::", "amrex::"};
    for (size_t i = 0; i < UMX_COUNT(wrappers); i++)
        if (fnmatch(wrappers[i].pattern, umx_json_get_text(place, wrappers[i].key), 0) == 0)
            return true;
    const char *function = umx_json_get_text(place, "function");
    const char *name = function + strcspn(function, "<(");
    while (name > function && name[-1] != ' ')
        name--;
    for (size_t i = 0; i < UMX_COUNT(spaces); i++)
        if (strncmp(name, spaces[i], strlen(spaces[i])) == 0)
            return true;
    return false;
}

/* Whether a frame is nvcc's launcher for <<<...>>>. That is a host function with the kernel's name.
 * It calls a stub whose name contains the kernel's symbol. */
static bool is_kernel_launcher(const json_t *stack, size_t index)
{
    const char *function = umx_json_get_text(json_array_get(stack, index), "function");
    const char *end = function + strcspn(function, "<("), *name = end;
    while (name > function && !strchr(" :", name[-1]))
        name--;
    int length = (int)(end - name);
    struct umx_text stub = umx_text("__device_stub__Z*%d%.*s*", length, length, name);
    for (size_t i = 0; length && i < index; i++)
        if (fnmatch(stub.text, umx_json_get_text(json_array_get(stack, i), "function"), 0) == 0)
            return true;
    return false;
}

static void describe(struct name *site, const json_t *modules)
{
    json_t *stack = json_array(), *place;
    for (struct frame frame = {0}; frames_next(site, &frame);) {
        const json_t *places = json_object_get(json_object_get(modules, frame.module),
                                               umx_text(OFFSET, frame.offset).text);
        for (size_t i = 0; places && (i == 0 || i < json_array_size(places)); i++)
            json_array_append_new(
                stack, finish_place(json_array_get(places, i), frame, site->is_gpu_code));
    }
    add_source(stack, site);
    size_t i;
    json_array_foreach (stack, i, place)
        if (strcmp(umx_json_get_text(place, "function"), "_start") == 0)
            json_array_remove(stack, i);
    json_array_foreach (stack, i, place)
        if (!is_wrapper(place) && !is_kernel_launcher(stack, i) &&
            (!site->is_gpu_code || json_object_get(place, "line")))
            break;
    umx_json_set_text(site->json, "text", "(unknown)");
    json_object_update(site->json, json_array_get(stack, i < json_array_size(stack) ? i : 0));
    json_object_set_new(site->json, "stack", stack);
}

static void want_all(json_t *modules, const struct process *process)
{
    MAP_FOREACH (struct allocation, allocation, &process->allocations) {
        want(modules, allocation->site);
        want(modules, allocation->origin_site);
    }
    MAP_FOREACH (struct calls, calls, &process->calls)
        want(modules, calls->site);
    MAP_FOREACH (struct hazard, hazard, &process->hazards) {
        want(modules, hazard->site);
        want(modules, hazard->freed_at);
        want(modules, hazard->staging.twin.site);
        for (const struct party *side = hazard->sides; side < hazard->sides + 2; side++) {
            want(modules, side->site);
            want(modules, side->line);
        }
    }
}

bool sites_resolve(struct model *model)
{
    json_t *modules = json_object(), *item;
    const char *module;
    bool asked = true;
    for (const struct process *process = model->first; process; process = process->next)
        want_all(modules, process);
    json_object_foreach (modules, module, item)
        for (void *next = json_object_iter(item); next && asked;)
            asked = ask(module, item, &next);
    MAP_FOREACH (struct name, name, &model->names)
        if (name->is_site)
            describe(name, modules);
    json_decref(modules);
    return asked;
}

json_t *site_json(const struct name *site)
{
    return site ? site->json : NULL;
}

const char *site_text(const struct name *site)
{
    return site ? umx_json_get_text(site->json, "text") : "(unknown)";
}

/** @param depth Counts from the outermost frame. */
static const json_t *frame_at(const struct name *site, size_t depth)
{
    const json_t *stack = json_object_get(site_json(site), "stack");
    return depth < json_array_size(stack)
               ? json_array_get(stack, json_array_size(stack) - 1 - depth)
               : NULL;
}

static bool have_same(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

const char *site_text_beside(const struct name *site, const struct name *other)
{
    size_t depth = 0;
    while (have_same(frame_at(site, depth), frame_at(other, depth), "text"))
        depth++;
    const json_t *own = frame_at(site, depth);
    bool is_common = have_same(own, frame_at(other, depth), "function") &&
                     json_object_get(own, "line") && !is_wrapper(own);
    return is_common ? umx_json_get_text(own, "text") : site_text(site);
}

bool site_is_under(const struct name *site, const char *library)
{
    for (struct frame frame = {0}; site && frames_next(site, &frame);)
        if (strncmp(basename(frame.module), library, strlen(library)) == 0)
            return true;
    return false;
}

uint64_t site_identity(const struct name *site)
{
    uint64_t identity = 0;
    json_t *place;
    size_t i;
    json_array_foreach (json_object_get(site_json(site), "stack"), i, place)
        identity = identity * 31 + record_hash(umx_json_get_text(place, "text")) +
                   record_hash(umx_json_get_text(place, "file"));
    return identity;
}
