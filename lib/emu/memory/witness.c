#include "emu/memory/witness.h"

#include "emu/device/kfd.h"
#include "emu/host/libc.h"
#include "emu/memory/symbols.h"
#include "journal/writer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A kernel's accesses are kept for 64 GiB, in granules of 2 MiB. Only those in use take memory. */
enum { GRANULE_PAGES = 512, MOST_GRANULES = 32768, SLOTS = 2 * MOST_GRANULES };

struct page_use {
    _Atomic uint32_t flags;
    struct isa_page_atomics atomics;
};

struct granule {
    uint64_t first_page;
    struct page_use pages[GRANULE_PAGES];
};

struct witness {
    struct witness *next_idle;
    pthread_mutex_t lock; /**< Guards @c count and @c slots. */
    uint64_t began;
    uint32_t count;
    uint16_t slots[SLOTS]; /**< A hash table of 1 + a granule's index. */
    struct granule granules[MOST_GRANULES];
};

/** Guards the idle list, and keeps one kernel's records together. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct witness *idle;

static bool is_wanted(void)
{
    static atomic_flag attached = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&attached))
        journal_attach(JOURNAL_FOR_EMULATOR);
    return journal_is_open();
}

void witness_begin(struct job *job)
{
    if (!is_wanted())
        return;
    pthread_mutex_lock(&lock);
    struct witness *witness = idle;
    if (witness)
        idle = witness->next_idle;
    pthread_mutex_unlock(&lock);
    if (!witness) {
        witness = libc_map(sizeof *witness);
        madvise(witness, sizeof *witness, MADV_NOHUGEPAGE);
        pthread_mutex_init(&witness->lock, NULL);
    }
    witness->began = journal_now();
    job->witness = witness;
}

static struct granule *granule_at(struct witness *witness, uint64_t first_page)
{
    size_t slot = (first_page * UINT64_C(0x9e3779b97f4a7c15) >> 32) % SLOTS;
    for (; witness->slots[slot]; slot = (slot + 1) % SLOTS)
        if (witness->granules[witness->slots[slot] - 1].first_page == first_page)
            return &witness->granules[witness->slots[slot] - 1];
    if (witness->count == MOST_GRANULES)
        return NULL;
    witness->granules[witness->count].first_page = first_page;
    witness->slots[slot] = (uint16_t)++witness->count;
    return &witness->granules[witness->count - 1];
}

void witness_access(struct job *job, uint64_t address, bool write, const struct mapping *mapping,
                    struct isa_page *page)
{
    uint64_t number = address / KFD_PAGE_BYTES;
    pthread_mutex_lock(&job->witness->lock);
    struct granule *granule = granule_at(job->witness, number - number % GRANULE_PAGES);
    pthread_mutex_unlock(&job->witness->lock);
    if (!granule)
        return;
    struct page_use *use = &granule->pages[number % GRANULE_PAGES];
    use->flags |= (write ? FLAG_WRITTEN : FLAG_READ) | (mapping->fine ? FLAG_FINE : FLAG_COARSE) |
                  (mapping->place == ISA_HOST ? FLAG_ON_HOST : 0) |
                  (mapping->is_buffer ? FLAG_FIXED : 0);
    page->writable = write;
    page->atomics = &use->atomics;
}

static struct record describe_page(const struct page_use *use, uint64_t address,
                                   struct interval code)
{
    struct record page = {.type = RECORD_TOUCH,
                          .flags = use->flags,
                          .address = address,
                          .bytes = KFD_PAGE_BYTES,
                          .value = use->atomics.lanes[ISA_ATOMIC_FP],
                          .other = use->atomics.lanes[ISA_ATOMIC_CAS],
                          .status = (int64_t)use->atomics.address};
    page.flags |= (use->atomics.lanes[ISA_ATOMIC_INT] ? FLAG_INT_ATOMIC : 0) |
                  (use->atomics.wide ? FLAG_WIDE_ATOMIC : 0) |
                  (code.start < address + KFD_PAGE_BYTES && address < code.end ? FLAG_INTERNAL : 0);
    return page;
}

/* Pages with counts stay apart, since the next page may be another allocation's. */
static bool continues(const struct record *run, const struct record *page)
{
    return run->address + run->bytes == page->address && run->flags == page->flags &&
           !(run->value | run->other | page->value | page->other);
}

static void report_granule(struct granule *granule, struct interval code)
{
    struct record run = {0};
    for (size_t i = 0; i < GRANULE_PAGES; i++) {
        if (!granule->pages[i].flags)
            continue;
        struct record page =
            describe_page(&granule->pages[i], (granule->first_page + i) * KFD_PAGE_BYTES, code);
        granule->pages[i] = (struct page_use){0};
        if (continues(&run, &page)) {
            run.bytes += page.bytes;
            continue;
        }
        if (run.bytes)
            journal_write(run, NULL, 0);
        run = page;
    }
    journal_write(run, NULL, 0);
}

void witness_end(struct job *job, struct cost cost)
{
    struct witness *witness = job->witness;
    if (!witness)
        return;
    job->witness = NULL;
    struct interval code = {0};
    char *symbol = symbols_kernel(job->kernel, &code);
    pthread_mutex_lock(&lock);
    journal_write((struct record){.type = RECORD_RAN,
                                  .kernel = symbol ? record_hash(symbol) : 0,
                                  .value = witness->began,
                                  .other = cost.unpriced ? 0 : (uint64_t)(cost.seconds * 1e9)},
                  symbol, symbol ? strlen(symbol) : 0);
    for (uint32_t i = 0; i < witness->count; i++)
        report_granule(&witness->granules[i], code);
    witness->count = 0;
    memset(witness->slots, 0, sizeof witness->slots);
    witness->next_idle = idle;
    idle = witness;
    pthread_mutex_unlock(&lock);
    free(symbol);
}

void witness_buffer(struct interval at)
{
    if (is_wanted())
        journal_write((struct record){.type = RECORD_REUSE,
                                      .flags = FLAG_INTERNAL,
                                      .address = at.start,
                                      .bytes = interval_bytes(at)},
                      NULL, 0);
}

void witness_fault(const struct job *job, uint64_t address)
{
    if (!is_wanted())
        return;
    struct interval code;
    char *symbol = job->kernel ? symbols_kernel(job->kernel, &code) : NULL;
    journal_write((struct record){.type = RECORD_REFUSED,
                                  .kernel = symbol ? record_hash(symbol) : 0,
                                  .address = address},
                  symbol, symbol ? strlen(symbol) : 0);
    free(symbol);
}

void witness_trap(void)
{
    if (is_wanted())
        journal_write((struct record){.type = RECORD_HALTED}, NULL, 0);
}

void witness_after_fork(void)
{
    pthread_mutex_init(&lock, NULL);
    idle = NULL;
}
