#include "checker/maps.h"

#include "checker/guards.h"
#include "checker/mirrors.h"
#include "checker/stale.h"
#include "checker/state.h"
#include "checker/store.h"

/* A smaller copy usually holds a flag or a sum, and is never called redundant. */
enum { LEAST_REPEATED_BYTES = 1024 };

struct event {
    struct record_map map;
    struct record_party party;
    STAILQ_ENTRY(event) link;
};

/** Copies back and ends of maps. They are applied later, since their kernel may still be
 *  running. */
static STAILQ_HEAD(, event) pending = STAILQ_HEAD_INITIALIZER(pending);
static bool has_gap, is_unified;

static struct extent bytes_of(const struct event *event)
{
    return extent_of(event->map.address, event->map.bytes);
}

static bool is_alone_in_page(const struct event *event, uint64_t page)
{
    const struct block *block = blocks_first(extent_page(page));
    if (block)
        return extents_meet(blocks_guardable(block), extent_page(page));
    return event->map.is_static &&
           extent_bytes(extent_common(bytes_of(event), extent_page(page))) == UMX_PAGE_BYTES;
}

static void enter(struct mirror *mirror, struct extent part, const struct event *event)
{
    mirror->is_zero_copy = event->map.is_zero_copy;
    mirror->can_be_guarded = is_alone_in_page(event, mirror->page);
    bits_set(mirror->marks[MARK_MAPPED], part);
    bits_set(mirror->marks[MARK_CHECKED], part);
    bits_set(mirror->marks[MARK_UNSET], part);
    mirror_unmark_all(mirror, MARK(STALE_ON_GPU), part);
    mirror->mapper = event->party;
}

/* Bytes that are stale on the host become stale on the GPU too when they are copied there. */
static void copy_to(struct mirror *mirror, struct extent part, const struct event *event)
{
    bool is_trusted = stale_is_guarded(mirror);
    BITS_FOREACH (i, part) {
        uint64_t bits = bits_within(part, i) & mirror_word(mirror, MARK_CHECKED, i);
        uint64_t stale = is_trusted ? bits & mirror_word(mirror, MARK_STALE_ON_CPU, i) : 0;
        mirror_unmark(mirror, MARK(UNSET) | MARK(STALE_ON_GPU) | MARK(STALE_ON_CPU), i, bits);
        bits_gain(&mirror->marks[MARK_STALE_ON_GPU][i], stale);
        bits_gain(&mirror->marks[MARK_STALE_ON_CPU][i], stale);
        bits_gain(&mirror->marks[MARK_ALIKE][i], mirror->seen ? bits : 0);
        if (stale)
            mirror->on_gpu = mirror->on_cpu;
    }
    mirror->copier = event->party;
    stale_review(mirror, part);
    stale_watch(mirror, part);
}

/* Unset bytes count only if they fill an aligned 8-byte word. Fewer can be a struct's padding. */
static void copy_from(struct mirror *mirror, struct extent part, const struct event *event)
{
    bool spoils = false;
    if (event->map.is_zero_copy)
        mirror_look(mirror, part, NULL);
    else
        mirror_accept(mirror, part, NULL);
    mirror_unmark_all(mirror, MARK(STALE_ON_CPU), part);
    stale_review(mirror, part);
    BITS_FOREACH (i, part) {
        uint64_t bits = bits_within(part, i) & mirror_word(mirror, MARK_CHECKED, i);
        uint64_t unset = bits & mirror_word(mirror, MARK_UNSET, i);
        uint64_t spoilt =
            ~bits_widened(~unset, sizeof(uint64_t)) |
            (bits & bits_widened(mirror_word(mirror, MARK_STALE_ON_GPU, i), sizeof(uint32_t)));
        bits_gain(&mirror->marks[MARK_ALIKE][i], mirror->seen ? bits & ~unset : 0);
        bits_gain(&mirror->marks[MARK_STALE_ON_CPU][i], spoilt);
        spoils |= spoilt != 0;
    }
    mirror->copier = event->party;
    if (!spoils)
        return;
    mirror->on_cpu = mirror->on_gpu = (struct blame){MISUSE_OVERWRITTEN, event->party};
    stale_watch(mirror, part);
}

static void leave(struct mirror *mirror, struct extent part, const struct event *event)
{
    (void)event;
    mirror_unmark_all(mirror, MARK(MAPPED) | MARK(CHECKED) | MARK(UNSET) | MARK(STALE_ON_GPU),
                      part);
}

static void expose(struct mirror *mirror, struct extent part, const struct event *event)
{
    (void)event;
    mirror_unmark_all(mirror, (1u << MARKS) - 1, part);
    bits_set(mirror->marks[MARK_MAPPED], part);
    stale_review(mirror, part);
}

static void apply(const struct event *event)
{
    static void (*const actions[MAP_ACTIONS])(struct mirror *, struct extent,
                                              const struct event *) = {
        [MAP_ENTER] = enter, [MAP_TO] = copy_to,    [MAP_FROM] = copy_from,
        [MAP_EXIT] = leave,  [MAP_EXPOSE] = expose,
    };
    EXTENT_PAGES (page, bytes_of(event)) {
        struct mirror *mirror = mirrors_get(event->party.gpu.number, page);
        actions[event->map.action](mirror, mirror_part(mirror, bytes_of(event)), event);
    }
}

/** Looks for the CPU's changes in the pages that are about to be copied to the GPU.
 *  @return whether the copy is a repeat: the bytes have only just been mapped, and equal what the
 *  GPU had when they were last mapped. */
static bool look_before_copy(const struct event *event)
{
    bool is_repeated = true;
    mirrors_note_returns(bytes_of(event));
    EXTENT_PAGES (page, bytes_of(event)) {
        struct mirror *mirror = mirrors_get(event->party.gpu.number, page);
        struct extent part = mirror_part(mirror, bytes_of(event));
        if (!mirror_look(mirror, part, NULL))
            mirror_accept(mirror, part, NULL);
        is_repeated =
            is_repeated &&
            bits_in_both(mirror->marks[MARK_ALIKE], mirror->marks[MARK_UNSET], part).count ==
                extent_bytes(part);
    }
    return is_repeated;
}

static void report_repeat(const struct event *event)
{
    const struct record_map *map = &event->map;
    if (map->bytes < LEAST_REPEATED_BYTES || !(state.checks & CHECK_TRAFFIC))
        return;
    state_report(
        (struct record_misuse){.kind = MISUSE_REPEATED_MAP,
                               .is_avoided = map->is_zero_copy,
                               .block = map->address,
                               .bytes = map->bytes,
                               .modelled_ns = state.emulator->copy_ns(map->bytes, true, false)},
        event->party, mirrors_get(event->party.gpu.number, map->address)->copier);
}

void maps_follow(const struct record *record)
{
    const struct record_map *map = &record->map;
    struct event event = {.map = *map,
                          .party = {.kind = PARTY_COPY,
                                    .way = PARTY_WRITES,
                                    .address = map->address,
                                    .bytes = map->bytes,
                                    .call = record->call,
                                    .site = record->site,
                                    .range = record->range,
                                    .stream = record->stream,
                                    .gpu = record->gpu}};
    if (!maps_are_followed() || map->action == MAP_NAME)
        return;
    if (map->action == MAP_FROM && map->is_zero_copy)
        mirrors_note_returns(bytes_of(&event));
    if (map->action == MAP_FROM || map->action == MAP_EXIT) {
        struct event *kept = memcpy(store_new(sizeof event), &event, sizeof event);
        STAILQ_INSERT_TAIL(&pending, kept, link);
        return;
    }
    if (map->action == MAP_TO && look_before_copy(&event))
        report_repeat(&event);
    apply(&event);
}

void maps_before_copy(const struct record *record)
{
    if (record->api != API_OPENMP || !maps_are_followed())
        return;
    struct extent to = extent_of(record->copy.to.address, record->copy.bytes);
    EXTENT_PAGES (page, to) {
        struct mirror *mirror = mirrors_find(record->gpu.number, page);
        if (mirror && mirror->seen)
            mirror_look(mirror, mirror_part(mirror, to), NULL);
    }
}

void maps_conclude(void)
{
    for (struct event *event; (event = STAILQ_FIRST(&pending)); store_free(event, sizeof *event)) {
        STAILQ_REMOVE_HEAD(&pending, link);
        if (maps_are_followed())
            apply(event);
    }
}

void maps_note_limit(const struct record *record)
{
    if (record->type == RECORD_RUNTIME) {
        is_unified |= record->runtime.requires_unified;
    } else if (record->gap == GAP_MAPPERS || record->gap == GAP_MANY_MAPS) {
        has_gap = true;
        stale_give_up();
    }
}

bool maps_are_followed(void)
{
    return !has_gap && state.checks & (CHECK_UNSET | CHECK_TRAFFIC | CHECK_RACES);
}

bool maps_are_optional(void)
{
    return is_unified;
}
