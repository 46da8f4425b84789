#include "tools/try/sites.h"

#include "base/list.h"
#include "base/text.h"
#include "swap/allocators.h"
#include "tools/advise/kokkos.h"
#include "tools/advise/names.h"
#include "tools/trace/filter.h"
#include "tools/trace/reading.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_SUGGESTED = 8 };

static bool is_among(const char *call, const char *const *names)
{
    while (*names && strcmp(*names, call) != 0)
        names++;
    return *names;
}

static bool is_of_system(const char *call)
{
    return is_among(call, (const char *[]){SWAP_SYSTEM_ALLOCATORS, NULL});
}

#define NAME_OF(function, ...) #function,

static bool is_of_hip(const char *call)
{
    return is_among(call, (const char *[]){SWAP_HIP_ALLOCATORS(NAME_OF) NULL});
}

/* Calls that were inlined into one function are listed one by one, and share an offset. */
static struct swap_site stack_of(const json_t *entry)
{
    struct swap_site site = {0};
    size_t i;
    json_t *place;
    json_array_foreach (json_object_get(json_object_get(entry, "site"), "stack"), i, place) {
        uint64_t offset = strtoull(umx_json_get_text(place, "offset"), NULL, 16);
        if (site.count < SWAP_SITE_FRAMES &&
            (!site.count || site.offsets[site.count - 1] != offset))
            site.offsets[site.count++] = offset;
    }
    return site;
}

/* The object with the `call` and the `site` that allocated an entry's memory. For registered memory
 * that is the malloc, and not the hipHostRegister. */
static const json_t *maker_of(const json_t *entry)
{
    const json_t *origin = json_object_get(entry, "origin");
    return origin ? origin : entry;
}

static struct umx_allocation as_allocated(const json_t *entry)
{
    struct umx_allocation allocation = umx_allocation_read(entry);
    struct umx_allocation maker = umx_allocation_read(maker_of(entry));
    allocation.call = maker.call;
    allocation.site = maker.site;
    return allocation;
}

static const char *name_of(const struct umx_allocation *allocation)
{
    if (allocation->variable[0])
        return allocation->variable;
    return allocation->site.known ? allocation->site.text : "Some system memory";
}

static void list(struct sites *sites, const struct umx_allocation *allocation, const char *strategy)
{
    struct umx_text key =
        umx_text("%s\n%s\n%s", allocation->site.text, allocation->call, strategy ? strategy : "");
    if (!json_object_get(sites->listed, key.text)) {
        json_t *added = json_object();
        umx_json_set_text(added, "site", allocation->site.text);
        umx_json_set_text(added, "call", allocation->call);
        umx_json_set_text(added, "kind", allocation->kind);
        if (strategy)
            umx_json_set_text(added, "strategy", strategy);
        json_object_set_new(sites->listed, key.text, added);
    }
    json_t *entry = json_object_get(sites->listed, key.text);
    umx_json_set_count(entry, "blocks",
                       (uint64_t)(umx_json_get_number(entry, "blocks") + allocation->count));
    umx_json_set_count(entry, "bytes",
                       (uint64_t)fmax(umx_json_get_number(entry, "bytes"), allocation->bytes));
}

static void note_left(struct sites *sites, const struct umx_allocation *allocation, const char *why)
{
    json_object_set_new(sites->left, umx_text("%s %s", name_of(allocation), why).text, json_true());
}

static void leave(struct sites *sites, const struct umx_allocation *allocation)
{
    const char *maker = allocation->variable[0] ? "__managed__"
                        : allocation->call[0]   ? allocation->call
                                                : "the stack, static data or a block under 4 KiB";
    note_left(sites, allocation,
              umx_text("is left as it is: memory from %s cannot be replaced.", maker).text);
}

const struct umx_strategy *strategy_to_try(const char *name)
{
    return strcmp(name, umx_no_copies.name) == 0 ? &umx_no_copies : umx_strategy_named(name);
}

/* One GPU's memory would make the others fault, and a prefetch would take the pages from them. */
const struct umx_strategy *site_strategy(const struct chosen_site *site,
                                         const struct umx_strategy *strategy)
{
    if (strategy && site->strategy)
        strategy = site->strategy;
    if (!strategy || site->users.is_lent)
        return NULL;
    bool suits_one = strategy->kind == UMX_KIND_DEVICE || strategy->prefetches;
    return site->users.is_shared && suits_one ? NULL : strategy;
}

/* @param strategy  The name of the one that --set gives it, or NULL. */
static void take(struct sites *sites, const json_t *entry, const char *strategy)
{
    struct umx_allocation allocation = as_allocated(entry);
    struct swap_site stack = stack_of(maker_of(entry));
    bool of_system = is_of_system(allocation.call);
    if (umx_json_says(entry, "interface", "openmp")) {
        note_left(sites, &allocation, "is left as it is: OpenMP's memory cannot be replaced.");
        return;
    }
    if (stack.count == 0 || !(of_system || is_of_hip(allocation.call))) {
        leave(sites, &allocation);
        return;
    }
    struct umx_users users = umx_users_of(entry);
    if (users.is_lent)
        note_left(sites, &allocation,
                  "has a block that is left as it is, since it is shared with another process "
                  "through IPC.");
    if (users.is_shared)
        note_left(sites, &allocation,
                  "has a block that several GPUs use. The strategies with device memory or "
                  "prefetches leave it as it is, since it would fault or bounce.");
    stack.blocks = (uint64_t)allocation.count;
    stack.current = users.current;
    stack.gpu = umx_users_home(users);
    *UMX_APPEND(sites->items, sites->count) = (struct chosen_site){
        .stack = stack,
        .strategy = strategy ? strategy_to_try(strategy) : NULL,
        .users = users,
        .is_device = strncmp(allocation.kind, "device", strlen("device")) == 0};
    /* A trace gives a site's largest block, and none that is under a page. */
    double least = allocation.count > 1 ? UMX_PAGE_BYTES : allocation.bytes;
    if (of_system && (sites->least_system_bytes == 0 || least < sites->least_system_bytes))
        sites->least_system_bytes = least;
    list(sites, &allocation, strategy);
}

/* A copy can fault its host memory in too. */
static bool kernels_use(const json_t *entry)
{
    struct umx_allocation allocation = umx_allocation_read(entry);
    bool copied = allocation.bytes_copied_in.value + allocation.bytes_copied_out.value > 0;
    return json_object_get(entry, "use") || (allocation.faults.value > 0 && !copied);
}

/* Whether a frame is the one that a name such as "app+0x1234" stands for. */
static bool has_offset(const json_t *maker, const char *name)
{
    size_t i;
    json_t *place;
    json_array_foreach (json_object_get(json_object_get(maker, "site"), "stack"), i, place)
        if (strcmp(umx_frame_by_offset(place).text, name) == 0)
            return true;
    return false;
}

static bool holds_part(const json_t *maker, const char *part)
{
    json_t *rules = json_array();
    bool holds =
        filter_add(rules, umx_text("any:%s", part).text) == UMX_OK && filter_matches(rules, maker);
    json_decref(rules);
    return holds || has_offset(maker, part);
}

/* A stack has to hold each part of "field.h:12 from main.hip:40". */
static bool holds_all(const json_t *maker, const char *pattern)
{
    for (const char *end; (end = strstr(pattern, UMX_SITE_JOINT));
         pattern = end + strlen(UMX_SITE_JOINT))
        if (!holds_part(maker, umx_text("%.*s", (int)(end - pattern), pattern).text))
            return false;
    return holds_part(maker, pattern);
}

static bool matches(const char *pattern, const json_t *entry)
{
    return holds_all(entry, pattern) ||
           (maker_of(entry) != entry && holds_all(maker_of(entry), pattern));
}

/* The first pattern that matches decides. */
static void take_if_matched(struct sites *sites, const json_t *entry, json_t *patterns)
{
    const char *pattern;
    json_t *strategy;
    json_object_foreach (patterns, pattern, strategy) {
        if (matches(pattern, entry)) {
            take(sites, entry, json_string_value(strategy));
            return;
        }
    }
}

static struct umx_text suggestions(const json_t *allocations)
{
    struct umx_text text = {""};
    json_t *told = json_object(), *entry;
    size_t i;
    json_array_foreach (allocations, i, entry) {
        struct umx_allocation allocation = as_allocated(entry);
        if (!allocation.site.known || json_object_get(told, allocation.site.text))
            continue;
        if (json_object_size(told) < MOST_SUGGESTED)
            umx_text_list(&text, ", ", umx_text("%.80s", allocation.site.text).text);
        json_object_set_new(told, allocation.site.text, json_true());
    }
    if (json_object_size(told) > MOST_SUGGESTED)
        umx_text_add(&text, " and %zu more", json_object_size(told) - MOST_SUGGESTED);
    json_decref(told);
    return text.text[0] ? text : umx_text("none");
}

/* A mistyped pattern would otherwise pass unnoticed beside a good one. */
static umx_status check_pattern(const json_t *allocations, const char *pattern)
{
    size_t i = 0;
    while (i < json_array_size(allocations) && !matches(pattern, json_array_get(allocations, i)))
        i++;
    if (i < json_array_size(allocations))
        return UMX_OK;
    return umx_fail(
        UMX_ERR_INVALID,
        "the site '%.100s' matches no allocation. Files and lines need a build with -g. "
        "The sites are: %s",
        pattern, suggestions(allocations).text);
}

static bool has_stack(const struct sites *sites, struct swap_site stack)
{
    for (size_t i = 0; i < sites->count; i++)
        if (memcmp(sites->items[i].stack.offsets, stack.offsets, sizeof stack.offsets) == 0)
            return true;
    return false;
}

/* The entry of `allocations` that a finding names, or NULL. */
static const json_t *allocation_of(const json_t *trace, const json_t *finding)
{
    size_t i;
    json_t *entry;
    json_array_foreach (json_object_get(trace, "allocations"), i, entry)
        if (json_equal(json_object_get(finding, "allocation"), json_object_get(entry, "id")) &&
            json_equal(json_object_get(finding, "pid"), json_object_get(entry, "pid")))
            return entry;
    return NULL;
}

bool sites_add_faulting(struct sites *sites, const json_t *trace, json_t *patterns)
{
    size_t before = sites->count, i;
    json_t *finding;
    json_array_foreach (json_object_get(trace, "findings"), i, finding) {
        if (strcmp(umx_finding_read(finding).id, "gpu-access-to-pageable") != 0)
            continue;
        const json_t *entry = allocation_of(trace, finding);
        if (!entry || has_stack(sites, stack_of(entry)))
            continue;
        if (json_object_size(patterns) > 0)
            take_if_matched(sites, entry, patterns);
        else
            take(sites, entry, NULL);
    }
    return sites->count > before;
}

static struct umx_text stack_key(const json_t *entry)
{
    struct swap_site stack = stack_of(maker_of(entry));
    struct umx_text key = {""};
    for (uint32_t i = 0; i < stack.count; i++)
        umx_text_add(&key, "%" PRIx64 " ", stack.offsets[i]);
    return key;
}

/* A stack's other blocks are replaced with it, and each needs its place in the plan. */
static void take_used(struct sites *sites, const json_t *allocations)
{
    json_t *stacks = json_object(), *entry;
    size_t i;
    json_array_foreach (allocations, i, entry)
        if (kernels_use(entry) &&
            !umx_kokkos_owns(json_object_get(json_object_get(entry, "site"), "stack")))
            json_object_set_new(stacks, stack_key(entry).text, json_true());
    json_array_foreach (allocations, i, entry) {
        struct umx_text key = stack_key(entry);
        if (key.text[0] ? json_object_get(stacks, key.text) != NULL : kernels_use(entry))
            take(sites, entry, NULL);
    }
    json_decref(stacks);
}

umx_status sites_choose(struct sites *sites, const json_t *trace, json_t *patterns)
{
    const json_t *allocations = json_object_get(trace, "allocations");
    bool by_pattern = json_object_size(patterns) > 0;
    *sites = (struct sites){.listed = json_object(), .left = json_object()};
    size_t i;
    const char *pattern;
    json_t *entry;
    json_object_foreach (patterns, pattern, entry)
        UMX_TRY(check_pattern(allocations, pattern));
    json_array_foreach (allocations, i, entry)
        take_if_matched(sites, entry, patterns);
    if (!by_pattern)
        take_used(sites, allocations);
    sites_add_faulting(sites, trace, patterns);
    if (sites->count > 0)
        return UMX_OK;
    const char *why = json_object_iter_key(json_object_iter(sites->left));
    return umx_fail(by_pattern ? UMX_ERR_INVALID : UMX_ERR_RUNTIME, "there is nothing to try: %s",
                    why ? why
                        : "no kernel was seen to use an allocation. To replace one anyway, name it "
                          "with --site.");
}

void sites_free(struct sites *sites)
{
    free(sites->items);
    json_decref(sites->listed);
    json_decref(sites->left);
}
