/* A guard is a protection of a page with mprotect(). The CPU's access to a guarded page faults, and
 * so the checker sees it.
 *
 * The emulator and the runtime use the same pages. So all guards are lifted while a kernel or a
 * copy runs, and while the runtime works on the program's memory. To "hold" the guards is to keep
 * them lifted.
 *
 * A page is guarded only if it contains nothing but one of the program's arrays. */
#ifndef UMX_CHECKER_GUARDS_H
#define UMX_CHECKER_GUARDS_H

#include "checker/extents.h"

/** Why a page is guarded. Only GUARD_READ still lets the CPU read the page. */
enum guard {
    GUARD_READ,    /**< Unfinished work reads it. */
    GUARD_WRITTEN, /**< Unfinished work writes it. */
    GUARD_SUSPECT, /**< A kernel that has not run yet may use it. */
    /** It keeps migrating, and sharing.c is finding out which side uses which bytes. */
    GUARD_STUDY,
    /** A kernel has written its copy on the GPU, and OpenMP has not copied that back. */
    GUARD_STALE,
    GUARDS,
};

enum { GUARD_SHOWN_BYTES = 8 };

/** guards_hold() lifts all guards. The calls can nest, and the last guards_release() puts the
 *  guards back. */
void guards_hold(void);
void guards_release(void);

/** These add a guard to some pages, and remove a guard from all pages. The guards must be held. */
void guards_add(enum guard guard, struct extent pages, bool is_device);
void guards_clear(enum guard guard);

/** Takes one guard off these pages. */
void guards_remove(enum guard guard, struct extent pages);

/** Gives the contiguous host pages around @p address that have this guard. */
struct extent guards_run(enum guard guard, uint64_t address);

/** Takes all guards off the pages of @p at. Later calls can add guards there again. */
void guards_open(struct extent at);

/** Gives a bit for each guard that some page of @p at has, even while the guards are lifted. It can
 *  be called without the lock, but can then be wrong while another thread changes the guards. */
unsigned guards_on(struct extent at);

/** Whether the guarded pages are protected right now. */
bool guards_stand(void);

/** A counter that changes whenever a guard is lifted. It needs no lock. */
uint64_t guards_generation(void);

/** guards_let_in() opens a page for one instruction, and needs no lock. guards_restore() protects
 *  the page again. */
void guards_let_in(uint64_t address);
void guards_restore(uint64_t address);

/** Temporarily replaces bytes at @p address with @p bytes, so that the CPU reads an old value. Only
 *  the bytes that have a bit in @p which are replaced. The real bytes come back at
 *  guards_stop_showing(), or when the guards are lifted. Call guards_let_in() first. Only one word
 *  can be shown at a time. */
void guards_show(uint64_t address, const unsigned char bytes[GUARD_SHOWN_BYTES], unsigned which);
bool guards_are_showing(void);
void guards_stop_showing(void);

/** After guards_spare(), these pages are never guarded. guards_forgive() ends that. */
void guards_spare(struct extent at);
void guards_forgive(struct extent at);
bool guards_are_spared(struct extent at);

/** Notes that the calling thread is in a system call that uses @p at, so that no guard is put
 *  there. Call it with an empty extent when the system call has returned.
 *  @return false if too many threads are in such calls. The caller must then hold the guards. */
bool guards_lend(struct extent at);

/** Protecting pages is paid for from an allowance, so that it cannot take much longer than the
 *  emulation. This adds to the allowance for @p pages that the GPU's work has touched. */
void guards_earn(uint64_t pages);

/** Stops checking the CPU's accesses against the work so far, and reports that as a gap. */
void guards_give_up(void);

#endif
