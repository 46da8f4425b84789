#include "checker/sharing.h"

#include "checker/guards.h"
#include "checker/state.h"
#include "checker/store.h"

enum {
    REMEMBERED = 1024,
    STUDIES_AT_ONCE = 8,
    MOST_STUDIES = 64,
    LARGEST_GRANULE = 2 << 20,
    FIRST_ARRIVAL = 2,
    TURNS = 2,
    /* After EXACT_ACCESSES, a page that only the CPU uses counts as used by the CPU up to its
     * end. */
    EXACT_ACCESSES = 1024,
    MOST_ACCESSES = 8192,
};

enum side { CPU, GPU, SIDES };

struct study {
    struct extent at; /**< Empty if this entry is free. */
    unsigned turns, accesses;
    bool has_arrived; /**< The granule has migrated during the kernel that is running. */
    bit_word *bytes[SIDES];
    struct record_party sides[SIDES];
};

static struct arrivals {
    uint64_t address;
    unsigned count;
} arrivals[REMEMBERED];
static struct study studies[STUDIES_AT_ONCE];
static unsigned begun;

static struct study *study_of(struct extent at)
{
    for (struct study *study = studies; study < studies + STUDIES_AT_ONCE; study++)
        if (extents_meet(study->at, at))
            return study;
    return NULL;
}

static void begin(struct extent granule)
{
    struct study *study = studies;
    while (study < studies + STUDIES_AT_ONCE && extent_bytes(study->at))
        study++;
    if (study == studies + STUDIES_AT_ONCE || begun == MOST_STUDIES)
        return;
    begun++;
    *study = (struct study){
        .at = granule,
        .has_arrived = true,
        .bytes = {store_new(LARGEST_GRANULE / 8), store_new(LARGEST_GRANULE / 8)},
    };
}

static void end(struct study *study)
{
    for (enum side side = 0; side < SIDES; side++)
        store_free((void *)study->bytes[side], LARGEST_GRANULE / 8);
    *study = (struct study){0};
}

void sharing_note_arrival(struct extent granule)
{
    if (!(state.checks & CHECK_TRAFFIC) || extent_bytes(granule) > LARGEST_GRANULE)
        return;
    struct arrivals *seen =
        &arrivals[(granule.start * UINT64_C(0x9e3779b97f4a7c15) >> 32) % REMEMBERED];
    *seen = (struct arrivals){granule.start, seen->address == granule.start ? seen->count + 1 : 1};
    struct study *study = study_of(granule);
    if (study) {
        study->turns++;
        study->has_arrived = true;
    } else if (seen->count == FIRST_ARRIVAL) {
        begin(granule);
    }
}

static struct extent bits_of(const struct study *study, struct extent at)
{
    at = extent_common(at, study->at);
    return extent_of(at.start - study->at.start, extent_bytes(at));
}

static void widen(struct record_party *side, struct extent at)
{
    uint64_t end = side->bytes ? MAX(side->address + side->bytes, at.end) : at.end;
    side->address = side->bytes ? MIN(side->address, at.start) : at.start;
    side->bytes = end - side->address;
}

static void add_use(struct study *study, const struct use *use, const struct operation *operation)
{
    bit_word *map = study->bytes[GPU] + (use->page - study->at.start) / WORD_BITS;
    if (!study->sides[GPU].kind)
        study->sides[GPU] = use_party(use, operation, use_bytes_in(use, study->at).first);
    for (uint64_t i = 0; i < PAGE_WORDS; i++) {
        uint64_t bits = use->bytes ? bits_word(&use->bytes[i]) : UINT64_MAX;
        uint64_t start = use->page + i * WORD_BITS;
        if (bits_gain(&map[i], bits))
            widen(&study->sides[GPU],
                  (struct extent){start + (uint64_t)__builtin_ctzll(bits),
                                  start + WORD_BITS - (uint64_t)__builtin_clzll(bits)});
    }
}

static void guard(const struct study *study)
{
    struct extent left = study->at;
    for (const struct block *block; (block = blocks_first(left)); left.start = block->room.end)
        guards_add(GUARD_STUDY, extent_common(blocks_guardable(block), study->at), false);
}

static void conclude(struct study *study)
{
    if (bits_in_both(study->bytes[CPU], study->bytes[GPU], bits_of(study, study->at)).count) {
        end(study);
    } else if (study->turns >= TURNS) {
        if (study->sides[CPU].bytes && study->sides[GPU].bytes)
            state_report((struct record_misuse){.kind = MISUSE_FALSE_SHARING,
                                                .block = study->sides[GPU].address,
                                                .bytes = extent_bytes(study->at)},
                         study->sides[CPU], study->sides[GPU]);
        end(study);
    } else if (study->has_arrived) {
        study->has_arrived = false;
        guard(study);
    }
}

void sharing_follow_kernel(const struct operation *operation, const struct use_list *footprint)
{
    const struct use *use;
    if (!study_of((struct extent){0, UINT64_MAX}))
        return;
    LIST_FOREACH (use, footprint, in_operation) {
        struct study *study = study_of(extent_page(use->page));
        if (study && use->can_be_guarded)
            add_use(study, use, operation);
        else if (study)
            end(study);
    }
    for (struct study *study = studies; study < studies + STUDIES_AT_ONCE; study++)
        if (extent_bytes(study->at))
            conclude(study);
    if (!study_of((struct extent){0, UINT64_MAX}))
        guards_clear(GUARD_STUDY);
}

bool sharing_follow_cpu(struct extent at, uint64_t (*site)(void *context), void *context)
{
    struct study *study = study_of(at);
    if (!study)
        return false;
    struct extent page = extent_page(at.start);
    bool is_cpus_alone = !bits_in_both(study->bytes[GPU], NULL, bits_of(study, page)).count;
    bool takes_page = is_cpus_alone && study->accesses >= EXACT_ACCESSES;
    at = extent_common(takes_page ? (struct extent){at.start, MAX(at.end, page.end)} : at,
                       study->at);
    if (bits_in_both(study->bytes[GPU], NULL, bits_of(study, at)).count ||
        (!takes_page && ++study->accesses > MOST_ACCESSES)) {
        end(study);
        return false;
    }
    if (!study->sides[CPU].kind)
        study->sides[CPU] = (struct record_party){
            .kind = PARTY_CPU, .site = site(context), .range = state.tracer->range()};
    bits_set(study->bytes[CPU], bits_of(study, at));
    widen(&study->sides[CPU], at);
    return !takes_page;
}

void sharing_forget(struct extent at)
{
    for (struct study *study; (study = study_of(at));)
        end(study);
    for (struct arrivals *seen = arrivals; begun && seen < arrivals + REMEMBERED; seen++)
        if (extents_meet(extent_of(seen->address, 1), at))
            *seen = (struct arrivals){0};
}
