/* The interpreter of gfx90a and gfx942, as the driver stand-in sees it.
 *
 * The interpreter knows instructions and nothing of the driver, of residency or of time. It
 * reaches memory through a callback, counts what it does, and never prints or exits. */
#ifndef UMX_EMU_ISA_H
#define UMX_EMU_ISA_H

#include <stdbool.h>
#include <stdint.h>

struct checker_access;
struct checker_visit;

enum { ISA_PAGE_BYTES = 4096 };

/** Caches hold and move memory in sectors. A workgroup's accesses are cut into stretches, each of
 *  which uses no more sectors than fit in L1. It also ends where another workgroup might take a
 * turn. */
enum { ISA_SECTOR_BYTES = 64, ISA_STRETCH_SECTORS = (16 << 10) / ISA_SECTOR_BYTES };

/** Variables that the interpreter reads, once. */
#define ISA_THREADS_VARIABLE "UMX_EMU_THREADS" /* by default, every core the process may use */
#define ISA_SIMD_VARIABLE "UMX_EMU_SIMD"       /* the most to use: "avx2" or "baseline" */

/** Where a page is, seen from the GPU. */
enum isa_place { ISA_DEVICE, ISA_HOST, ISA_PLACES };

/** The memories that the driver tells apart, such as each GPU's. */
enum { ISA_SOURCES = 11 };

enum isa_atomic_class { ISA_ATOMIC_INT, ISA_ATOMIC_FP, ISA_ATOMIC_CAS, ISA_ATOMIC_CLASSES };

/** The atomics that one page has received, and its other traffic. */
struct isa_page_atomics {
    _Atomic uint64_t bytes[2]; /**< That vector loads, and stores, move if no cache holds it. */
    _Atomic uint64_t lanes[ISA_ATOMIC_CLASSES];
    _Atomic uint64_t lost_integers; /**< The lanes of class ISA_ATOMIC_INT that were dropped. */
    _Atomic uint64_t beyond_pcie;   /**< Lanes at system scope that PCIe has no atomic for. */
    _Atomic uint64_t address;       /**< Of one of either, or of one of another class. */
    _Atomic uint64_t instruction;   /**< That one's. */
    _Atomic bool wide;              /**< That one had 64 bits. */
};

/** One 4 KiB page of the GPU's address space. */
struct isa_page {
    unsigned char *host;  /**< The page's first byte in this process. */
    enum isa_place place; /**< Which link an access crosses. */
    uint8_t source; /**< The driver's number, below ISA_SOURCES, for the memory that holds it. */
    bool writable;  /**< A store needs no further translation. */
    bool uncached;  /**< Host memory that no cache of the GPU holds. */
    bool has_next;  /**< The host's next page may be prefetched, since no one watches its use. */
    bool drops_fp_atomics;  /**< A hardware FP atomic changes nothing and returns 0. */
    bool drops_int_atomics; /**< The same for integer atomics other than add, swap and CAS. */
    /** Optional: so many pages before and after this one differ from it only in @c host, and lie
     *  beside it there too. The interpreter need not ask for them. */
    uint16_t alike_before, alike_after;
    struct isa_page_atomics *atomics; /**< Optional: where to count them. */
    struct checker_visit *visit;      /**< Optional: what to give to @c observe. */
};

struct isa_memory {
    /** Translates the page that holds @p address, handling a recoverable fault first (XNACK
     *  replay). May be called from several threads. The interpreter may keep an answer until
     *  the dispatch ends or @c epoch changes.
     *  @return false for a fatal fault, which ends the dispatch. */
    bool (*translate)(void *context, uint64_t address, bool write, struct isa_page *page);
    void *context;
    /** Raised by the driver when earlier answers may be out of date. Code is then fetched
     *  again too, so refusing every page after that ends any dispatch. */
    const _Atomic uint64_t *epoch;
    /** Optional. A wave sent the host an interrupt, as device printf does after it has written a
     *  signal's mailbox. @p event holds the low bits of that signal's event id: 8 or more. May be
     *  called from several threads. */
    void (*interrupt)(void *context, uint32_t event);
    /** Optional. The workgroups have long been waiting, or running, without any of them ending.
     *  May be called from several threads. */
    void (*stuck)(void *context);
    /** Optional. Told of each access to a page that has a @c visit, before it is made. May be
     *  called from several threads. */
    void (*observe)(struct checker_visit *visit, const struct checker_access *access);
    /** Optional. A hint that @c observe will soon be told of an access at @p offset. */
    void (*expect)(const struct checker_visit *visit, unsigned offset, bool write);
    bool follows_each_page; /**< @c translate never says that pages are alike. */
};

enum isa_target { ISA_GFX90A, ISA_GFX942, ISA_TARGETS };

/** The target of a GPU whose gfx_target_version is @p version, which is 90010 or 90402. */
enum isa_target isa_target_of(unsigned version);

/** One AQL kernel dispatch. Addresses are the GPU's. */
struct isa_dispatch {
    uint64_t descriptor; /**< The 64-byte kernel descriptor. */
    uint64_t arguments;
    uint64_t packet;  /**< The dispatch packet, which kernels read. */
    uint64_t queue;   /**< The queue's amd_queue_t. */
    uint64_t id;      /**< The packet's index in its queue. */
    uint32_t grid[3]; /**< In work-items. */
    uint16_t workgroup[3];
    uint32_t lds_bytes;
    uint32_t private_bytes;   /**< Per work-item. The interpreter provides the storage. */
    uint32_t threads;         /**< The most host threads to use; 0 for the default. */
    uint32_t translate_after; /**< The runs of a block at which it is translated; 0 for never. */
    enum isa_target target;
    uint32_t gpu;  /**< Below ISA_SOURCES. Each has grid barriers of its own. */
    uint32_t xccs; /**< The GPU's compute dies, which take workgroups in turn. 0 stands for 1. */
};

/** The LDS and scratch apertures, which the driver reports and flat instructions decode. */
#define ISA_LDS_APERTURE (UINT64_C(1) << 48)
#define ISA_SCRATCH_APERTURE (UINT64_C(2) << 48)
#define ISA_APERTURE_BYTES (UINT64_C(1) << 32)

/** Atomic operations of one class, counted in lanes unless stated. */
struct isa_atomics {
    uint64_t lanes;
    uint64_t instructions; /**< Per wave. */
    uint64_t serial;       /**< Sum over instructions of the most lanes on one address. */
    uint64_t failed;       /**< CAS that did not match; for the other classes, those dropped. */
};

/** The sectors that loads, or stores, have used in the cached memory of one place. */
struct isa_sectors {
    uint64_t requested; /**< Each counts once in a stretch. */
    uint64_t distinct;  /**< Each counts once in the dispatch. */
};

/** How far an access goes: to a sector that the stretch has used, or else to its place. */
enum isa_reach { ISA_REACH_RECENT, ISA_REACH_DEVICE, ISA_REACH_HOST, ISA_REACHES };

/** What a workgroup takes of a compute unit. */
struct isa_shape {
    uint64_t waves_per_group;
    uint64_t vgprs; /**< For each lane. */
    uint64_t lds_bytes;
};

/** What a dispatch did. Only CAS retries, and the turns of a loop that waits for another wave
 *  or for the host, may depend on the order in which waves ran. */
struct isa_counts {
    uint64_t waves;
    uint64_t instructions;        /**< Per wave. */
    uint64_t lane_instructions;   /**< Each instruction times the lanes active at it. */
    uint64_t read[ISA_PLACES];    /**< Bytes of vector loads from global memory. */
    uint64_t written[ISA_PLACES]; /**< Bytes of vector stores to global memory. */
    /** The bytes of @c read and of @c written, by their page's source. */
    uint64_t by_source[ISA_SOURCES][2];
    uint64_t loads[ISA_PLACES]; /**< Vector and scalar load instructions, per wave. */
    struct isa_atomics global[ISA_PLACES][ISA_ATOMIC_CLASSES];
    struct isa_atomics lds[ISA_ATOMIC_CLASSES];

    struct isa_shape shape;
    uint64_t cycles;        /**< Per wave: of its instructions and sleeps, without waits. */
    uint64_t vector_cycles; /**< Those for which it occupies a SIMD. */
    uint64_t lds_bytes;     /**< Each access counts as often as its bank conflicts repeat it. */
    uint64_t waits[ISA_REACHES];               /**< Per wave: for loads, and its last stores. */
    uint64_t uncached[2];                      /**< Bytes read, then written. */
    struct isa_sectors sectors[ISA_PLACES][2]; /**< Likewise. */
    /** Sums over the distinct sectors: how many workgroups, and how many cycles of a wave, lie
     *  between the first and the last use of the sector's page. */
    uint64_t held_for_groups, held_for_cycles;
};

enum isa_end {
    ISA_DONE,
    ISA_FAULT,       /**< translate() refused an address. */
    ISA_TRAP,        /**< The kernel executed s_trap, as abort() and assert() do. */
    ISA_UNSUPPORTED, /**< An instruction or a dispatch that the interpreter cannot run. */
};

struct isa_result {
    enum isa_end end;
    uint64_t pc;       /**< Unless ISA_DONE: the instruction at which it ended. */
    uint64_t address;  /**< ISA_FAULT: the address refused. */
    bool write;        /**< ISA_FAULT: the access was a store or an atomic. */
    char message[128]; /**< ISA_UNSUPPORTED: what, by name. */
    struct isa_counts counts;
};

/** Runs a dispatch to its end. Dispatches of different queues may run at the same time. */
void isa_run(const struct isa_dispatch *dispatch, const struct isa_memory *memory,
             struct isa_result *result);

#endif
