#include "emu/memory/memory.h"

#include "emu/device/device.h"
#include "emu/device/settings.h"
#include "emu/host/libc.h"
#include "emu/host/report.h"
#include "emu/memory/buffers.h"
#include "emu/memory/checks.h"
#include "emu/memory/fault.h"
#include "emu/memory/huge.h"
#include "emu/memory/lock.h"
#include "emu/memory/lull.h"
#include "emu/memory/paging.h"
#include "emu/memory/scan.h"
#include "emu/memory/shadow.h"
#include "emu/memory/spans.h"
#include "emu/memory/watch.h"
#include "emu/memory/witness.h"

#include <pthread.h>
#include <sys/param.h>

enum { RECENT_MAPPINGS = 8 };

/** The mappings that a thread has used in one job and epoch, which it may use without the lock. */
struct recent {
    uint64_t serial;
    uint64_t epoch;
    unsigned next;
    struct mapping mappings[RECENT_MAPPINGS];
};

static _Atomic uint64_t serials;
static pthread_key_t recent_key;
static uint64_t scanned_claims;

static void forget_recent(void *recent)
{
    libc_unmap(recent, sizeof(struct recent));
}

static void make_recent_key(void)
{
    if (pthread_key_create(&recent_key, forget_recent) != 0)
        report_stop("pthread_key_create failed: the program has used up all thread-specific keys");
}

/** The struct is mapped and not thread-local. Under LD_AUDIT, all preloaded libraries together have
 *  only about 1.5 KiB of thread-local storage. */
static struct recent *own_recent(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Thread_local struct recent *own;
    if (!own) {
        own = libc_map(sizeof *own);
        pthread_once(&once, make_recent_key);
        pthread_setspecific(recent_key, own);
    }
    return own;
}

static bool recall(struct job *job, uint64_t address, bool write, struct mapping *mapping)
{
    struct recent *recent = own_recent();
    uint64_t now = memory_epoch;
    if (recent->serial != job->serial || recent->epoch != now) {
        *recent = (struct recent){.serial = job->serial, .epoch = now};
        fault_guard_thread(job);
    }
    for (const struct mapping *m = recent->mappings; m < recent->mappings + RECENT_MAPPINGS; m++) {
        if (m->at.start <= address && address < m->at.end && (m->writable || !write)) {
            *mapping = *m;
            return true;
        }
    }
    return false;
}

static bool look_up(struct job *job, uint64_t address, bool write, struct mapping *mapping)
{
    const struct buffer *buffer = buffers_find(address);
    if (buffer ? !buffers_mapping(buffer, job->gpu, mapping)
               : !paging_map(job, address, write, mapping))
        return false;
    if (write && !mapping->writable)
        return false;
    mapping->is_buffer = buffer;
    if (job->witness && !mapping->holder)
        watch_note(job, mapping);
    struct recent *recent = own_recent();
    if (job->kernel && !mapping->holder && !mapping->fine &&
        job->gpu->platform->rules.caches_by_grain)
        shadow_redirect(job, address, mapping);
    else
        recent->mappings[recent->next++ % RECENT_MAPPINGS] = *mapping;
    return true;
}

static enum memory_source source_of(const struct gpu *gpu, const struct mapping *mapping)
{
    if (mapping->holder)
        return SOURCE_FIRST_GPU + mapping->holder->index;
    if (mapping->home && mapping->home != gpu)
        return SOURCE_FIRST_GPU + mapping->home->index;
    return mapping->is_buffer || !device_xnack() ? SOURCE_MAPPED : SOURCE_PAGED;
}

static struct isa_page page_of(const struct gpu *gpu, const struct mapping *mapping,
                               uint64_t address)
{
    const struct memory_rules *rules = &gpu->platform->rules;
    enum memory_source source = source_of(gpu, mapping);
    bool is_hosts = source < SOURCE_FIRST_GPU;
    bool is_far = is_hosts ? !rules->has_one_memory : source != SOURCE_FIRST_GPU + gpu->index;
    return (struct isa_page){
        .host = mapping->host + (interval_block(address, ISA_PAGE_BYTES).start - mapping->at.start),
        .place = is_far ? ISA_HOST : ISA_DEVICE,
        .source = (uint8_t)source,
        .writable = mapping->writable,
        .uncached = is_far && (rules->caches_by_grain ? mapping->fine : is_hosts),
        .has_next =
            mapping->is_buffer && mapping->holder && mapping->at.end - address > ISA_PAGE_BYTES,
        .drops_fp_atomics = mapping->fine && rules->drops_fp_atomics,
        .drops_int_atomics = mapping->fine && is_far && rules->drops_host_int_atomics,
    };
}

/** Says how many pages around @p address are like its own: those of @p alike, but for the last one
 *  of their @p mapping, which has no next page. */
static void count_alike(struct interval mapping, struct interval alike, uint64_t address,
                        struct isa_page *page)
{
    uint64_t end = MIN(alike.end, mapping.end - ISA_PAGE_BYTES);
    if (address >= end)
        return;
    page->alike_before = (uint16_t)MIN((address - alike.start) / ISA_PAGE_BYTES, UINT16_MAX);
    page->alike_after = (uint16_t)MIN((end - 1 - address) / ISA_PAGE_BYTES, UINT16_MAX);
}

bool memory_follows_each_page(const struct job *job)
{
    return job->witness || job->checked;
}

static bool translate(void *context, uint64_t address, bool write, struct isa_page *page)
{
    struct job *job = context;
    struct mapping mapping;
    if (*job->cancelled)
        return false;
    if (!recall(job, address, write, &mapping)) {
        memory_lock();
        bool found = look_up(job, address, write, &mapping);
        memory_unlock();
        if (!found)
            return false;
    }
    *page = page_of(job->gpu, &mapping, address);
    struct interval alike = huge_note_use(&mapping, address);
    if (!memory_follows_each_page(job))
        count_alike(mapping.at, alike, address, page);
    if (job->witness)
        witness_access(job, address, write, &mapping, page);
    if (job->checked)
        page->visit = checks_page(job, address, &mapping, page);
    return true;
}

struct isa_memory memory_begin(struct job *job, uint64_t kernel)
{
    job->kernel = kernel;
    job->serial = ++serials;
    job->uses_svm = false;
    job->scanned_to = 0;
    job->paging = (struct paging){0};
    return (struct isa_memory){.translate = translate, .context = job, .epoch = &memory_epoch};
}

void memory_end(struct job *job)
{
    memory_lock();
    fault_guard_thread(job);
    shadow_release(job);
    if (job->uses_svm)
        spans_release(job->queue_bit);
    fault_guard_thread(NULL);
    memory_unlock();
}

void memory_refresh(void)
{
    memory_lock();
    scan_resident();
    memory_unlock();
}

void memory_refresh_from_now_on(void)
{
    scan_stay_prompt();
    memory_refresh();
}

bool memory_is_on_gpu(uint64_t address, bool is_fresh)
{
    if (is_fresh)
        memory_refresh();
    memory_lock();
    const struct span *span = spans_find(address);
    bool is_on_gpu = span && span->holder;
    memory_unlock();
    return is_on_gpu;
}

uint64_t memory_returned(const struct gpu *gpu)
{
    memory_lock();
    if (settings()->touch_migrates)
        memory_refresh();
    uint64_t returned = gpu->use.returns.to_host;
    memory_unlock();
    return returned;
}

struct claim memory_claim_returned(struct gpu *gpu, bool is_event)
{
    struct claim claim = {0};
    if (!scan_is_prompt())
        return claim;
    memory_lock();
    if (!is_event && lull_is_on()) {
        claim.put_off_at = 1 + scanned_claims;
    } else {
        scanned_claims++;
        uint64_t returned = memory_returned(gpu);
        claim.returned = returned > gpu->use.returns_claimed ? returned : 0;
        gpu->use.returns_claimed = returned;
    }
    memory_unlock();
    return claim;
}

/* A barrier without a scan pays for what the jobs before it have found. But once a later barrier
 * has had a scan, that one pays: the touches may have come after an event that is still to run. */
uint64_t memory_settle_claim(const struct gpu *gpu, struct claim claim)
{
    memory_lock();
    lull_note_barrier();
    if (claim.put_off_at == 1 + scanned_claims)
        claim.returned = gpu->use.returns.to_host;
    memory_unlock();
    return claim.returned;
}

struct cost memory_charge_returns(struct gpu *gpu, uint64_t returned)
{
    memory_lock();
    struct cost cost = paging_charge_returns(gpu, returned);
    memory_unlock();
    return cost;
}
