/* A use records which bytes of one page an operation has accessed, and in which way. */
#ifndef UMX_CHECKER_USES_H
#define UMX_CHECKER_USES_H

#include "checker/operations.h"

enum use_kind {
    USE_READ,
    USE_WRITE,
    USE_ATOMIC,
    USE_ATOMIC_READ,
    /** A store of a flag, after a fence that makes earlier stores visible to the host. */
    USE_RELEASE,
    /** Reads of bytes that nothing had written. Such uses are judged at once, and never kept. */
    USE_UNSET,
    USE_KINDS,
};

/** What decides whether atomic updates are atomic with those of another GPU or of the CPU. */
enum update_trait {
    UPDATE_MADE = 1 << 0,
    UPDATE_REMOTE = 1 << 1, /**< The update is outside the memory of the kernel's own GPU. */
    UPDATE_COARSE = 1 << 2,
    UPDATE_DEVICE_SCOPE = 1 << 3,
    UPDATE_NARROWED = 1 << 4, /**< It asks for system scope, and PCIe does not carry it. */
};

enum { USE_ORIGINS = 4, LEAF_PAGES = 512 };

#define WHOLE_PAGE ((struct extent){0, UMX_PAGE_BYTES})

/** An instruction, and roughly which bytes of the use it accessed first. This lets a report name a
 *  line. */
struct origin {
    /** The instruction's offset in its code object. 0 if this entry is free. */
    _Atomic uint32_t offset;
    _Atomic uint16_t low, high;
    bit_word pattern; /**< The OR of all the bitmap words that the instruction has set. */
};

/** What one operation has done in one way to one page. */
struct use {
    enum use_kind kind;
    bool can_be_guarded, is_device;
    _Atomic uint8_t updates; /**< The update_trait bits of all its atomic updates. */
    uint64_t page;           /**< The CPU's address. */
    uint64_t block;          /**< The start of the block that it lies in, or 0. */
    uint64_t kernel;
    bit_word *bytes; /**< A bit for each byte of the page. NULL means all bytes. */
    /** The page's old contents, if the kernel may have set a flag in it. Otherwise NULL. */
    unsigned char *before;
    struct origin origins[USE_ORIGINS];
    struct operation *operation;
    LIST_ENTRY(use) in_page, in_operation;
};

struct page {
    struct use_list uses; /**< The latest first. */
    struct checker_visit *visits;
    struct mirror *mirrors;
};

/** These give the entry for the page at an address. Entries are allocated in arrays of LEAF_PAGES,
 *  called leaves, and never move. If the leaf does not exist, uses_page() makes it, and
 *  uses_find_page() gives NULL. */
struct page *uses_page(uint64_t address);
struct page *uses_find_page(uint64_t address);

/** Makes a use that covers no bytes yet, or the whole page. It is not in any list. */
struct use *use_new(enum use_kind kind, uint64_t page, bool is_whole);
void use_free(struct use *use);

/** Frees the bitmap of a use that covers the whole page.
 *  @return false if the use covers no bytes. */
bool use_tidy(struct use *use);

/** Takes the bytes of @p other out of @p use. */
void use_subtract(struct use *use, const struct use *other);

/** Finds the bytes of @p use that lie in @p at. In the result, @c first is an address. */
struct bits_found use_bytes_in(const struct use *use, struct extent at);

static inline bool use_writes(const struct use *use)
{
    return use->kind == USE_WRITE || use->kind == USE_ATOMIC || use->kind == USE_RELEASE;
}

/** Whether unordered accesses of these two kinds to one byte are a race. */
bool use_kinds_clash(enum use_kind a, enum use_kind b);

/** Describes a use at @p address as a side of a report, with the instruction that made it.
 *  @param operation NULL for a kernel whose launch is not known. */
struct record_party use_party(const struct use *use, const struct operation *operation,
                              uint64_t address);

/** Adds @p use to the lists of its page and of @p operation.
 *  @param replaces Earlier uses that this one covers may be removed. Pass true only if no older
 *  work is still waiting to run. */
void uses_add(struct use *use, struct operation *operation, bool replaces);

void uses_remove(struct use *use);

/** Calls @p visit for each use in the pages of @p at. @p visit may remove the use that it is
 *  given. */
void uses_visit(struct extent at, void (*visit)(struct use *use, struct extent at, void *context),
                void *context);

/** Calls @p visit for each page of @p at that has an entry. */
void uses_visit_pages(struct extent at, void (*visit)(struct page *page, struct extent at));

/** Removes the bytes of @p at from all uses. */
void uses_forget(struct extent at);

#endif
