/* Reads the process's mappings from /proc, in address order and without malloc.
 *
 * The kernel makes the text on demand, so a reader that stops early saves most of the cost. */
#ifndef UMX_EMU_HOST_VMA_H
#define UMX_EMU_HOST_VMA_H

#include "emu/host/intervals.h"

#include <stdbool.h>

enum vma_kind { VMA_ANONYMOUS, VMA_HEAP, VMA_STACK, VMA_FILE, VMA_DEVICE };

/** How the emulator's device files are named in a list of mappings. */
#define VMA_DEVICE_PREFIX "umx-emu-device-"

struct vma {
    struct interval at;
    uint64_t referenced; /**< Only from smaps: the bytes of pages whose accessed bit is set. */
    uint64_t present;    /**< Only from smaps: the bytes of pages in the page table. */
    uint64_t huge;       /**< Only from smaps: those of them in anonymous huge pages. */
    enum vma_kind kind;  /**< Shared anonymous memory counts as a file. */
    bool readable;
    bool writable;
    bool advised;     /**< Only from smaps: MADV_RANDOM or MADV_SEQUENTIAL is in force. */
    bool compiler;    /**< Part of the libraries with which HIP builds its own kernels. */
    bool only_cached; /**< Only from smaps: it has pages, and all are the file's own. */
};

struct vma_reader {
    int descriptor;
    bool detailed;
    size_t used, filled;
    char text[4096];
};

/** Opens smaps if @p detailed, which walks page tables, or else maps. Stops if there is none. */
void vma_open(struct vma_reader *reader, bool detailed);

/** @return false at the end. */
bool vma_next(struct vma_reader *reader, struct vma *vma);

/** The first mapping that ends after @p address, which must not fall from call to call. Without
 *  details, Linux 6.11 and later find it at once, however many mappings there are. */
bool vma_next_from(struct vma_reader *reader, uint64_t address, struct vma *vma);

void vma_close(struct vma_reader *reader);

/** Finds the mapping that holds @p address. */
bool vma_find(uint64_t address, bool detailed, struct vma *vma);

#endif
