#include "tools/doctor/inspect.h"

#include "base/json.h"
#include "base/text.h"
#include "base/util.h"
#include "gpus/target.h"
#include "tools/disassemble/atomics.h"
#include "tools/doctor/walk.h"

#include <string.h>

enum { INSPECT_VERSION = 1 };

struct listing {
    const struct umx_inspect_options *options;
    json_t *files, *errors, *targets; /* The targets are keys. */
    size_t read, bundles, objects;
};

static json_t *describe_code(const umx_code_object *code)
{
    json_t *object = json_pack("{ss ss* ss sI sI}", "target", code->target, "built_for",
                               strcmp(code->target, code->built_for) != 0 ? code->built_for : NULL,
                               "format", umx_code_format_name(code->format), "offset",
                               (json_int_t)code->offset, "bytes", (json_int_t)code->bytes);
    if (code->version)
        umx_json_set_count(object, "version", code->version);
    return object;
}

static json_t *describe_bundle(const umx_binary *binary, const umx_bundle *bundle,
                               struct listing *listing)
{
    json_t *objects = json_array();
    for (size_t i = 0; i < bundle->count; i++) {
        const umx_code_object *code = umx_binary_code_object(binary, bundle->first + i);
        json_array_append_new(objects, describe_code(code));
        json_object_set_new(listing->targets, code->target, json_true());
    }
    listing->bundles += bundle->container != UMX_CONTAINER_BARE;
    listing->objects += bundle->count;
    return json_pack("{ss ss* so* so* sI sI so}", "container",
                     umx_container_name(bundle->container), "compression", bundle->compression,
                     "version", bundle->version ? json_integer(bundle->version) : NULL, "member",
                     bundle->member ? umx_json_text(bundle->member) : NULL, "offset",
                     (json_int_t)bundle->offset, "bytes", (json_int_t)bundle->bytes, "code_objects",
                     objects);
}

static json_t *describe_traits(const umx_binary *binary)
{
    static const struct {
        unsigned trait;
        const char *name;
    } traits[] = {{UMX_BINARY_CUDA, "cuda"},
                  {UMX_BINARY_KPACK, "kpack"},
                  {UMX_BINARY_DEBUG_ONLY, "debug-only"},
                  {UMX_BINARY_HOST_ONLY, "host-only"},
                  {UMX_BINARY_OPENMP, "openmp"},
                  {UMX_BINARY_UNIFIED_MEMORY, "unified-shared-memory"}};
    json_t *names = json_array();
    for (size_t i = 0; i < UMX_COUNT(traits); i++)
        if (umx_binary_traits(binary) & traits[i].trait)
            json_array_append_new(names, json_string(traits[i].name));
    return names;
}

static bool is_wanted(const umx_code_object *code, const char *device)
{
    umx_match match;
    return !device ||
           (!umx_target_match(code->target, device, &match) && match != UMX_MATCH_WRONG_PROCESSOR);
}

/* `unread` holds the reason for each target that could not be searched completely. */
static umx_status add_atomics(json_t *file, const umx_binary *binary, const char *device)
{
    json_t *found = json_array(), *unread = json_object();
    const umx_code_object *code;
    size_t searched = 0;
    json_object_set_new(file, "atomics", found);
    json_object_set_new(file, "unsearched", unread);
    for (size_t i = 0; (code = umx_binary_code_object(binary, i)); i++) {
        size_t undecoded = 0;
        if (!is_wanted(code, device))
            continue;
        umx_status status = umx_atomics_find(binary, i, found, &undecoded);
        if (status == UMX_ERR_NO_MEMORY)
            return status;
        searched += !status;
        if (status || undecoded)
            umx_json_set_text(unread, code->target,
                              status ? umx_last_error()
                                     : "comgr does not know some of its instructions");
    }
    umx_json_set_count(file, "searched", searched);
    return UMX_OK;
}

static umx_status add_file(const struct umx_file *file, void *context)
{
    struct listing *listing = context;
    const umx_binary *binary = file->binary;
    if (!binary) {
        json_array_append_new(listing->errors, umx_json_text(umx_last_error()));
        return UMX_OK;
    }
    listing->read++;
    if (file->origin != UMX_NAMED && !umx_binary_bundle(binary, 0) &&
        !(umx_binary_traits(binary) & ~(unsigned)UMX_BINARY_LOADABLE))
        return UMX_OK;
    json_t *bundles = json_array(), *paths = json_array();
    for (size_t i = 0; umx_binary_bundle(binary, i); i++)
        json_array_append_new(bundles,
                              describe_bundle(binary, umx_binary_bundle(binary, i), listing));
    for (size_t i = 0; umx_binary_kpack_path(binary, i); i++)
        json_array_append_new(paths, umx_json_text(umx_binary_kpack_path(binary, i)));
    json_t *entry = json_pack("{so so so so}", "path", umx_json_text(file->path), "traits",
                              describe_traits(binary), "kpack_paths", paths, "bundles", bundles);
    json_array_append_new(listing->files, entry);
    return listing->options->atomics ? add_atomics(entry, binary, listing->options->device)
                                     : UMX_OK;
}

static umx_status add_need(const struct umx_need *need, void *context)
{
    const struct listing *listing = context;
    if (!need->path)
        json_array_append_new(
            listing->errors,
            umx_json_text(
                umx_text("%s, which %s needs, is not found", need->name, need->needed_by).text));
    return UMX_OK;
}

umx_status umx_inspect(char *const *paths, size_t count, const struct umx_inspect_options *options,
                       json_t **document)
{
    struct listing listing = {.options = options,
                              .files = json_array(),
                              .errors = json_array(),
                              .targets = json_object()};
    umx_status status =
        umx_walk(paths, count,
                 &(struct umx_visitor){add_file, options->libraries ? add_need : NULL, &listing});
    json_t *targets = json_array(), *unused;
    const char *target;
    json_object_foreach (listing.targets, target, unused)
        json_array_append_new(targets, json_string(target));
    json_decref(listing.targets);
    *document = umx_json_document("umx-inspect", INSPECT_VERSION);
    json_object_update_new(*document,
                           json_pack("{sI sI so sI so so}", "bundles", (json_int_t)listing.bundles,
                                     "code_objects", (json_int_t)listing.objects, "targets",
                                     targets, "files_read", (json_int_t)listing.read, "files",
                                     listing.files, "errors", listing.errors));
    if (status) {
        json_decref(*document);
        *document = NULL;
    }
    return status;
}
