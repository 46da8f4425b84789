/* What the driver knows of shared virtual memory, as spans of pages that are alike.
 *
 * A span is resident if it counts as being on a GPU. That is only bookkeeping: the data never
 * leaves its address.
 *
 * The emulator cannot see free() and brk() unmap memory. So it marks the mapping under each span
 * with MADV_RANDOM or MADV_SEQUENTIAL. If a mapping has no mark later, it has replaced the old one.
 * A resident span gets a different mark from its neighbours. Linux then keeps it as a separate
 * mapping, with its own entry in smaps, unless it has been joined to them (sweep.h).
 *
 * Callers hold the memory lock. */
#ifndef UMX_EMU_MEMORY_SPANS_H
#define UMX_EMU_MEMORY_SPANS_H

#include "emu/device/kfd.h"
#include "emu/device/machine.h"
#include "emu/host/vma.h"

/** A fault in unknown memory creates a span of at most this aligned block. */
enum { SPANS_FAULT_WINDOW_BYTES = 2 << 20 };

struct attributes {
    uint32_t preferred; /**< KFD_HOST, a GPU's id or KFD_NOWHERE, as is @c prefetch. */
    uint32_t prefetch;
    uint8_t access[MACHINE_MOST_GPUS]; /**< A kfd_svm_type for each GPU, by its index. */
    uint32_t flags;
    uint32_t granularity; /**< Log2 of the pages that move together. */
};

struct span {
    struct interval at;
    struct attributes attributes;
    uint64_t origin; /**< The same for the spans that were cut from one. */
    enum vma_kind kind;
    bool readable, writable; /**< For the CPU, when last seen. */
    gpu_set mapped;          /**< These reach it without a fault. */
    struct gpu *holder;      /**< Where its pages are: on this GPU, or for NULL on the host. */
    const struct gpu *home;  /**< On a node of APUs: the first APU to use it, which holds it. */
    uint64_t arrival;        /**< On a GPU, its place in the order of moves. */
    uint64_t users;          /**< The queues whose running job has used it. */
    uint64_t former_users;   /**< Those of them that lost it to an eviction. */
    int mark;                /**< The advice on its mapping, or 0. */
    uint8_t calm_scans;      /**< How often it was found untouched since its last use. */
    bool is_joined;          /**< It shares its mark with the neighbours that are joined too. */
    bool may_be_huge;        /**< On a GPU: its pages may be a huge page, or a part of one. */
};

/** The attributes of memory that the driver has not met. */
struct attributes spans_default_attributes(void);

struct span *spans_find(uint64_t address);
struct span *spans_first(struct interval at);
struct span *spans_next(const struct span *span, struct interval at);
struct interval spans_gap(uint64_t address);

/** Cuts the spans that cross an end of @p at. It may clear their accessed bits, so scan first. */
void spans_isolate(struct interval at);

/** Covers what @p at and @p vma share with default spans, where there are none yet. */
void spans_cover(struct interval at, const struct vma *vma);

/** What the driver keeps as one range with @p span: its neighbours of the same origin and
 *  attributes. */
struct interval spans_range_of(const struct span *span);

void spans_drop(struct interval at);

/** True once there has been a span. Needs no lock. */
bool spans_in_use(void);

/** The GPUs that are advised to reach @p span where it is. */
gpu_set spans_accessed_in_place(const struct span *span);

/** Puts @p span on a GPU, or for NULL on the host, and keeps the GPUs' resident bytes. */
void spans_place(struct span *span, struct gpu *holder);

/** Whether @p span is on a GPU and no job is using it, so that a touch must be the CPU's. */
bool spans_is_idle_on_gpu(const struct span *span);

/** A number that rises whenever a span moves, or a job has used one that is on a GPU. */
uint64_t spans_activity(void);

/** Whether any span is on a GPU other than @p gpu, which may be NULL. */
bool spans_any_resident_beside(const struct gpu *gpu);

/** Brings the marks up to date. Due after spans were added or became resident. */
void spans_mark(void);

/** The addresses whose marks spans_mark() may change after the spans of @p at have been created or
 *  moved. A new mark would hide that a mapping has been replaced, so scan these first. */
struct interval spans_marks_affected_by(struct interval at);

/** The end of the highest marked span that overlaps @p at, or 0 if there is none.
 *  @param resident_only  Only spans on a GPU count. */
uint64_t spans_marked_end(struct interval at, bool resident_only);

/** Drops the spans whose mapping @p vma has replaced, and copies its permissions to the rest. */
void spans_reconcile(const struct vma *vma);

/** Drops the marked spans in @p hole, where nothing is mapped. */
void spans_reconcile_hole(struct interval hole);

/** Ends a queue's use of its spans. It clears the accessed bits of the resident spans that no other
 *  queue uses, so that the next CPU touch shows. */
void spans_release(uint64_t queue_bit);

/** In the parent of a fork: its pages are shared with the child until they are written. */
void spans_note_fork(void);

void spans_after_fork(void);

#endif
