#include "tools/trace/fold.h"

#include "base/json.h"
#include "base/text.h"
#include "tools/trace/model/model.h"

#include <stdlib.h>

enum { SITES_NAMED = 3 };

/** The leaks of one line of the program. */
struct line {
    struct map_entry entry;
    const json_t *first;
    double bytes;
};

static bool is_leak_of(const json_t *finding, const json_t *pid)
{
    return strcmp(umx_json_get_text(finding, "id"), "leak") == 0 &&
           json_equal(json_object_get(finding, "pid"), pid);
}

static const char *line_of(const json_t *leak)
{
    return umx_json_get_text(json_object_get(leak, "site"), "text");
}

/** Finds the line that leaked most, and zeroes its bytes so that the next call finds the next one.
 *  @return its first leak, or NULL if none is left. */
static const json_t *take_largest(const struct map *lines, double *bytes)
{
    struct line *largest = NULL;
    MAP_FOREACH (struct line, line, lines)
        if (line->bytes > (largest ? largest->bytes : 0))
            largest = line;
    if (!largest)
        return NULL;
    *bytes = largest->bytes;
    largest->bytes = 0;
    return largest->first;
}

static json_t *fold(json_t *leaks)
{
    struct map lines = {0};
    double bytes = 0, blocks = 0, part;
    size_t i, line_count = 0;
    json_t *leak, *folded = NULL;
    json_array_foreach (leaks, i, leak) {
        struct line *line =
            map_get(&lines, (struct key){.a = record_hash(line_of(leak))}, sizeof *line);
        line_count += !line->first;
        line->first = line->first ? line->first : leak;
        line->bytes += umx_json_get_number(leak, "bytes");
        bytes += umx_json_get_number(leak, "bytes");
        blocks += umx_json_get_number(leak, "count");
    }
    struct umx_text evidence = umx_text(
        "At exit, %s in %s from %s had not been released", umx_text_bytes(bytes).text,
        umx_text_count((size_t)blocks, "block").text, umx_text_count(line_count, "line").text);
    const json_t *largest;
    for (i = 0; i < SITES_NAMED && (largest = take_largest(&lines, &part)); i++) {
        folded = folded ? folded : json_copy((json_t *)largest);
        umx_text_add(&evidence, "%s %s from %s", i ? "," : ":", umx_text_bytes(part).text,
                     line_of(largest));
    }
    umx_text_add(&evidence, "%s",
                 line_count > SITES_NAMED ? ", and others that -o FILE lists." : ".");
    map_free(&lines);
    json_object_del(folded, "kernel");
    json_object_del(folded, "tag");
    umx_json_set_count(folded, "count", (uint64_t)blocks);
    umx_json_set_count(folded, "bytes", (uint64_t)bytes);
    umx_json_set_text(folded, "evidence", evidence.text);
    umx_json_set_text(folded, "fix",
                      "Release each block after its last use: with hipFree, or with "
                      "hipHostFree or hipHostUnregister if it is pinned or registered.");
    json_object_set(folded, "folded", leaks);
    return folded;
}

/* This relies on the leaks of a process being next to each other in the list. */
void fold_leaks(json_t *document)
{
    json_t *findings = json_object_get(document, "findings"), *kept = json_array();
    for (size_t i = 0; i < json_array_size(findings);) {
        const json_t *pid = json_object_get(json_array_get(findings, i), "pid");
        json_t *leaks = json_array();
        while (is_leak_of(json_array_get(findings, i), pid))
            json_array_append(leaks, json_array_get(findings, i++));
        if (json_array_size(leaks) > MOST_SEPARATE_LEAKS)
            json_array_append_new(kept, fold(leaks));
        else if (json_array_size(leaks))
            json_array_extend(kept, leaks);
        else
            json_array_append(kept, json_array_get(findings, i++));
        json_decref(leaks);
    }
    json_object_set_new(document, "findings", kept);
}
