/* umx: a tagged allocator for exploring unified memory and XNACK. Link with -lumx.
 *
 * Every function is thread-safe. A function that returns a status other than UMX_OK has left the
 * registry as it was, and umx_last_error() names the cause. Nothing here exits.
 *
 * The library links no GPU runtime. It takes the HIP or CUDA runtime already in the process, or
 * else loads one, at the first call that needs it. With no GPU, UMX_KIND_SYSTEM still works.
 *
 * Structs that a caller passes start with their own size, so that later releases can add fields.
 * Always initialise them with their _INIT macro, or from another language with their _init
 * function.
 *
 * In C++, umx.hpp adds allocators and owning pointers. In Fortran, umx.f90 has the module umx.
 *
 * The environment is read once:
 *   UMX_BACKEND  hip, cuda or host, instead of the automatic choice
 *   UMX_KINDS    the kinds that may be allocated, such as device,pinned; all if unset or empty
 *   UMX_REPORT   a file that receives umx_dump_json() at exit; %h, %r and %p in its name become
 *                the host, the MPI or Slurm rank and the process id */
#ifndef UMX_H
#define UMX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define UMX_VERSION_MAJOR 0
#define UMX_VERSION_MINOR 1

#ifdef __cplusplus
extern "C" {
#define UMX_INIT_(type) umx_sized_<type>()
#else
/* clang-format off */
#define UMX_INIT_(type) {.size = sizeof(type)}
/* clang-format on */
#endif

#pragma GCC visibility push(default)

/* ---- Status ---------------------------------------------------------------------------------- */

typedef enum umx_status {
    UMX_OK,
    UMX_ERR_INVALID,     /**< A bad argument, or a bad value in the environment. */
    UMX_ERR_OVERFLOW,    /**< A size that no allocation can have. */
    UMX_ERR_NO_MEMORY,   /**< The host or the device is out of memory. */
    UMX_ERR_UNSUPPORTED, /**< This runtime, GPU or kind of memory cannot do it. */
    UMX_ERR_NOT_ALLOWED, /**< UMX_KINDS leaves the kind out. */
    UMX_ERR_NO_DEVICE,   /**< No GPU is usable, or none has that number. */
    UMX_ERR_NOT_FOUND,   /**< No live block contains the address. */
    UMX_ERR_INTERIOR,    /**< The address is inside a block, but is not the block's start. */
    UMX_ERR_DOUBLE_FREE, /**< The block was freed a short while ago. */
    UMX_ERR_OVERLAP,     /**< The range overlaps a live block. */
    UMX_ERR_RUNTIME,     /**< Another failure of the runtime or the kernel. */
    UMX_ERR_IO,          /**< A file could not be read or written. */
    UMX_ERR_CONFLICT,    /**< No strategy meets all of a workload's needs. */
} umx_status;

/** Describes this thread's latest failure. The text is valid until the thread's next call of a umx
 *  function. */
const char *umx_last_error(void);

/** Returns the hipError_t or cudaError_t that caused this thread's latest failure. It is 0 if the
 *  failure did not come from the runtime. */
int umx_last_runtime_error(void);

/** Sets the text of umx_last_error() for this thread, and returns @p status. Bindings to other
 *  languages use it to report their own failures in the same way as the library. */
umx_status umx_set_last_error(umx_status status, const char *message);

/** Returns the library's release, such as "0.1.0". */
const char *umx_version(void);

/* ---- Vocabulary ------------------------------------------------------------------------------ */

typedef enum umx_kind {
    UMX_KIND_SYSTEM,          /**< malloc */
    UMX_KIND_SYSTEM_COARSE,   /**< mmap, then hipMemAdviseSetCoarseGrain */
    UMX_KIND_REGISTERED,      /**< mmap, then hipHostRegister */
    UMX_KIND_PINNED,          /**< hipHostMalloc, Default */
    UMX_KIND_PINNED_COARSE,   /**< hipHostMalloc, NonCoherent */
    UMX_KIND_DEVICE,          /**< hipMalloc */
    UMX_KIND_DEVICE_COARSE,   /**< hipExtMallocWithFlags, Default */
    UMX_KIND_DEVICE_FINE,     /**< hipExtMallocWithFlags, Finegrained */
    UMX_KIND_DEVICE_UNCACHED, /**< hipExtMallocWithFlags, Uncached; HIP 5.5 and later */
    UMX_KIND_MANAGED,         /**< hipMallocManaged */
    UMX_KIND_MANAGED_COARSE,  /**< hipMallocManaged, with hipMemAdviseSetCoarseGrain */
    UMX_KIND_COUNT            /**< Not a kind. It grows when kinds are added. */
} umx_kind;

/** Fine-grained memory is coherent with the CPU while a kernel runs. Coarse-grained memory is
 *  coherent only between kernels. CUDA has no grain, so there the grain is always unknown. */
typedef enum umx_grain {
    UMX_GRAIN_UNKNOWN,
    UMX_GRAIN_FINE,
    UMX_GRAIN_COARSE,
    UMX_GRAIN_MIXED,
} umx_grain;

/** What an access does to a page. */
typedef enum umx_access {
    UMX_ACCESS_UNKNOWN,
    UMX_ACCESS_LOCAL,     /**< The page is already in the memory of the side that accesses it. */
    UMX_ACCESS_ZERO_COPY, /**< The page stays, and the access crosses the link. */
    UMX_ACCESS_MIGRATE,   /**< The page moves to the side that accesses it. */
    UMX_ACCESS_FAULT,     /**< The process dies, or from ROCm 7 on can no longer use the GPU. */
} umx_access;

typedef enum umx_place { UMX_PLACE_UNKNOWN, UMX_PLACE_HOST, UMX_PLACE_DEVICE } umx_place;

/** Whether the GPU retries an access that faulted, which lets pages migrate on demand. */
typedef enum umx_xnack {
    UMX_XNACK_UNKNOWN, /**< There is no GPU to ask. */
    UMX_XNACK_OFF,
    UMX_XNACK_ON,
    UMX_XNACK_UNSUPPORTED, /**< The GPU has no such mode: RDNA2 and later, and NVIDIA. */
} umx_xnack;

/** Where a fact comes from. */
typedef enum umx_basis {
    UMX_BASIS_UNKNOWN,
    UMX_BASIS_MEASURED,   /**< Observed on this machine. */
    UMX_BASIS_MODELLED,   /**< Observed on the emulator, or predicted. */
    UMX_BASIS_DOCUMENTED, /**< Expected from public sources. */
} umx_basis;

/** How far a block's fault and migration counts can be trusted. */
typedef enum umx_events {
    UMX_EVENTS_UNAVAILABLE, /**< The driver offers no events; the counts are 0 and mean nothing. */
    UMX_EVENTS_COMPLETE,    /**< At the latest umx_observe(), no moved page was missing. */
    UMX_EVENTS_DROPPED,     /**< The driver dropped events; the counts are lower bounds. */
    UMX_EVENTS_UNVERIFIED,  /**< libumx cannot check whether the driver dropped events. */
} umx_events;

/** Ways in which a block does not behave as its kind suggests. They are the bits of
 *  umx_info.traps. */
typedef enum umx_trap {
    UMX_TRAP_GRAIN_DIFFERS = 1 << 0, /**< The block's grain is not the one that was requested. */
    /** The block is in the brk heap or the main stack, where a GPU fault never migrates pages. */
    UMX_TRAP_IN_HEAP = 1 << 1,
    UMX_TRAP_XNACK_REFUSED = 1 << 2, /**< HSA_XNACK=1 is set, yet XNACK is off. */
    /** The block is managed, but the driver can only pin it on the host. */
    UMX_TRAP_NO_SVM = 1 << 3,
    /** The block is managed, but a prefetch to its GPU succeeds and moves nothing. This happens if
     *  XNACK is off, and the process sees a second GPU that has no xGMI link to the first. */
    UMX_TRAP_PREFETCH_IGNORED = 1 << 4,
} umx_trap;

/** Return the name of a value as JSON and the tools write it, such as "managed-coarse" or
 *  "zero-copy". A value that is out of range gives "unknown". */
const char *umx_status_name(umx_status status);
const char *umx_kind_name(umx_kind kind);
const char *umx_grain_name(umx_grain grain);
const char *umx_access_name(umx_access access);
const char *umx_place_name(umx_place place);
const char *umx_xnack_name(umx_xnack xnack);
const char *umx_basis_name(umx_basis basis);
const char *umx_events_name(umx_events events);
const char *umx_trap_name(umx_trap trap);

/** Returns a short text that says what a trap means and how to avoid it. */
const char *umx_trap_advice(umx_trap trap);

/** Finds the kind that has a given name. Upper and lower case are equal, and so are - and _.
 *  @retval UMX_ERR_INVALID  No kind has that name. The message lists the names that exist. */
umx_status umx_kind_parse(const char *name, umx_kind *kind);

/** Tells whether umx_alloc() can allocate a kind in this process. It allocates nothing.
 *  @retval UMX_ERR_NOT_ALLOWED, UMX_ERR_NO_DEVICE, UMX_ERR_UNSUPPORTED  umx_alloc() would fail with
 *  this status. */
umx_status umx_kind_check(umx_kind kind);

/* ---- Allocation ------------------------------------------------------------------------------ */

enum {
    UMX_TAG_MAX = 255,        /**< The longest tag, in bytes. */
    UMX_PAGE_BYTES = 4096,    /**< The unit of every page count. */
    UMX_HOST = -1,            /**< As a device number: the CPU. */
    UMX_CURRENT_DEVICE = -2,  /**< As a device number: the calling thread's current GPU. */
    UMX_SEVERAL_DEVICES = -3, /**< As a block's holder: its pages are on more than one GPU. */
    UMX_UNKNOWN_DEVICE = -4,  /**< As a block's holder: it is not known which GPU. */
    UMX_ANY_NODE = -1,        /**< As a NUMA node: no request, or not known. */
};

/** Allocates a block of @p bytes of a kind, and makes a record of it. @p tag is a name of your
 *  choice for the block. It is copied, and may be NULL. As with hipMalloc, 0 bytes give NULL and
 *  UMX_OK. On failure *pointer is NULL.
 *  @retval UMX_ERR_INVALID      No such kind, a tag longer than UMX_TAG_MAX, or a bad UMX_KINDS.
 *  @retval UMX_ERR_OVERFLOW     @p bytes exceeds PTRDIFF_MAX, as a negative count does.
 *  @retval UMX_ERR_NOT_ALLOWED  UMX_KINDS does not list the kind.
 *  @retval UMX_ERR_NO_DEVICE    The kind needs a GPU, and no GPU is usable.
 *  @retval UMX_ERR_UNSUPPORTED  This runtime or GPU does not have the kind.
 *  @retval UMX_ERR_NO_MEMORY    The host or the GPU is out of memory. */
umx_status umx_alloc(void **pointer, size_t bytes, umx_kind kind, const char *tag);

typedef struct umx_options {
    size_t size;
    const char *tag;
    int device;       /**< The GPU that holds or maps the block. The current GPU is unchanged. */
    int numa_node;    /**< The node that host pages are bound to. Not for device kinds. */
    size_t alignment; /**< A power of two, or 0 for the allocator's usual alignment. */
    bool use_flags;   /**< Pass @c flags to the runtime even if they are 0. */
    /** Flags for the runtime's allocation call, in place of the kind's usual flags. The system
     *  kinds take no flags. If @c numa_node is set, HIP also gets hipHostMallocNumaUser, which
     *  makes hipHostMallocPortable memory fine-grained. */
    unsigned flags;
} umx_options;

/* clang-format off */
#define UMX_OPTIONS_INIT {sizeof(umx_options), NULL, UMX_CURRENT_DEVICE, UMX_ANY_NODE, 0, false, 0}
/* clang-format on */

/** Allocates like umx_alloc(), with options. If an option cannot be honoured, the call fails. No
 *  option is silently ignored. */
umx_status umx_alloc_with(void **pointer, size_t bytes, umx_kind kind, const umx_options *options);

/** Frees a block with the runtime call that suits its kind. NULL is accepted. For a block from
 *  umx_adopt(), only the record is removed. A block from a pool goes back to its pool.
 *  @retval UMX_ERR_INTERIOR     @p pointer is inside a block, but is not the block's start.
 *  @retval UMX_ERR_DOUBLE_FREE  The block was freed a short while ago.
 *  @retval UMX_ERR_NOT_FOUND    umx never allocated this address, or the block was freed long ago.
 *  @retval UMX_ERR_RUNTIME      The runtime refused to free the block, which is still live. */
umx_status umx_free(void *pointer);

/** Makes a record for memory that umx did not allocate. You can then query, advise and observe that
 *  memory. libumx asks the runtime for its kind; only HIP 5 can tell registered memory from pinned
 *  memory. To free the memory, first call umx_free() to remove the record, and then free the memory
 *  in the usual way.
 *  @retval UMX_ERR_OVERLAP  Part of the range already has a record.
 *  @retval UMX_ERR_INVALID  The range is empty, is not mapped, or runs past its allocation. */
umx_status umx_adopt(void *pointer, size_t bytes, const char *tag);

/* ---- Pools ----------------------------------------------------------------------------------- */

/** A pool keeps freed memory of one kind, and reuses it without calling the runtime. */
typedef struct umx_pool umx_pool;

/** Makes an empty pool. @p options apply to all blocks of the pool, and may be NULL. The tag in the
 *  options is used for blocks that are given no tag. UMX_CURRENT_DEVICE means the GPU that is
 *  current during this call. On failure *pool is NULL.
 *  @retval UMX_ERR_INVALID, UMX_ERR_NOT_ALLOWED, UMX_ERR_NO_DEVICE, UMX_ERR_UNSUPPORTED  As for
 *  umx_alloc_with(). */
umx_status umx_pool_create(umx_pool **pool, umx_kind kind, const umx_options *options);

/** Allocates a block from a pool. The block has its own tag and a new record, and its contents are
 *  not initialised. It has the pool's grain, and no advice that umx_advise() gave to earlier
 *  blocks. A block of a system or managed kind shares no page with another block.
 *
 *  umx_free() returns the block to the pool. Unlike hipFree, that does not wait for the GPU, so
 *  first wait for the kernels and copies that use the block.
 *  @retval UMX_ERR_NO_MEMORY    Memory ran out, even after the pool released its idle memory.
 *  @retval UMX_ERR_UNSUPPORTED  This process is a forked child, and its parent made the pool. Only
 *  a UMX_KIND_SYSTEM pool works in both processes.
 *  @retval UMX_ERR_INVALID, UMX_ERR_OVERFLOW  As for umx_alloc(). */
umx_status umx_pool_alloc(umx_pool *pool, void **pointer, size_t bytes, const char *tag);

/** Releases a pool's idle memory until at most @p keep bytes of it are left.
 *  @retval UMX_ERR_RUNTIME  The runtime refused to free some of the memory, which is then
 *  leaked. */
umx_status umx_pool_trim(umx_pool *pool, size_t keep);

/** Destroys a pool. NULL is accepted. Blocks that are still live stay valid, and their memory is
 *  released as they are freed. The pool is destroyed even if the call fails.
 *  @retval UMX_ERR_RUNTIME  As for umx_pool_trim(). */
umx_status umx_pool_destroy(umx_pool *pool);

typedef struct umx_pool_info {
    size_t size;
    umx_kind kind;
    int device;        /**< The same as umx_info.device of the pool's blocks. */
    size_t alignment;  /**< The alignment of every block. */
    size_t blocks;     /**< How many blocks are live. */
    size_t used_bytes; /**< The bytes that the live blocks take up, after rounding. */
    size_t peak_bytes; /**< The most that @c used_bytes has been. */
    size_t held_bytes; /**< All the memory that the pool has. */
    size_t idle_bytes; /**< The part of @c held_bytes that umx_pool_trim() can release. */
    uint64_t growths;  /**< How often the pool had to get more memory from the runtime. */
} umx_pool_info;

#define UMX_POOL_INFO_INIT UMX_INIT_(umx_pool_info)

/** Describes a pool and its memory. */
umx_status umx_pool_query(umx_pool *pool, umx_pool_info *info);

/* ---- Copies ---------------------------------------------------------------------------------- */

/** Copies between memory of any two kinds, and waits for the copy. It uses the default stream.
 *  Neither range needs a record, so either may come from malloc or hipMalloc, or be on the stack.
 *  Without a GPU this is memcpy. A copy of 0 bytes, or of a range onto itself, does nothing.
 *  @retval UMX_ERR_INVALID  @p to or @p from is NULL, a range runs past the end of its recorded
 *  block, or the two ranges overlap. */
umx_status umx_copy(void *to, const void *from, size_t bytes);

/** Starts a copy like umx_copy() in @p stream, and returns without waiting. The stream is a
 *  hipStream_t or a cudaStream_t, or NULL for the default stream. Wait for the stream before you
 *  use or free either range. The runtime may still wait if one of the ranges is system memory. */
umx_status umx_copy_async(void *to, const void *from, size_t bytes, void *stream);

/* ---- Steering -------------------------------------------------------------------------------- */

typedef enum umx_advice {
    UMX_ADVISE_COARSE_GRAIN,
    UMX_ADVISE_FINE_GRAIN,
    UMX_ADVISE_PREFERRED_LOCATION, /**< Where later GPU faults put the pages: a GPU or UMX_HOST. */
    UMX_ADVISE_NO_PREFERRED_LOCATION,
    /** The given GPU uses the pages where they are, and its accesses do not migrate them. */
    UMX_ADVISE_ACCESSED_BY,
    UMX_ADVISE_NOT_ACCESSED_BY,
    UMX_ADVISE_READ_MOSTLY,
    UMX_ADVISE_NOT_READ_MOSTLY,
} umx_advice;

/** Gives the driver advice on a range, as hipMemAdvise does. The range must be inside one block of
 *  a system or managed kind, and 0 bytes mean the rest of the block. The grain in the block's
 *  record is updated. Advice covers whole pages, so advice on a small UMX_KIND_SYSTEM block also
 *  affects its neighbours.
 *  @retval UMX_ERR_UNSUPPORTED  The block's kind takes no advice, or the runtime lacks this advice.
 *  @retval UMX_ERR_INVALID      The range runs past the end of the block. */
umx_status umx_advise(const void *address, size_t bytes, umx_advice advice, int device);

/** Moves a range to a GPU or to UMX_HOST, and waits for the move. It uses the default stream. The
 *  range must be inside one block of a system or managed kind, and 0 bytes mean the rest of the
 *  block. The call fails in the same ways as umx_advise(). It can succeed although the driver has
 *  left the pages where they were; umx_observe() shows where they are. */
umx_status umx_prefetch(const void *address, size_t bytes, int device);

/** Starts a move like umx_prefetch() in @p stream, and returns without waiting. The stream is a
 *  hipStream_t or a cudaStream_t, or NULL for the default stream. */
umx_status umx_prefetch_async(const void *address, size_t bytes, int device, void *stream);

/* ---- Records --------------------------------------------------------------------------------- */

typedef struct umx_info {
    size_t size;

    /* What was allocated. */
    void *base;
    /** The pointer to give to kernels. On ROCm 5.2 it differs from @c base for registered
     *  memory. */
    void *device_pointer;
    size_t bytes;
    umx_kind kind;
    int device; /**< The block's GPU, or UMX_HOST for a system block that was given no GPU. */
    /** The node on which the first host page was last seen, or else the node that was requested. */
    int numa_node;
    bool adopted;
    umx_xnack xnack;
    unsigned traps; /**< umx_trap bits. */

    umx_grain grain_requested;
    umx_grain grain; /**< What the runtime reports for the block as a whole. */
    /** For UMX_KIND_SYSTEM this is documented, until the first umx_observe(). */
    umx_basis grain_basis;

    /* The documented behaviour on the block's GPU (or on GPU 0 if it has none), in this XNACK mode
     * and with the advice from umx_advise(). It is unknown if advice on a part of the block makes
     * the pages behave differently. */
    umx_place initial;     /**< Where the pages are once the CPU has filled them. */
    umx_access gpu_access; /**< What a GPU access then does. */
    umx_access cpu_access; /**< What a CPU access does after that. */

    /* Where the pages were at the latest umx_observe(). */
    /** Unknown before the first umx_observe(), or if Linux does not tell where the pages are. */
    umx_basis pages_basis;
    size_t pages_host;
    size_t pages_device;
    size_t pages_untouched;

    /* What has happened since the allocation, whoever caused it. */
    umx_events events;
    uint64_t faults; /**< GPU page faults that the driver handled. */
    uint64_t bytes_to_device;
    uint64_t bytes_to_host;

    char tag[UMX_TAG_MAX + 1];

    /* For several GPUs. The counts above are sums over all GPUs; umx_portion_query() gives the
     * counts of one GPU. */
    /** Bytes that moved from one GPU to another. The driver moves them through the host, so they
     *  also count in @c bytes_to_host and @c bytes_to_device. A prefetch to the host followed by a
     *  prefetch to another GPU looks the same, and counts here too. */
    uint64_t bytes_between_devices;
    /** The GPU that held all the pages in @c pages_device. It is UMX_SEVERAL_DEVICES if they were
     *  on more than one GPU, and UMX_HOST if no page was on a GPU. It is UMX_UNKNOWN_DEVICE if the
     *  pages' places are not known, or if the driver dropped the events that name the GPU. */
    int holder;

    /** The bytes that the block takes up in its pool, or 0 if it has no pool. */
    size_t pool_bytes;
} umx_info;

#define UMX_INFO_INIT UMX_INIT_(umx_info)

/** Copies the record of the block that contains @p address. The address may be anywhere in the
 *  block. The call does not ask the driver for new facts, so it is fast. The first query of a
 *  process does start the runtime.
 *  @retval UMX_ERR_NOT_FOUND  No live block contains the address. @p info is not changed. */
umx_status umx_query(const void *address, umx_info *info);

/** Updates a block's record, and then copies it as umx_query() does. It gets the grain, the places
 *  of the pages and the counts from the runtime and the driver. It touches no page, so it causes no
 *  migration. Its cost grows with the size of the block. */
umx_status umx_observe(const void *address, umx_info *info);

/** The part of a block's record that concerns one GPU. */
typedef struct umx_portion {
    size_t size;
    umx_access access; /**< What an access by this GPU is documented to do. */
    /** The block's pages that were on this GPU at the latest umx_observe(). If the block's holder
     *  is unknown, there may have been more. */
    size_t pages;
    /** The faults that this GPU caused. umx_info.events says how complete this count and the next
     *  two are. */
    uint64_t faults;
    uint64_t bytes_in;  /**< Bytes that moved to this GPU, from the host or from another GPU. */
    uint64_t bytes_out; /**< Bytes that moved away from this GPU. */
} umx_portion;

#define UMX_PORTION_INIT UMX_INIT_(umx_portion)

/** Copies one GPU's part of the record of the block that contains @p address. Like umx_query(), it
 *  does not ask the driver for new facts.
 *  @retval UMX_ERR_NOT_FOUND  No live block contains the address.
 *  @retval UMX_ERR_NO_DEVICE  No usable GPU has that number. */
umx_status umx_portion_query(const void *address, int device, umx_portion *portion);

/** Calls @p visit with the record of each live block, in address order. It stops when @p visit
 *  returns false. @p visit may call any umx function. */
umx_status umx_list(bool (*visit)(const umx_info *info, void *context), void *context);

typedef struct umx_total {
    const char *tag;
    umx_kind kind;
    size_t blocks;
    size_t bytes;
    uint64_t faults;
    uint64_t bytes_to_device;
    uint64_t bytes_to_host;
    umx_events events; /**< UMX_EVENTS_DROPPED if events were dropped for any of the blocks. */
} umx_total;

/** Sums the live blocks by tag and kind, and calls @p visit with each sum. The sums are ordered by
 *  tag and then by kind. It stops when @p visit returns false. @p total is valid only until
 *  @p visit returns. */
umx_status umx_totals(bool (*visit)(const umx_total *total, void *context), void *context);

/** Writes the live blocks and their totals as one JSON document. It first updates the blocks' pages
 *  and counts. The schema is "umx-allocations".
 *  @retval UMX_ERR_IO  The write failed. */
umx_status umx_dump_json(FILE *stream);

/* ---- Floating-point atomics ------------------------------------------------------------------ */

typedef enum umx_atomics {
    UMX_ATOMICS_UNKNOWN,     /**< The GPU or the page's grain is not known. */
    UMX_ATOMICS_SAFE,        /**< The atomics work, and are atomic among this GPU's threads. */
    UMX_ATOMICS_LOST,        /**< The atomics silently do nothing. */
    UMX_ATOMICS_UNREACHABLE, /**< Any GPU access to the address is a fatal fault. */
} umx_atomics;

/** Returns the name of a verdict: "unknown", "safe", "lost" or "unreachable". */
const char *umx_atomics_name(umx_atomics verdict);

/** Tells whether hardware floating-point atomics work at an address. These are the instructions
 *  that -munsafe-fp-atomics gives. The answer comes from the grain that the runtime reports for the
 *  page, and from the documented rule for the GPU @p device. The address does not need a record. If
 *  @p why is not NULL, it receives the reason, as a string that is never freed. */
umx_status umx_fp_atomics(const void *address, int device, umx_atomics *verdict, const char **why);

/* ---- The machine ----------------------------------------------------------------------------- */

typedef struct umx_machine {
    size_t size;
    const char *backend;  /**< "hip", "cuda" or "host". */
    const char *why_host; /**< Why no GPU is usable, or "". */
    int runtime_major, runtime_minor, runtime_patch;
    int devices;
    umx_xnack xnack;    /**< The mode in effect. */
    bool xnack_refused; /**< HSA_XNACK=1 is set and had no effect. */
    bool emulated;
} umx_machine;

#define UMX_MACHINE_INIT UMX_INIT_(umx_machine)

/** Describes the runtime in use. The call succeeds on a machine without a GPU.
 *  @retval UMX_ERR_INVALID  UMX_BACKEND has a bad value. */
umx_status umx_machine_query(umx_machine *machine);

typedef struct umx_device {
    size_t size;
    char name[256];
    char target[64]; /**< Such as "gfx90a:sramecc+:xnack-" or "sm_90". */
    char pci[32];    /**< Such as "0000:c1:00.0". */
    /** The product whose documented rules apply, such as "mi250x", or "unknown". */
    const char *platform;
    const char *source; /**< Where those rules are documented. */
    size_t memory_bytes;
    size_t cache_bytes; /**< The L2 cache. */
    int compute_units;
    int threads_per_unit;
    int wave_lanes;
    /** The peak memory bandwidth, from the memory's clock and width, or 0 if it is not known. */
    double peak_gb_per_s;
    bool svm;             /**< Shared virtual memory works, so managed memory can migrate. */
    bool pageable_access; /**< The GPU can reach plain malloc memory. */
    bool cpu_access;      /**< The CPU can reach device memory. */
    /** The driver's id for the GPU (amdkfd's gpu_id), which sysfs and the driver's events use. It
     *  is 0 on NVIDIA. It is also 0 if the runtime gives several partitions of a GPU the same PCI
     *  address. */
    uint64_t driver_id;
    /** The nearest NUMA node, or UMX_ANY_NODE if it is not known. A job may have no memory on that
     *  node, and under the emulator the real host may not have it. */
    int numa_node;
    bool shared_memory; /**< An APU: the CPU and the GPU use one memory, and no page migrates. */
} umx_device;

#define UMX_DEVICE_INIT UMX_INIT_(umx_device)

/** Describes one GPU, by the number that the runtime gives it.
 *  @retval UMX_ERR_NO_DEVICE  No usable GPU has that number. */
umx_status umx_device_query(int number, umx_device *device);

typedef struct umx_counters {
    size_t size;
    uint64_t faults; /**< On hardware this includes retries and failures, unlike umx_info's. */
    uint64_t pages_to_device;
    uint64_t pages_to_host;
} umx_counters;

#define UMX_COUNTERS_INIT UMX_INIT_(umx_counters)

/** Reads the driver's totals for the whole process, over all GPUs. Unlike the counts in a block's
 *  record, these totals never miss an event.
 *  @retval UMX_ERR_UNSUPPORTED  amdkfd's counters cannot be found: the driver is not amdkfd, or the
 *  process is in a pid namespace. */
umx_status umx_counters_query(umx_counters *counters);

/** Reads the driver's totals for the process on one GPU. A page that moves between two GPUs counts
 *  as going to the host on the first, and to the device on the second.
 *  @retval UMX_ERR_UNSUPPORTED  As for umx_counters_query(), or the GPU has no @c driver_id.
 *  @retval UMX_ERR_NO_DEVICE    No usable GPU has that number. */
umx_status umx_device_counters_query(int device, umx_counters *counters);

/* ---- Choosing a strategy --------------------------------------------------------------------- */

/** What the CPU or the GPU does to a buffer in each step. */
typedef enum umx_use {
    UMX_USE_NONE = 0,
    UMX_USE_READ = 1,
    UMX_USE_WRITE = 2,
    UMX_USE_READWRITE = 3,
} umx_use;

/** The atomic updates that kernels make to a buffer; bits of umx_workload.atomics. */
typedef enum umx_update {
    UMX_UPDATE_INT_ADD = 1 << 0, /**< Integer add, exchange and CAS, and so any CAS loop. */
    UMX_UPDATE_INT = 1 << 1,     /**< Any integer atomic. */
    UMX_UPDATE_F32 = 1 << 2,     /**< FP adds, by the hardware instruction if the GPU has one. */
    UMX_UPDATE_F64 = 1 << 3,
} umx_update;

/** The copies of a buffer in one direction. */
typedef struct umx_copies {
    double whole;      /**< How many are of the whole buffer. */
    double parts;      /**< How many are of a part of it. */
    double part_bytes; /**< The mean size of the partial copies. */
} umx_copies;

/** How a buffer is used, and on which machine. A pass is one sweep over the buffer. In each step
 *  the CPU makes one pass, and then the GPU makes its passes, each in one kernel. */
typedef struct umx_workload {
    size_t size;
    size_t bytes;
    uint64_t steps;
    umx_use cpu, gpu;
    double passes;       /**< How many passes the GPU makes in each step. */
    double fraction;     /**< The part of the buffer that a pass touches: above 0, and at most 1. */
    unsigned atomics;    /**< umx_update bits. If any is set, the GPU both reads and writes. */
    bool shared;         /**< The CPU also uses the buffer while a kernel runs. */
    bool keep_allocator; /**< The buffer comes from malloc or new, and that cannot be changed. */

    /* If @c target and @c profile are both NULL, the choice is for the calling thread's GPU, in the
     * current XNACK mode, and among the kinds that UMX_KINDS allows. If either is set, no runtime
     * is started. */
    const char *target;   /**< As for `umx advise --target`, such as "mi250x" or "gfx942". */
    const char *profile;  /**< A file that `umx survey -o` wrote. */
    umx_xnack xnack;      /**< The mode for a target or a profile. Unknown means off. */
    size_t device_memory; /**< The GPU memory that is free for this buffer, or 0 for all of it. */

    /** umx_update bits for atomics that kernels might make. The chosen strategy is safe for them,
     *  but its predicted time does not include them. */
    unsigned possible_atomics;

    /* Exact counts, if you have them. A field that is 0 is worked out from the fields above. */
    /** The bytes that one pass of the GPU reads and writes. A byte that is used twice counts
     *  twice. */
    double read_bytes, written_bytes;
    /** The part of the buffer that the CPU touches in each step after the first, up to 1. */
    double cpu_fraction;
    /** The copies that a strategy with two blocks makes, over all steps. */
    umx_copies copies_in, copies_out;
} umx_workload;

/* clang-format off */
#define UMX_WORKLOAD_INIT {sizeof(umx_workload), 0, 1, UMX_USE_READWRITE, UMX_USE_READWRITE, 1, 1, \
                           0, false, false, NULL, NULL, UMX_XNACK_UNKNOWN, 0, 0, \
                           0, 0, 0, {0, 0, 0}, {0, 0, 0}}
/* clang-format on */

/** When a program has to move a buffer itself. */
typedef enum umx_when { UMX_NEVER, UMX_ONCE, UMX_EACH_STEP } umx_when;

/** One strategy for a workload. Its strings are never freed. */
typedef struct umx_choice {
    size_t size;
    const char *strategy; /**< Such as "copy-pinned". */
    bool valid;
    const char *reason; /**< Why it is not valid, or "". */
    /** The modelled time of all steps. It is 0 if the strategy is not valid, or if umx has no
     *  figures for the GPU. */
    double seconds;
    umx_kind kind; /**< The kind of the block that kernels use. */
    /** The kind of the block that the CPU uses. If it differs from @c kind, the strategy needs two
     *  blocks. */
    umx_kind host_kind;
    /** When to move the data: to the GPU after the CPU's pass, and to the host after the kernels.
     *  With two blocks, call umx_copy(). With one block, call umx_prefetch(). */
    umx_when to_device, to_host;
} umx_choice;

#define UMX_CHOICE_INIT UMX_INIT_(umx_choice)

/** Finds the fastest strategy that is correct for a workload, as `umx advise` does.
 *  @retval UMX_ERR_CONFLICT     No strategy is correct. The message names the needs that conflict.
 *  @retval UMX_ERR_INVALID      A bad workload or target, or a damaged profile.
 *  @retval UMX_ERR_IO           The profile could not be read.
 *  @retval UMX_ERR_NO_DEVICE    There is no target, no profile and no usable GPU.
 *  @retval UMX_ERR_UNSUPPORTED  No rules are known for this GPU. */
umx_status umx_choose(const umx_workload *workload, umx_choice *best);

/** Calls @p visit with every strategy for a workload. The best comes first, and those that are not
 *  valid come last. It stops when @p visit returns false. It fails in the same ways as
 *  umx_choose(), except that it succeeds when no strategy is valid. */
umx_status umx_choose_list(const umx_workload *workload,
                           bool (*visit)(const umx_choice *choice, void *context), void *context);

/* ---- Initialisers ---------------------------------------------------------------------------- */

/** Set up a struct as its _INIT macro does, for languages that have no macros. @p size is the size
 *  of the caller's struct, which may come from another release of umx.
 *  @retval UMX_ERR_INVALID  The pointer is NULL, or @p size is smaller than in any release. */
umx_status umx_options_init(umx_options *options, size_t size);
umx_status umx_pool_info_init(umx_pool_info *info, size_t size);
umx_status umx_info_init(umx_info *info, size_t size);
umx_status umx_portion_init(umx_portion *portion, size_t size);
umx_status umx_machine_init(umx_machine *machine, size_t size);
umx_status umx_device_init(umx_device *device, size_t size);
umx_status umx_counters_init(umx_counters *counters, size_t size);
umx_status umx_workload_init(umx_workload *workload, size_t size);
umx_status umx_choice_init(umx_choice *choice, size_t size);

#pragma GCC visibility pop

#ifdef __cplusplus
}

#if __cplusplus >= 201103L
#define UMX_CONSTEXPR_ constexpr
#else
#define UMX_CONSTEXPR_
#endif

/* C++ compilers warn about fields that a braced list leaves out, so the _INIT macros call this. */
extern "C++" template <class T> inline T umx_sized_()
{
    T value = T();
    value.size = sizeof value;
    return value;
}

/* C++ does not convert a double ** to a void **, and does not convert the int that | gives to an
 * enum. The helpers below do both. The pointers are converted in macros, because overloads would
 * break programs that take the addresses of these functions. */
extern "C++" {
template <class T> inline void **umx_untyped_(T **pointer)
{
    return static_cast<void **>(static_cast<void *>(pointer));
}

inline void **umx_untyped_(void **pointer)
{
    return pointer;
}

inline UMX_CONSTEXPR_ umx_use operator|(umx_use left, umx_use right)
{
    return static_cast<umx_use>(static_cast<int>(left) | static_cast<int>(right));
}

inline umx_use &operator|=(umx_use &left, umx_use right)
{
    return left = left | right;
}
}

#define umx_alloc(pointer, ...) umx_alloc(umx_untyped_(pointer), __VA_ARGS__)
#define umx_alloc_with(pointer, ...) umx_alloc_with(umx_untyped_(pointer), __VA_ARGS__)
#define umx_pool_alloc(pool, pointer, ...) umx_pool_alloc(pool, umx_untyped_(pointer), __VA_ARGS__)
#endif

#endif
