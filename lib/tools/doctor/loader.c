#include "tools/doctor/loader.h"

#include "base/error.h"
#include "base/text.h"
#include "base/util.h"
#include "tools/doctor/dynamic.h"

#include <elf.h>
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>

enum { MAX_LIBRARIES = 4096, MAX_TRIES = 1 << 20 };

struct object {
    char *path;
    dev_t device;
    ino_t inode;
    size_t parent; /* The object that first needed this one. For the first object it is 0. */
    struct umx_dynamic dynamic;
};

struct search {
    const struct umx_loader *loader;
    struct object *objects;
    size_t count, tries;
    json_t *names; /* For each name that has been looked for, its object's number, or -1. */
    struct umx_text found;
    umx_status (*visit)(const struct umx_need *need, void *context);
    void *context;
};

void umx_loader_open(struct umx_loader *loader)
{
    struct umx_source file;
    *loader = (struct umx_loader){0};
    if (!umx_source_open(&file, "/etc/ld.so.cache") &&
        !umx_span_load(umx_span_of(&file), 0, file.size, 64 * UMX_MIB, "the cache",
                       (void **)&loader->cache))
        loader->cache_bytes = file.size;
    umx_source_close(&file);
}

void umx_loader_close(struct umx_loader *loader)
{
    free(loader->cache);
}

/* The loader skips a library for another CPU architecture. It takes any other file, even a damaged
 * one. */
static bool try_path(struct search *search, const char *path)
{
    struct umx_source file;
    Elf64_Ehdr header = {0};
    if (++search->tries > MAX_TRIES || umx_source_open(&file, path))
        return false;
    umx_span_peek(umx_span_of(&file), &header, sizeof header);
    umx_source_close(&file);
    search->found = umx_text("%s", path);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || file.size < sizeof header ||
           (header.e_ident[EI_CLASS] == ELFCLASS64 &&
            header.e_machine == search->objects[0].dynamic.machine);
}

/* The length of $NAME or ${NAME} at the start of the text, or 0. */
static size_t token_length(const char *text, const char *name)
{
    size_t braced = text[0] == '$' && text[1] == '{', length = 1 + braced + strlen(name);
    if (text[0] != '$' || !umx_starts_with(text + 1 + braced, name))
        return 0;
    return !braced ? length : text[length] == '}' ? length + 1 : 0;
}

/* What $LIB stands for is built into the loader: Debian's multiarch folder, or else lib64. */
static struct umx_text library_folder(const struct utsname *system)
{
    struct stat folder;
    struct umx_text multiarch = umx_text("/lib/%s-linux-gnu", system->machine);
    return umx_text("%s", stat(multiarch.text, &folder) == 0 ? multiarch.text + 1 : "lib64");
}

static struct umx_text expand(const char *text, size_t length, const struct object *owner)
{
    struct umx_text path = umx_text("%s", length ? "" : ".");
    struct utsname system = {0};
    for (size_t at = 0, step; at < length && at < PATH_MAX; at += step) {
        if (text[at] == '$')
            uname(&system);
        if ((step = token_length(text + at, "ORIGIN"))) {
            umx_text_add(&path, "%s", umx_text_folder(owner->path).text);
        } else if ((step = token_length(text + at, "LIB"))) {
            umx_text_add(&path, "%s", library_folder(&system).text);
        } else if ((step = token_length(text + at, "PLATFORM"))) {
            umx_text_add(&path, "%s", system.machine);
        } else {
            step = 1 + strcspn(text + at + 1, "$");
            umx_text_add(&path, "%.*s", (int)(step < length - at ? step : length - at), text + at);
        }
    }
    return path;
}

static bool try_folders(struct search *search, const char *list, const char *separators,
                        const struct object *owner, const char *name)
{
    for (const char *at = list; at && *list && search->tries <= MAX_TRIES;) {
        size_t length = strcspn(at, separators);
        if (try_path(search, umx_text("%s/%s", expand(at, length, owner).text, name).text))
            return true;
        at = at[length] ? at + length + 1 : NULL;
    }
    return false;
}

/* Unlike RUNPATH, a file's RPATH is also searched for the libraries that it needs indirectly. */
static bool try_rpaths(struct search *search, size_t number, const char *name)
{
    for (;; number = search->objects[number].parent) {
        const struct object *owner = &search->objects[number];
        if (!owner->dynamic.runpath && try_folders(search, owner->dynamic.rpath, ":", owner, name))
            return true;
        if (number == 0)
            return false;
    }
}

static bool try_system(struct search *search, const char *name)
{
    const struct umx_loader *loader = search->loader;
    size_t next = 0;
    for (const char *path;
         (path = umx_cache_find(loader->cache, loader->cache_bytes, name, &next));)
        if (try_path(search, path))
            return true;
    return try_folders(search, "/$LIB:/usr/$LIB:/lib:/usr/lib", ":", search->objects, name);
}

static bool find(struct search *search, size_t number, const char *name)
{
    const struct object *owner = &search->objects[number];
    if (strchr(name, '/'))
        return try_path(search, expand(name, strlen(name), owner).text);
    return (!owner->dynamic.runpath && try_rpaths(search, number, name)) ||
           try_folders(search, getenv("LD_LIBRARY_PATH"), ":;", search->objects, name) ||
           try_folders(search, owner->dynamic.runpath, ":", owner, name) ||
           (!owner->dynamic.no_default_folders && try_system(search, name));
}

static void remember(struct search *search, const char *name, json_int_t number)
{
    if (name && !json_object_get(search->names, name))
        json_object_set_new_nocheck(search->names, name, json_integer(number));
}

static umx_status read_object(struct object *object)
{
    struct umx_source file;
    UMX_TRY(umx_source_open(&file, object->path));
    umx_status status = umx_dynamic_read(umx_span_of(&file), &object->dynamic);
    umx_source_close(&file);
    if (status)
        umx_dynamic_free(&object->dynamic);
    return status;
}

/* Sets @p number to the index of the object at @p path, and adds the object if it is new. */
static umx_status add_object(struct search *search, const char *path, size_t parent, size_t *number)
{
    struct stat file = {0};
    stat(path, &file);
    for (*number = 0; *number < search->count; ++*number)
        if (search->objects[*number].inode == file.st_ino &&
            search->objects[*number].device == file.st_dev)
            return UMX_OK;
    UMX_TRY(UMX_GROW(search->objects, search->count, MAX_LIBRARIES, "libraries of one program"));
    struct object *object = &search->objects[*number];
    *object = (struct object){strdup(path), file.st_dev, file.st_ino, parent, {0}};
    if (!object->path)
        return umx_fail(UMX_ERR_NO_MEMORY, "no memory for a path");
    umx_status status = read_object(object);
    remember(search, object->dynamic.soname, (json_int_t)*number);
    return *number == 0 ? status : UMX_OK;
}

static bool led_to(const struct search *search, size_t ancestor, size_t number)
{
    while (number > ancestor)
        number = search->objects[number].parent;
    return number == ancestor;
}

static umx_status resolve(struct search *search, size_t owner, const char *name)
{
    struct umx_need need = {.name = name, .needed_by = search->objects[owner].path};
    const json_t *known = json_object_get(search->names, name);
    size_t number = (size_t)json_integer_value(known), before = search->count;
    if (!known && !find(search, owner, name)) {
        if (search->tries > MAX_TRIES)
            return umx_fail(UMX_ERR_OVERFLOW, "its libraries take over %d tries to find",
                            MAX_TRIES);
        remember(search, name, -1);
        return search->visit(&need, search->context);
    }
    if (!known)
        UMX_TRY(add_object(search, search->found.text, owner, &number));
    remember(search, name, (json_int_t)number);
    need.cycle = number < before && led_to(search, number, owner);
    if (number != before && !need.cycle)
        return UMX_OK;
    need.path = search->objects[number].path;
    return search->visit(&need, search->context);
}

static umx_status resolve_preloads(struct search *search)
{
    for (const char *rest = getenv("LD_PRELOAD"); rest && *(rest += strspn(rest, ": "));) {
        size_t length = strcspn(rest, ": ");
        struct umx_text name = umx_text("%.*s", (int)length, rest);
        if (find(search, 0, name.text)) /* The loader goes on without one that is missing. */
            UMX_TRY(resolve(search, 0, name.text));
        rest += length;
    }
    return UMX_OK;
}

static umx_status resolve_all(struct search *search, const char *path)
{
    char real[PATH_MAX]; /* A program's $ORIGIN is where it really is, not where a link to it is. */
    size_t first;
    UMX_TRY(add_object(search, realpath(path, real) ? real : path, 0, &first));
    UMX_TRY(resolve_preloads(search));
    for (size_t owner = 0; owner < search->count; owner++)
        for (size_t i = 0; i < search->objects[owner].dynamic.needed.count; i++)
            UMX_TRY(resolve(search, owner, search->objects[owner].dynamic.needed.items[i]));
    return UMX_OK;
}

umx_status umx_loader_follow(const struct umx_loader *loader, const char *path,
                             umx_status (*visit)(const struct umx_need *need, void *context),
                             void *context)
{
    struct search search = {
        .loader = loader, .names = json_object(), .visit = visit, .context = context};
    umx_status status = resolve_all(&search, path);
    for (size_t i = 0; i < search.count; i++) {
        free(search.objects[i].path);
        umx_dynamic_free(&search.objects[i].dynamic);
    }
    free(search.objects);
    json_decref(search.names);
    return status ? umx_fail(status, "%.300s: %s", path, umx_last_error()) : UMX_OK;
}
