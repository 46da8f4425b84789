#include "tools/doctor/walk.h"

#include "base/error.h"
#include "binary/reader.h"

#include <errno.h>
#include <fts.h>
#include <jansson.h>
#include <sys/stat.h>

enum { MAX_FILES = 2000000 };

struct walk {
    const struct umx_visitor *visitor;
    struct umx_loader loader;
    json_t *seen; /* Keyed by device and inode. */
    bool in_folder;
    size_t files;
};

static bool is_first_time(struct walk *walk, const char *path)
{
    struct stat file;
    char key[48];
    if (stat(path, &file) != 0)
        return true;
    snprintf(key, sizeof key, "%jx:%jx", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    return !json_object_get(walk->seen, key) &&
           json_object_set_new(walk->seen, key, json_true()) == 0;
}

static umx_status tell(const struct walk *walk, struct umx_file file)
{
    return walk->visitor->file(&file, walk->visitor->context);
}

static umx_status visit_need(const struct umx_need *need, void *context)
{
    struct walk *walk = context;
    umx_binary *binary;
    if (!need->path || need->cycle)
        return walk->in_folder ? UMX_OK : walk->visitor->odd_need(need, walk->visitor->context);
    if (!is_first_time(walk, need->path))
        return UMX_OK;
    umx_binary_open(need->path, &binary);
    umx_status status =
        tell(walk, (struct umx_file){need->path, UMX_NEEDED, need->needed_by, binary});
    umx_binary_close(binary);
    return status;
}

/* Whether a file in a folder starts like a format that can hold AMD GPU code. An unreadable file
 * counts too, so that it is reported. */
static bool is_candidate(const char *path)
{
    struct umx_source file;
    char start[sizeof UMX_BUNDLE_MAGIC];
    bool unread =
        umx_source_open(&file, path) || umx_span_peek(umx_span_of(&file), start, sizeof start);
    umx_source_close(&file);
    return unread || umx_reader_of(start);
}

static umx_status visit_file(struct walk *walk, const char *path, enum umx_origin origin)
{
    umx_binary *binary;
    if (!is_first_time(walk, path))
        return UMX_OK;
    umx_status status = umx_binary_open(path, &binary);
    if (!status || origin != UMX_NAMED)
        status = tell(walk, (struct umx_file){path, origin, NULL, binary});
    unsigned traits = umx_binary_traits(binary);
    bool loadable = traits & UMX_BINARY_LOADABLE && !(traits & UMX_BINARY_DEBUG_ONLY);
    umx_binary_close(binary);
    if (status || !loadable || !walk->visitor->odd_need)
        return status;
    walk->in_folder = origin == UMX_IN_FOLDER;
    status = umx_loader_follow(&walk->loader, path, visit_need, walk);
    if (status && walk->in_folder)
        return tell(walk, (struct umx_file){path, origin, NULL, NULL});
    return status;
}

static umx_status visit_entry(struct walk *walk, const FTSENT *entry)
{
    struct stat file;
    if (++walk->files > MAX_FILES)
        return umx_fail(UMX_ERR_OVERFLOW, "more files than the limit of %d; name a smaller folder",
                        MAX_FILES);
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS) {
        umx_set_error(0, "%.300s: %s", entry->fts_path, strerror(entry->fts_errno));
        if (entry->fts_level == FTS_ROOTLEVEL)
            return UMX_ERR_IO;
        return tell(walk, (struct umx_file){entry->fts_path, UMX_IN_FOLDER, NULL, NULL});
    }
    if (stat(entry->fts_path, &file) != 0 || !S_ISREG(file.st_mode) ||
        !is_candidate(entry->fts_path))
        return UMX_OK;
    return visit_file(walk, entry->fts_path, UMX_IN_FOLDER);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static umx_status visit_folder(struct walk *walk, char *path)
{
    FTS *tree =
        fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    umx_status status = UMX_OK;
    if (!tree)
        return umx_fail(UMX_ERR_IO, "%.300s: %s", path, strerror(errno));
    for (const FTSENT *entry; !status && (entry = fts_read(tree));)
        status = visit_entry(walk, entry);
    fts_close(tree);
    return status;
}

umx_status umx_walk(char *const *paths, size_t count, const struct umx_visitor *visitor)
{
    struct walk walk = {.visitor = visitor, .seen = json_object()};
    umx_status status = UMX_OK;
    if (visitor->odd_need)
        umx_loader_open(&walk.loader);
    for (size_t i = 0; i < count && !status; i++) {
        struct stat file;
        bool folder = stat(paths[i], &file) == 0 && S_ISDIR(file.st_mode);
        status = folder ? visit_folder(&walk, paths[i]) : visit_file(&walk, paths[i], UMX_NAMED);
    }
    umx_loader_close(&walk.loader);
    json_decref(walk.seen);
    return status;
}
