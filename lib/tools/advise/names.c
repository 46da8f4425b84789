#include "tools/advise/names.h"

#include "base/json.h"
#include "base/json_packed.h"
#include "base/list.h"
#include "journal/records.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FRAMES = 64 };

typedef struct umx_text frame_namer(const json_t *place);

static struct umx_text by_line(const json_t *place)
{
    return umx_text("%.200s", umx_json_get_text(place, "text"));
}

struct umx_text umx_frame_by_offset(const json_t *place)
{
    if (!json_object_get(place, "offset"))
        return by_line(place);
    return umx_text("%.200s+%.20s", basename(umx_json_get_text(place, "module")),
                    umx_json_get_text(place, "offset"));
}

json_t *umx_site_frames(const json_t *site)
{
    json_t *stack = json_object_get(site, "stack");
    json_t *frames = umx_json_is_packed(stack) ? umx_json_unpack(stack) : json_incref(stack);
    if (json_array_size(frames) > 0)
        return frames;
    json_decref(frames);
    return json_pack("[O]", site);
}

struct umx_stack_identity umx_stack_identity_of(const json_t *frames)
{
    struct umx_stack_identity identity = {0};
    size_t i;
    json_t *place;
    json_array_foreach (frames, i, place) {
        uint64_t line = record_hash(umx_json_get_text(place, "text")) +
                        record_hash(umx_json_get_text(place, "file"));
        identity.lines = identity.lines * 31 + line;
        identity.offsets =
            identity.offsets * 31 + line + record_hash(umx_json_get_text(place, "offset"));
    }
    return identity;
}

/* A stack can hold a frame twice, and counts for it once. */
static void add_once(struct umx_census *census, size_t first, uint64_t hash)
{
    for (size_t i = first; i < census->count; i++)
        if (census->hashes[i] == hash)
            return;
    *UMX_APPEND(census->hashes, census->count) = hash;
}

void umx_census_add(struct umx_census *census, const json_t *frames)
{
    size_t first = census->count;
    for (size_t i = 0; i < json_array_size(frames) && i < MOST_FRAMES; i++) {
        add_once(census, first, record_hash(by_line(json_array_get(frames, i)).text));
        add_once(census, first, record_hash(umx_frame_by_offset(json_array_get(frames, i)).text));
    }
    census->sites++;
}

static int ascending(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void umx_census_close(struct umx_census *census)
{
    if (census->count > 0)
        qsort(census->hashes, census->count, sizeof *census->hashes, ascending);
}

static size_t count_below(const struct umx_census *census, uint64_t hash)
{
    size_t low = 0, high = census->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (census->hashes[middle] < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t sites_with(const struct umx_census *census, const char *name)
{
    uint64_t hash = record_hash(name);
    return count_below(census, hash + 1) - count_below(census, hash);
}

/* The frames that are deeper than the call site belong to libraries such as Kokkos. */
static size_t index_of_shown(const json_t *frames, const json_t *site)
{
    for (size_t i = 0; i < json_array_size(frames); i++)
        if (umx_json_says(json_array_get(frames, i), "text", umx_json_get_text(site, "text")))
            return i;
    return 0;
}

/* "" if no frame from @p first on is this site's alone. */
static struct umx_text own_frame(const struct umx_census *census, const json_t *frames,
                                 size_t first, frame_namer *name_of)
{
    for (size_t i = first; i < json_array_size(frames); i++) {
        struct umx_text name = name_of(json_array_get(frames, i));
        if (name.text[0] && sites_with(census, name.text) == 1)
            return name;
    }
    return umx_text("%s", "");
}

/* Names a site by each frame that some other site lacks. A frame is given by its line, unless other
 * calls are on that line too. HIP's inline wrappers are left out. */
static struct umx_text chain(const struct umx_census *census, const json_t *frames, size_t first)
{
    struct umx_text name = {""};
    for (size_t i = first; i < json_array_size(frames) && i < MOST_FRAMES; i++) {
        struct umx_text line = by_line(json_array_get(frames, i));
        struct umx_text offset = umx_frame_by_offset(json_array_get(frames, i));
        if (strstr(umx_json_get_text(json_array_get(frames, i), "file"), "/include/hip/"))
            continue;
        size_t at_line = sites_with(census, line.text), at_offset = sites_with(census, offset.text);
        if (at_line < census->sites)
            umx_text_list(&name, UMX_SITE_JOINT, line.text);
        else if (at_offset < census->sites)
            umx_text_list(&name, UMX_SITE_JOINT, offset.text);
    }
    return name;
}

/* An offset is hard to read, so the line comes with it. */
static struct umx_text line_and_offset(const struct umx_census *census, const json_t *frames,
                                       size_t first)
{
    for (size_t i = first; i < json_array_size(frames); i++) {
        struct umx_text line = by_line(json_array_get(frames, i));
        struct umx_text offset = umx_frame_by_offset(json_array_get(frames, i));
        if (sites_with(census, offset.text) == 1)
            return umx_text("%s" UMX_SITE_JOINT "%s", line.text, offset.text);
    }
    return umx_text("%s", "");
}

/* A library's own allocations all come from the one line that starts it. */
static struct umx_text inner_frame(const struct umx_census *census, const json_t *frames,
                                   const json_t *site)
{
    struct umx_text name = own_frame(census, frames, 0, by_line);
    if (name.text[0])
        umx_text_list(&name, UMX_SITE_JOINT, by_line(site).text);
    return name;
}

struct umx_text umx_site_name(const struct umx_census *census, const json_t *site)
{
    if (sites_with(census, by_line(site).text) <= 1)
        return by_line(site);
    json_t *frames = umx_site_frames(site);
    size_t shown = index_of_shown(frames, site);
    struct umx_text name = own_frame(census, frames, shown, by_line);
    if (!name.text[0])
        name = line_and_offset(census, frames, shown);
    if (!name.text[0])
        name = inner_frame(census, frames, site);
    if (!name.text[0])
        name = chain(census, frames, 0);
    json_decref(frames);
    return name.text[0] ? name : by_line(site);
}
