#include "base/json.h"
#include "base/text.h"
#include "base/util.h"
#include "gpus/processors.h"
#include "gpus/target.h"
#include "tools/doctor/inspect.h"
#include "tools/render/terminal.h"

#include <string.h>

enum { SHOWN_FUNCTIONS = 20 };

static size_t number_at(const json_t *object, const char *key)
{
    return (size_t)umx_json_get_number(object, key);
}

static void raise_by(json_t *object, const char *key, size_t amount)
{
    umx_json_set_count(object, key, number_at(object, key) + amount);
}

/* The object at a key, which is made if it is not there. */
static json_t *group_at(json_t *groups, const char *key)
{
    if (!json_object_get(groups, key))
        json_object_set_new(groups, key, json_object());
    return json_object_get(groups, key);
}

static struct umx_text format_of(const json_t *code)
{
    size_t version = number_at(code, "version");
    return version ? umx_text("v%zu", version) : umx_text("%s", umx_json_get_text(code, "format"));
}

static struct umx_text container_of(const json_t *bundle)
{
    if (!json_object_get(bundle, "compression"))
        return umx_text("%s", umx_json_get_text(bundle, "container"));
    return umx_text("compressed v%zu %s", number_at(bundle, "version"),
                    umx_json_get_text(bundle, "compression"));
}

static struct umx_text runs_on(const json_t *code)
{
    struct umx_target target;
    umx_target_parse(umx_json_get_text(code, "target"), &target);
    const struct umx_processor *known = umx_processor_named(target.processor);
    if (json_object_get(code, "built_for"))
        return umx_text("mislabelled: it is %s", umx_json_get_text(code, "built_for"));
    if (strcmp(target.processor, UMX_SPIRV_TARGET) == 0)
        return umx_text("any GPU, with ROCm 6.4 or later");
    if (strstr(target.processor, "-generic"))
        return umx_text("the family, with ROCm 6.4 or later");
    struct umx_text products = umx_text("%s", known && known->products ? known->products : "");
    char *cut = strlen(products.text) > 28 ? strchr(products.text + 12, ',') : NULL;
    return cut ? umx_text("%.*s, ...", (int)(cut - products.text), products.text) : products;
}

static void print_targets(const json_t *bundles, FILE *stream)
{
    static const struct umx_column columns[] = {{.title = "Target"},
                                                {.title = "Version"},
                                                {.title = "Objects", .right = true},
                                                {.title = "Size", .right = true},
                                                {.title = "For"}};
    json_t *groups = json_object(), *bundle, *code, *group;
    const char *key;
    size_t i, j;
    json_array_foreach (bundles, i, bundle)
        json_array_foreach (json_object_get(bundle, "code_objects"), j, code) {
            group = group_at(groups,
                             umx_text("%s %s %s", umx_json_get_text(code, "target"),
                                      format_of(code).text, umx_json_get_text(code, "built_for"))
                                 .text);
            json_object_set(group, "sample", code);
            raise_by(group, "count", 1);
            raise_by(group, "bytes", number_at(code, "bytes"));
        }
    struct umx_table table = UMX_TABLE_OF("Code objects by target", NULL, columns);
    json_object_foreach (groups, key, group) {
        code = json_object_get(group, "sample");
        umx_table_cell(&table, umx_json_get_text(code, "target"));
        umx_table_cell(&table, format_of(code).text);
        umx_table_cell(&table, umx_text("%zu", number_at(group, "count")).text);
        umx_table_cell(&table, umx_text_bytes(umx_json_get_number(group, "bytes")).text);
        umx_table_cell(&table, runs_on(code).text);
    }
    umx_table_show(table, stream);
    json_decref(groups);
}

static void print_objects(const json_t *bundles, FILE *stream)
{
    static const struct umx_column columns[] = {{.title = "Bundle", .right = true},
                                                {.title = "Offset", .right = true},
                                                {.title = "Container"},
                                                {.title = "Target"},
                                                {.title = "Version"},
                                                {.title = "Bytes", .right = true},
                                                {.title = "Member"}};
    json_t *bundle, *code;
    size_t i, j;
    struct umx_table table = UMX_TABLE_OF("Code objects", NULL, columns);
    json_array_foreach (bundles, i, bundle)
        json_array_foreach (json_object_get(bundle, "code_objects"), j, code) {
            umx_table_cell(&table, umx_text("%zu", i + 1).text);
            umx_table_cell(&table, umx_text("%zu", number_at(bundle, "offset")).text);
            umx_table_cell(&table, container_of(bundle).text);
            umx_table_cell(&table, umx_json_get_text(code, "target"));
            umx_table_cell(&table, format_of(code).text);
            umx_table_cell(&table, umx_text("%zu", number_at(code, "bytes")).text);
            umx_table_cell(&table, umx_text_escape(umx_json_get_text(bundle, "member")).text);
        }
    umx_table_show(table, stream);
}

static void print_heading(const json_t *file, FILE *stream)
{
    json_t *bundles = json_object_get(file, "bundles"), *containers = json_object(), *item;
    struct umx_text kinds = {""};
    size_t i, objects = 0;
    const char *key;
    json_array_foreach (bundles, i, item) {
        raise_by(containers, container_of(item).text, 1);
        objects += json_array_size(json_object_get(item, "code_objects"));
    }
    json_object_foreach (containers, key, item)
        umx_text_list(&kinds, ", ", umx_text("%zu %s", number_at(containers, key), key).text);
    size_t count = json_array_size(bundles) - number_at(containers, "bare");
    fprintf(stream, "%s: %s", umx_text_escape(umx_json_get_text(file, "path")).text,
            objects ? umx_text_count(objects, "code object").text : "no AMD code objects");
    if (count)
        fprintf(stream, " in %s (%s)", umx_text_count(count, "bundle").text, kinds.text);
    fputc('\n', stream);
    json_decref(containers);
}

static bool bundles_differ(const json_t *bundles)
{
    json_t *shapes = json_object(), *bundle, *code;
    size_t i, j;
    json_array_foreach (bundles, i, bundle) {
        struct umx_text shape = {""};
        json_array_foreach (json_object_get(bundle, "code_objects"), j, code)
            umx_text_list(&shape, " ", umx_json_get_text(code, "target"));
        json_object_set_new(shapes, shape.text, json_true());
    }
    bool differ = json_object_size(shapes) > 1;
    json_decref(shapes);
    return differ;
}

static void print_remarks(const json_t *file, FILE *stream)
{
    static const char *const remarks[][2] = {
        {"unified-shared-memory",
         "Its OpenMP code has `requires unified_shared_memory`, so it needs HSA_XNACK=1."},
        {"cuda", "It holds CUDA code, for NVIDIA GPUs."},
        {"kpack", "Its device code is kept outside it, in kpack archives at:"},
        {"debug-only", "Its device code section has no contents, as in a separate debug file."},
        {"host-only",
         "It registers HIP kernels but has no code for them, as after --cuda-host-only."},
    };
    json_t *item;
    size_t i;
    if (bundles_differ(json_object_get(file, "bundles")))
        fputs("\nThe bundles differ in their targets, and each needs its own match: see `umx "
              "doctor`.\n",
              stream);
    json_array_foreach (json_object_get(file, "traits"), i, item)
        for (size_t j = 0; j < UMX_COUNT(remarks); j++)
            if (strcmp(json_string_value(item), remarks[j][0]) == 0)
                umx_paragraph(stream, "  ", remarks[j][1]);
    json_array_foreach (json_object_get(file, "kpack_paths"), i, item)
        fprintf(stream, "    %s\n", umx_text_escape(json_string_value(item)).text);
}

/* Returns an object that maps each function's name to the processors on which the function has that
 * kind of atomic. */
static json_t *functions_with(const json_t *atomics, const char *kind)
{
    json_t *functions = json_object(), *entry;
    size_t i;
    json_array_foreach (atomics, i, entry) {
        const char *target = umx_json_get_text(entry, "target");
        const char *aside =
            json_is_true(json_object_get(entry, "kernel")) ? "" : "  [device function]";
        if (number_at(entry, kind))
            json_object_setn_new(
                group_at(
                    functions,
                    umx_text("%s%s", umx_text_escape(umx_json_get_text(entry, "name")).text, aside)
                        .text),
                target, strcspn(target, ":"), json_true());
    }
    return functions;
}

static void print_functions(const json_t *atomics, const char *kind, const char *title, bool all,
                            FILE *stream)
{
    json_t *functions = functions_with(atomics, kind), *processors, *unused;
    size_t count = json_object_size(functions), shown = 0;
    const char *name, *processor;
    fprintf(stream, "\n%s: %s\n", title,
            count ? umx_text_count(count, "function").text : "none found");
    json_object_foreach (functions, name, processors) {
        struct umx_text list = {""};
        if (!all && shown++ == SHOWN_FUNCTIONS) {
            fprintf(stream, "  and %zu more; --all lists them\n", count - SHOWN_FUNCTIONS);
            break;
        }
        json_object_foreach (processors, processor, unused)
            umx_text_list(&list, ", ", processor);
        fprintf(stream, "  %s  on %s\n", name, list.text);
    }
    json_decref(functions);
}

static void print_atomics(const json_t *file, bool all, FILE *stream)
{
    const json_t *atomics = json_object_get(file, "atomics");
    json_t *unsearched = json_object_get(file, "unsearched"), *reason;
    const char *target;
    if (number_at(file, "searched")) {
        print_functions(atomics, "hardware",
                        "Hardware FP atomics (on MI200, lost on fine-grained memory)", all, stream);
        print_functions(atomics, "cas", "Compare-and-swap loops (safe, slower)", all, stream);
        print_functions(atomics, "lds", "FP atomics in LDS (safe)", all, stream);
    }
    if (atomics && !number_at(file, "searched") && !json_object_size(unsearched))
        fputs("\nNot searched for atomics: the file holds no code for the GPU in question.\n",
              stream);
    if (json_object_size(unsearched))
        fputs("\nNot searched, or searched only in part:\n", stream);
    json_object_foreach (unsearched, target, reason)
        fprintf(stream, "  %s: %s\n", target, umx_text_escape(json_string_value(reason)).text);
}

void umx_inspect_print(const json_t *listing, bool all, FILE *stream)
{
    json_t *files = json_object_get(listing, "files"), *item;
    size_t i;
    json_array_foreach (files, i, item) {
        fputs(i ? "\n" : "", stream);
        print_heading(item, stream);
        (all ? print_objects : print_targets)(json_object_get(item, "bundles"), stream);
        print_remarks(item, stream);
        print_atomics(item, all, stream);
    }
    if (number_at(listing, "files_read") != 1 || json_array_size(files) != 1)
        fprintf(stream, "%sIn all: %s in %s, from %s read.\n", i ? "\n" : "",
                umx_text_count(number_at(listing, "code_objects"), "code object").text,
                umx_text_count(number_at(listing, "bundles"), "bundle").text,
                umx_text_count(number_at(listing, "files_read"), "file").text);
    json_array_foreach (json_object_get(listing, "errors"), i, item)
        fprintf(stream, "Not read: %s\n", umx_text_escape(json_string_value(item)).text);
}
