/* Mapped memory has two versions: the host's, and the copy that OpenMP's maps keep on a GPU. A
 * mirror records how the two differ in one page.
 *
 * Under zero-copy there is no copy, and the mirror describes what the copy would hold. So the
 * checker finds the same mistakes either way.
 *
 * The CPU's writes are found afterwards, by comparing a page with a saved snapshot of it. */
#ifndef UMX_CHECKER_MIRRORS_H
#define UMX_CHECKER_MIRRORS_H

#include "checker/uses.h"

/** The facts that a mirror keeps for each byte. "Its copy" is the byte's copy on the GPU. */
enum mark {
    MARK_MAPPED,
    MARK_CHECKED,      /**< It is mapped, and all uses of its copy are seen. */
    MARK_UNSET,        /**< Nothing has written its copy. */
    MARK_STALE_ON_GPU, /**< Its copy is not what a kernel would read under zero-copy. */
    MARK_STALE_ON_CPU, /**< The host's byte is not what the CPU would read under zero-copy. */
    /** The host's byte equals its copy, or the copy that it had when it was last mapped. */
    MARK_ALIKE,
    /** Its copy equalled the host's byte when a kernel last started or finished using the page. */
    MARK_HARMLESS,
    MARKS,
};

/** Why some bytes are stale. The party becomes the second side of the report. */
struct blame {
    enum misuse_kind kind;
    struct record_party party;
};

/** The state of one host page for one GPU. */
struct mirror {
    struct mirror *next; /**< The mirror of the same page for another GPU. */
    uint64_t page;
    uint16_t gpu;
    bool is_zero_copy;
    bool can_be_guarded;
    struct record_party mapper, copier; /**< The directives that last mapped it, and copied it. */
    /** The cause of the bytes that most recently became stale on each side. */
    struct blame on_cpu, on_gpu;
    unsigned char *seen; /**< A snapshot of the host's page, or NULL. */
    bit_word marks[MARKS][PAGE_WORDS];
};

/** Whether any mirror has been made. */
bool mirrors_exist(void);

/** These give the mirror of the page at @p address. If there is none, mirrors_find() gives NULL,
 *  and mirrors_get() makes one. */
struct mirror *mirrors_find(uint16_t gpu, uint64_t address);
struct mirror *mirrors_get(uint16_t gpu, uint64_t address);

/** The bytes of @p at that lie in the mirror's page, counted from that page's start. */
struct extent mirror_part(const struct mirror *mirror, struct extent at);

/** Copies the host's bytes without the risk of a fault. @return false if they are unmapped. */
bool mirrors_read(struct extent at, void *bytes);

/** Marks the bytes of @p part that the CPU has changed since the last snapshot, and updates the
 *  snapshot. It leaves the rest of the page alone, since that may belong to another array with a
 *  copy in progress.
 *  @param bytes The page's contents, or NULL to read them from the host.
 *  @return false if they could not be read. */
bool mirror_look(struct mirror *mirror, struct extent part, const unsigned char *bytes);

/** Updates the snapshot of @p part, for a change that the CPU did not make.
 *  @param bytes The page's contents, or NULL to read them from the host. If that read fails, the
 *  snapshot is dropped. */
void mirror_accept(struct mirror *mirror, struct extent part, const unsigned char *bytes);

/** Notes a write by the CPU at @p at, which lies within one page. A comparison would miss the write
 *  if it does not change the value. */
void mirrors_note_write(struct extent at);

/** Notes that a kernel's fault has moved these pages to a GPU. They are not read from now on,
 *  because a read would bring them back. */
void mirrors_note_migration(struct extent at);

/** Finds out which migrated pages in @p at are back on the host. It releases the lock for a
 *  time. */
void mirrors_note_returns(struct extent at);

/** Call it when memory is freed. A map of that memory stays, so the GPU's copy is stale for
 *  whatever is allocated there next. */
void mirrors_forget(struct extent at);

static inline void mirror_put(struct mirror *mirror, enum mark mark, uint64_t index, uint64_t bits)
{
    atomic_store_explicit(&mirror->marks[mark][index], bits, memory_order_relaxed);
}

static inline uint64_t mirror_word(const struct mirror *mirror, enum mark mark, uint64_t index)
{
    return bits_word(&mirror->marks[mark][index]);
}

/** Clears @p bits in word @p index of each bitmap that @p marks selects. Build @p marks with
 *  MARK(). */
void mirror_unmark(struct mirror *mirror, unsigned marks, uint64_t index, uint64_t bits);

/** The same for all the bytes of @p part, which is counted from the page's start. */
void mirror_unmark_all(struct mirror *mirror, unsigned marks, struct extent part);

#define MARK(name) (1u << MARK_##name)

#endif
