#include "checker/uses.h"

#include "checker/store.h"

enum {
    MAP_BYTES = PAGE_WORDS * sizeof(bit_word),
    BRANCH_LEAVES = 4096,
    BRANCHES = 1 << 14, /* For addresses of 47 bits. */
    /* Only this many of a page's latest uses are looked at. A longer list comes from many small
     * uses side by side, and the older ones are seldom overwritten. */
    MOST_REPLACED = 64,
};

#define LEAF_BYTES ((uint64_t)LEAF_PAGES * UMX_PAGE_BYTES)
#define BRANCH_BYTES (BRANCH_LEAVES * LEAF_BYTES)
#define ALL_BYTES (BRANCHES * BRANCH_BYTES)

static struct page **branches[BRANCHES];

struct page *uses_page(uint64_t address)
{
    struct page ***branch = &branches[address / BRANCH_BYTES % BRANCHES];
    if (!*branch)
        *branch = store_new(BRANCH_LEAVES * sizeof(void *));
    struct page **leaf = &(*branch)[address / LEAF_BYTES % BRANCH_LEAVES];
    if (!*leaf)
        *leaf = store_new(LEAF_PAGES * sizeof(struct page));
    return &(*leaf)[address / UMX_PAGE_BYTES % LEAF_PAGES];
}

struct page *uses_find_page(uint64_t address)
{
    struct page **branch = address < ALL_BYTES ? branches[address / BRANCH_BYTES] : NULL;
    struct page *leaf = branch ? branch[address / LEAF_BYTES % BRANCH_LEAVES] : NULL;
    return leaf ? &leaf[address / UMX_PAGE_BYTES % LEAF_PAGES] : NULL;
}

struct use *use_new(enum use_kind kind, uint64_t page, bool is_whole)
{
    struct use *use = store_new(sizeof *use);
    use->kind = kind;
    use->page = page;
    use->bytes = is_whole ? NULL : store_new(MAP_BYTES);
    return use;
}

void use_free(struct use *use)
{
    if (!use)
        return;
    store_free((void *)use->bytes, MAP_BYTES);
    store_free(use->before, UMX_PAGE_BYTES);
    store_free(use, sizeof *use);
}

bool use_tidy(struct use *use)
{
    uint64_t any = 0, all = UINT64_MAX;
    if (!use->bytes)
        return true;
    for (unsigned i = 0; i < PAGE_WORDS; i++) {
        any |= bits_word(&use->bytes[i]);
        all &= bits_word(&use->bytes[i]);
    }
    if (all == UINT64_MAX) {
        store_free((void *)use->bytes, MAP_BYTES);
        use->bytes = NULL;
    }
    return any;
}

static void spell_out(struct use *use)
{
    if (use->bytes)
        return;
    use->bytes = store_new(MAP_BYTES);
    bits_set(use->bytes, WHOLE_PAGE);
}

void use_subtract(struct use *use, const struct use *other)
{
    spell_out(use);
    for (unsigned i = 0; i < PAGE_WORDS; i++) {
        uint64_t kept = other->bytes ? bits_word(&use->bytes[i]) & ~bits_word(&other->bytes[i]) : 0;
        atomic_store_explicit(&use->bytes[i], kept, memory_order_relaxed);
    }
}

static struct extent within_page(const struct use *use, struct extent at)
{
    at = extent_common(at, extent_page(use->page));
    return extent_bytes(at) ? extent_of(at.start - use->page, extent_bytes(at))
                            : (struct extent){0};
}

struct bits_found use_bytes_in(const struct use *use, struct extent at)
{
    struct bits_found found = bits_in_both(use->bytes, NULL, within_page(use, at));
    found.first += use->page;
    return found;
}

bool use_kinds_clash(enum use_kind a, enum use_kind b)
{
    enum { UPDATES = 1 << USE_ATOMIC | 1 << USE_RELEASE };
    static const unsigned clashes[USE_KINDS] = {
        [USE_READ] = 1 << USE_WRITE | UPDATES,
        [USE_WRITE] = 1 << USE_READ | 1 << USE_WRITE | UPDATES,
        [USE_ATOMIC] = 1 << USE_READ | 1 << USE_WRITE,
        [USE_RELEASE] = 1 << USE_READ | 1 << USE_WRITE,
    };
    return clashes[a] >> b & 1;
}

/* Finds the instruction that accessed a byte. If several fit, it takes the lowest offset, so that
 * the answer does not depend on which ran first. */
static uint32_t origin_of(const struct use *use, uint64_t byte)
{
    uint32_t found = 0;
    for (const struct origin *origin = use->origins; origin < use->origins + USE_ORIGINS; origin++)
        if (origin->offset && origin->low <= byte && byte <= origin->high &&
            bits_word(&origin->pattern) >> byte % WORD_BITS & 1)
            found = found ? MIN(found, origin->offset) : origin->offset;
    return found;
}

struct record_party use_party(const struct use *use, const struct operation *operation,
                              uint64_t address)
{
    static const enum party_way ways[USE_KINDS] = {
        [USE_WRITE] = PARTY_WRITES, [USE_ATOMIC] = PARTY_UPDATES, [USE_RELEASE] = PARTY_WRITES};
    struct record_party party =
        operation ? operation->party : (struct record_party){.kind = PARTY_KERNEL};
    party.way = ways[use->kind];
    party.address = address;
    party.bytes = 1;
    party.kernel = use->kernel;
    party.offset = origin_of(use, address - use->page);
    return party;
}

/* Removes the bytes of a new use from older uses that are ordered before it. Any access that would
 * race with the older use in those bytes races with the new use too. */
static void replace_older(const struct use *use, const struct operation *operation)
{
    struct use *older = LIST_FIRST(&uses_page(use->page)->uses), *next;
    for (unsigned seen = 0; older && seen < MOST_REPLACED; older = next, seen++) {
        next = LIST_NEXT(older, in_page);
        if (!order_precedes(older->operation->work.stamp, &operation->work.after) ||
            (older->operation == operation && operation->graph) ||
            (older->kind != use->kind && (use->kind != USE_WRITE || older->kind != USE_READ)))
            continue;
        if (use->bytes)
            use_subtract(older, use);
        if (!use->bytes || !use_tidy(older))
            uses_remove(older);
    }
}

void uses_add(struct use *use, struct operation *operation, bool replaces)
{
    use->operation = operation;
    operations_keep(operation);
    if (replaces)
        replace_older(use, operation);
    LIST_INSERT_HEAD(&uses_page(use->page)->uses, use, in_page);
    LIST_INSERT_HEAD(&operation->uses, use, in_operation);
}

void uses_remove(struct use *use)
{
    LIST_REMOVE(use, in_page);
    LIST_REMOVE(use, in_operation);
    operations_drop(use->operation);
    use_free(use);
}

/** The first page from @p address on whose leaf exists. It is at or past @p end if there is
 *  none. */
static uint64_t next_page(uint64_t address, uint64_t end)
{
    while (address < MIN(end, ALL_BYTES) && !uses_find_page(address)) {
        uint64_t empty = branches[address / BRANCH_BYTES] ? LEAF_BYTES : BRANCH_BYTES;
        address = umx_round_down(address, empty) + empty;
    }
    return address < ALL_BYTES ? address : end;
}

#define KNOWN_PAGES(address, at)                                                \
    for (uint64_t address = next_page(extent_page((at).start).start, (at).end); \
         extent_bytes(at) && (address) < (at).end;                              \
         (address) = next_page((address) + UMX_PAGE_BYTES, (at).end))

void uses_visit_pages(struct extent at, void (*visit)(struct page *page, struct extent at))
{
    KNOWN_PAGES (address, at)
        visit(uses_find_page(address), at);
}

void uses_visit(struct extent at, void (*visit)(struct use *use, struct extent at, void *context),
                void *context)
{
    KNOWN_PAGES (address, at) {
        struct page *page = uses_find_page(address);
        for (struct use *use = LIST_FIRST(&page->uses), *next; use; use = next) {
            next = LIST_NEXT(use, in_page);
            visit(use, at, context);
        }
    }
}

static void forget(struct use *use, struct extent at, void *unused)
{
    (void)unused;
    spell_out(use);
    bits_clear(use->bytes, within_page(use, at));
    if (!use_tidy(use))
        uses_remove(use);
}

void uses_forget(struct extent at)
{
    uses_visit(at, forget, NULL);
}
