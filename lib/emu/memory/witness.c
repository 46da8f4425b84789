#include "emu/memory/witness.h"

#include "emu/device/kfd.h"
#include "emu/host/libc.h"
#include "emu/memory/symbols.h"
#include "emu/memory/watch.h"
#include "journal/writer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A kernel's accesses are kept for 64 GiB, in granules of 2 MiB. Only those in use take memory. */
enum { GRANULE_PAGES = 512, MOST_GRANULES = 32768, SLOTS = 2 * MOST_GRANULES };

enum use_flag {
    USE_READ = 1 << 0,
    USE_WRITTEN = 1 << 1,
    USE_FINE = 1 << 2,
    USE_ON_HOST = 1 << 3,
    USE_IN_BUFFER = 1 << 4,
    USE_DROPS_FP = 1 << 5,
    USE_OVER_PCIE = 1 << 6,
};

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
    use->flags |= (write ? USE_WRITTEN : USE_READ) | (mapping->fine ? USE_FINE : 0) |
                  (mapping->holder ? 0 : USE_ON_HOST) |
                  (page->drops_fp_atomics ? USE_DROPS_FP : 0) |
                  (mapping_is_over_pcie(mapping, job->gpu) ? USE_OVER_PCIE : 0) |
                  (mapping->is_buffer ? USE_IN_BUFFER : 0);
    page->writable = write;
    page->atomics = &use->atomics;
}

static void report(struct record record, const char *symbol)
{
    journal_write(&record, symbol, symbol ? strlen(symbol) : 0);
}

static uint32_t offset_in(struct interval code, uint64_t instruction)
{
    return code.start <= instruction && instruction < code.end
               ? (uint32_t)(instruction - code.start)
               : 0;
}

static struct record_touch describe_page(const struct page_use *use, uint64_t address,
                                         struct interval code)
{
    uint32_t flags = use->flags;
    return (struct record_touch){
        .address = address,
        .bytes = KFD_PAGE_BYTES,
        .fp_atomics = use->atomics.lanes[ISA_ATOMIC_FP],
        .swaps = use->atomics.lanes[ISA_ATOMIC_CAS],
        .lost_int_atomics = use->atomics.lost_integers,
        .atomic_address = use->atomics.address,
        .atomic_offset = offset_in(code, use->atomics.instruction),
        .was_read = flags & USE_READ,
        .was_written = flags & USE_WRITTEN,
        .has_int_atomics = use->atomics.lanes[ISA_ATOMIC_INT],
        .has_wide_atomics = use->atomics.wide,
        .is_fine = flags & USE_FINE,
        .is_on_host = flags & USE_ON_HOST,
        .is_fixed = flags & USE_IN_BUFFER,
        .holds_code = code.start < address + KFD_PAGE_BYTES && address < code.end,
        .drops_fp_atomics = flags & USE_DROPS_FP,
        .narrowed_atomics = flags & USE_OVER_PCIE ? use->atomics.beyond_pcie : 0,
    };
}

static bool used_alike(const struct record_touch *a, const struct record_touch *b)
{
    return a->was_read == b->was_read && a->was_written == b->was_written &&
           a->has_int_atomics == b->has_int_atomics && a->has_wide_atomics == b->has_wide_atomics &&
           a->is_fine == b->is_fine && a->is_on_host == b->is_on_host &&
           a->is_fixed == b->is_fixed && a->holds_code == b->holds_code;
}

/* A page with counts of atomics gets its own record, since the next page may belong to another
 * allocation. */
static bool continues(const struct record_touch *run, const struct record_touch *page)
{
    return run->address + run->bytes == page->address && used_alike(run, page) &&
           !run->atomic_address && !page->atomic_address;
}

static void report_run(struct record_touch run, const struct record_traffic *traffic)
{
    size_t pages = run.bytes / KFD_PAGE_BYTES;
    bool holds_data = run.has_int_atomics || run.fp_atomics || run.swaps;
    for (size_t i = 0; i < pages; i++)
        holds_data |= traffic[i].read || traffic[i].written;
    if (holds_data && run.is_on_host)
        watch_mark_used((struct interval){run.address, run.address + run.bytes});
    struct record record = {.type = RECORD_TOUCH, .touch = run};
    journal_write(&record, traffic, pages * sizeof *traffic);
}

static void report_granule(struct granule *granule, struct interval code)
{
    struct record_touch run = {0};
    struct record_traffic traffic[GRANULE_PAGES];
    for (size_t i = 0; i < GRANULE_PAGES; i++) {
        struct page_use *use = &granule->pages[i];
        if (!use->flags)
            continue;
        struct record_touch page =
            describe_page(use, (granule->first_page + i) * KFD_PAGE_BYTES, code);
        if (!continues(&run, &page)) {
            if (run.bytes)
                report_run(run, traffic);
            run = page;
            run.bytes = 0;
        }
        traffic[run.bytes / KFD_PAGE_BYTES] =
            (struct record_traffic){use->atomics.bytes[0], use->atomics.bytes[1]};
        run.bytes += page.bytes;
        *use = (struct page_use){0};
    }
    report_run(run, traffic);
}

static void report_cpu_turn(struct interval at, uint64_t touched_bytes)
{
    struct record_cpu_turn turn = {at.start, interval_bytes(at), touched_bytes};
    report((struct record){.type = RECORD_CPU_TURN, .cpu_turn = turn}, NULL);
}

void witness_cpu_touch(struct interval at)
{
    struct record_cpu_turn turn = {at.start, interval_bytes(at), interval_bytes(at)};
    if (is_wanted())
        report((struct record){.type = RECORD_RETURNED, .cpu_turn = turn}, NULL);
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
    struct record_ran ran = {.kernel = symbol ? record_hash(symbol) : 0,
                             .modelled_ns = clock_ticks(cost.seconds) * CLOCK_TICK_NS,
                             .paging_ns = clock_ticks(cost.busy[COST_PAGING]) * CLOCK_TICK_NS,
                             .compute_ns = clock_ticks(cost.compute) * CLOCK_TICK_NS,
                             .is_unpriced = cost.unpriced};
    report(
        (struct record){
            .type = RECORD_RAN, .gpu_id = job->gpu->id, .began = witness->began, .ran = ran},
        symbol);
    for (uint32_t i = 0; i < witness->count; i++)
        report_granule(&witness->granules[i], code);
    watch_restart(job, symbols_is_runtimes(symbol) ? NULL : report_cpu_turn);
    witness->count = 0;
    memset(witness->slots, 0, sizeof witness->slots);
    witness->next_idle = idle;
    idle = witness;
    pthread_mutex_unlock(&lock);
    free(symbol);
}

static void report_move(enum transfer_kind kind, uint64_t bytes, struct cost cost)
{
    struct record_moved moved = {kind, cost.unpriced, bytes,
                                 clock_ticks(cost.seconds) * CLOCK_TICK_NS};
    if (is_wanted())
        report((struct record){.type = RECORD_MOVED,
                               .gpu_id = machine()->gpus[cost.gpu].id,
                               .moved = moved},
               NULL);
}

void witness_copy(const struct copy_counts *counts, struct cost cost)
{
    uint64_t in = counts->bytes[ISA_HOST][ISA_DEVICE], out = counts->bytes[ISA_DEVICE][ISA_HOST];
    uint64_t other = counts->bytes[ISA_HOST][ISA_HOST] + counts->bytes[ISA_DEVICE][ISA_DEVICE];
    enum transfer_kind across = in > out ? TRANSFER_COPY_IN : TRANSFER_COPY_OUT;
    enum transfer_kind kind = other > in + out ? TRANSFER_COPY_OTHER : across;
    uint64_t between = copy_bytes_between(counts);
    report_move(between > in + out + other ? TRANSFER_COPY_PEER : kind, in + out + other + between,
                cost);
}

void witness_prefetch(const struct paging *moved, struct cost cost)
{
    enum transfer_kind inward = moved->from_peers ? TRANSFER_PREFETCH_PEER : TRANSFER_PREFETCH_IN;
    report_move(moved->to_device ? inward : TRANSFER_PREFETCH_OUT,
                moved->to_device ? moved->to_device : moved->to_host, cost);
}

void witness_return(const struct paging *moved, struct cost cost)
{
    report_move(TRANSFER_RETURN, moved->to_host, cost);
}

void witness_buffer(struct interval at)
{
    struct record_reuse reuse = {at.start, interval_bytes(at), .may_be_internal = true};
    if (is_wanted())
        report((struct record){.type = RECORD_REUSE, .reuse = reuse}, NULL);
}

void witness_fault(const struct job *job, uint64_t address)
{
    if (!is_wanted())
        return;
    struct interval code = {0};
    char *symbol = job->kernel ? symbols_kernel(job->kernel, &code) : NULL;
    struct record_refused refused = {.address = address,
                                     .kernel = symbol ? record_hash(symbol) : 0,
                                     .offset = offset_in(code, job->stopped_at),
                                     .is_write = job->stopped_in_write};
    report((struct record){.type = RECORD_REFUSED, .gpu_id = job->gpu->id, .refused = refused},
           symbol);
    free(symbol);
}

void witness_trap(void)
{
    if (is_wanted())
        report((struct record){.type = RECORD_HALTED}, NULL);
}

void witness_refusal(void)
{
    if (is_wanted())
        report((struct record){.type = RECORD_GAP, .gap = GAP_NOT_SERVED}, NULL);
}

void witness_after_fork(void)
{
    pthread_mutex_init(&lock, NULL);
    idle = NULL;
    watch_after_fork();
}
