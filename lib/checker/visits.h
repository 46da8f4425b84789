/* Notes which bytes a running kernel uses. The interpreter's threads do that without the lock. They
 * take it only for the first use of each kind in a page. */
#ifndef UMX_CHECKER_VISITS_H
#define UMX_CHECKER_VISITS_H

#include "checker/state.h"
#include "checker/uses.h"

struct checker_job {
    struct checker_dispatch dispatch;
    uint64_t number;
    struct operation *operation; /**< NULL if its launch was not traced. */
    struct leaf {
        uint64_t address;
        struct leaf *next;
    } * leaves;           /**< The leaves that hold its visits. A leaf can be listed twice. */
    unsigned pages_saved; /**< How many pages have had their old contents saved. */
    atomic_bool has_fenced;
    atomic_bool polls_host, polls_device;
    double stuck_since; /**< From umx_seconds(), or 0 if it has not been stuck. */
    bool is_left_running;
    LIST_ENTRY(checker_job) link;
};

/** What one kernel does in one page. */
struct checker_visit {
    struct checker_job *job;
    struct checker_visit *next; /**< Another kernel's visit to the same page. */
    uint64_t page;              /**< The CPU's address. */
    const unsigned char *bytes;
    struct block *block; /**< The first block that overlaps the page, or NULL. */
    uint64_t shift;      /**< Add it to the GPU's address to get the CPU's. */
    bool is_writable;
    bool is_coarse, is_remote, is_over_pcie; /**< As the page was when it was first used. */
    bool is_device; /**< The page is in a device block, or holds the kernel's own variables. */
    /** A bit for each byte that has been written. NULL if the page has no unset bytes. */
    bit_word *set;
    /** If the page has stale mapped data, @c set is a private copy for this visit. The block's
     *  bitmap is then in @c shared_set. */
    bool has_own_set;
    bool has_run; /**< map_visits_ran() has been called for it. */
    bit_word *shared_set;
    struct use *_Atomic uses[USE_KINDS];
};

/** Implements checker::job_page(). The lock must be held. */
struct checker_visit *visits_open(struct checker_job *job, const struct checker_page *page);

/** Implements checker::observe(). It is called without the lock. */
void visits_observe(struct checker_visit *visit, const struct checker_access *access);

/** Implements checker::expect(), also without the lock. */
void visits_expect(const struct checker_visit *visit, unsigned offset, bool write);

/** Calls @p look for each of a job's visits. It can be called twice for one visit. */
void visits_look(struct checker_job *job, void (*look)(struct checker_visit *visit));

/** Calls @p close for each of a job's visits, and then frees the visit. @p close must take over the
 *  visit's uses. */
void visits_close(struct checker_job *job,
                  void (*close)(struct checker_visit *visit, void *context), void *context);

#endif
