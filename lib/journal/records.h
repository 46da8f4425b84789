/* The records that the tracer, the emulator and the checker send to `umx trace`. All four are built
 * together, and the records are never saved. So this is not a file format, and it can change
 * freely.
 *
 * A record is a header, a body that depends on its type, and for some types a payload. Records do
 * not use a GPU runtime's own constants. The tracer's front end for each runtime translates
 * them. */
#ifndef UMX_JOURNAL_RECORDS_H
#define UMX_JOURNAL_RECORDS_H

#include <umx.h>

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/** Environment variables that hold the path of the journal's file. */
#define JOURNAL_FOR_TRACER "UMX_TRACE_JOURNAL"
#define JOURNAL_FOR_EMULATOR "UMX_EMU_JOURNAL"

/** The environment variable that lists the CUPTI libraries to try, in order, separated by
 *  colons. */
#define JOURNAL_CUPTI_LIST "UMX_CUPTI"

/** The path of the saved copy of a code object. The arguments are the journal's path and the code
 *  object's hash. */
#define JOURNAL_CODE_FILE "%s.%016llx"

/** The path of an empty file that the tracer creates as soon as any process has loaded it. */
#define JOURNAL_LOADED_FILE "%s.loaded"

/** For an OpenMP directive, the first frame of a stack can be a source position from the compiler.
 *  The frame's offset is then the line, and its path is ";file;function". */
#define JOURNAL_SOURCE_MARK ';'

/** If a type has a body, its comment starts with the name of that member of `struct record`. */
enum record_type {
    /* Processes, and the names behind hashes */
    RECORD_PROCESS, /**< `process`. The first record of a process. */
    RECORD_RUNTIME, /**< `runtime`. The GPU runtime has started. */
    RECORD_GPU, /**< `device`. One follows RECORD_RUNTIME for each GPU that the process can see. */
    /** Defines the hash in `site`. Payload: for each frame, an offset and a module's path. */
    RECORD_STACK,
    RECORD_CALL,   /**< Defines the hash in `call`, for a function or a range. Payload: its name. */
    RECORD_KERNEL, /**< `kernel`. Payload: its symbol. */
    RECORD_GAP,    /**< `gap`. If a call caused the gap, the header names that call. */
    RECORD_FOLLOWED, /**< `gap`. Cancels that gap, because later records cover it. */
    RECORD_CRASH,    /**< `crash`. A SIGSEGV at the site, which the program may survive. */
    RECORD_EXIT,     /**< exit() was called. */

    /* Memory */
    RECORD_ALLOCATE, /**< `allocate`. Payload: a variable's name, if it is one. */
    RECORD_RELEASE,  /**< `release`. Before the call. */
    RECORD_RELEASED, /**< `release`. After the call. The C library's calls have none. */
    RECORD_REUSE,    /**< `reuse`. The emulator sends it too. */
    RECORD_LABEL,    /**< `label`. Payload: the program's name for the block at that address. */
    RECORD_RESET,    /**< The GPU was reset, which frees its memory. */
    RECORD_PEER,     /**< `peer`. After the call, if it has succeeded. */
    RECORD_SHARE,    /**< `share`. */
    RECORD_ADVISE,   /**< `advise`. */
    RECORD_PREFETCH, /**< `prefetch`. */
    /** `copy`. Before the call. Payload: a record_shape, if the copy has rows or a symbol. */
    RECORD_COPY,
    RECORD_COPIED, /**< `copy`. After the call. */
    RECORD_MAP,    /**< `map`. Payload: the variable as the clause spells it, if that is known. */

    /* Kernels */
    RECORD_LAUNCH,       /**< `launch`. Before the call. Payload: record_arguments. */
    RECORD_GRAPH,        /**< `graph`. Only for the checker. Payload: record_pairs. */
    RECORD_NOT_LAUNCHED, /**< After a launch that has failed. */
    RECORD_NO_CODE,      /**< A call other than a launch found no code for this GPU. */
    RECORD_HALTED,       /**< A kernel has stopped its queue. The emulator sends it too. */

    /* The order of work. A call that fails writes no record afterwards, unless it is a wait. */
    RECORD_STREAM_CREATED,   /**< The header names the stream. */
    RECORD_STREAM_DESTROYED, /**< Before the call, since the handle can be reused afterwards. */
    RECORD_EVENT_RECORDED,   /**< `event`. The event now stands for the stream's work so far. */
    RECORD_EVENT_DESTROYED,  /**< `event`. Before the call, whatever its outcome. */
    RECORD_STREAM_WAITS,     /**< `event`. The stream's later work waits for the event. */
    RECORD_WAIT,             /**< `wait`. Before a call that blocks the thread. */
    RECORD_WAITED,           /**< `wait`. After that call. */
    RECORD_QUERIED,          /**< `wait`. A query found the work done. Repeats are left out. */
    RECORD_CALLBACK,         /**< Before a call that adds a host function to the stream. */
    /** That function has started. It has the operation number of its RECORD_CALLBACK. */
    RECORD_CALLBACK_BEGAN,
    RECORD_CALLBACK_ENDED, /**< That function has ended, or the call that added it has failed. */
    RECORD_VALUE_AWAITED,  /**< The stream waits for a value in memory. */
    /** The stream reports its progress in a way that the tracer does not follow. */
    RECORD_SIGNALLED,

    /* From the driver */
    RECORD_PAGING, /**< `paging`. */
    RECORD_FAULT,  /**< `fault`. A fault that the GPU cannot retry. */
    RECORD_DROPS,  /**< `drops`. */

    /* From the emulator */
    RECORD_RAN, /**< `ran`. Payload: the kernel's symbol. */
    /** `touch`. Pages that the kernel of the last RECORD_RAN touched. Payload: a record_traffic for
     *  each page. */
    RECORD_TOUCH,
    RECORD_CPU_TURN, /**< `cpu_turn`. It comes after that kernel's RECORD_TOUCHes. */
    /** `cpu_turn`. The CPU touched these pages, which brought them back to the host. */
    RECORD_RETURNED,
    RECORD_REFUSED, /**< `refused`. Payload: the kernel's symbol. */
    RECORD_MOVED,   /**< `moved`. */

    /* From the checker */
    RECORD_MISUSE, /**< `misuse`. Payload: a record_party for each of its two sides. */
    RECORD_TYPES,
};

/* ---- Parts of the header --------------------------------------------------------------------- */

/** The programming interface through which a call was made. */
enum record_api { API_HIP, API_OPENMP, API_CUDA, APIS };

/** One of the GPUs that the process can see, by the number that the program knows it by. */
struct record_gpu {
    bool is_known;
    uint16_t number;
};

/** Whether the two are certain to be different GPUs. */
static inline bool record_gpus_differ(struct record_gpu a, struct record_gpu b)
{
    return a.is_known && b.is_known && a.number != b.number;
}

enum stream_kind {
    STREAM_NONE,       /**< The call does not belong to a stream. */
    STREAM_DEFAULT,    /**< The default stream of the record's GPU, which all threads share. */
    STREAM_PER_THREAD, /**< The own stream of the record's thread on that GPU. */
    STREAM_CREATED,    /**< A stream that the program created. */
    STREAM_UNKNOWN,    /**< The call has a stream that the tracer cannot see. */
};

/** The handle of the stream that stands for all OpenMP directives without nowait. */
enum { OPENMP_WAITING_STREAM = 1 };

struct record_stream {
    enum stream_kind kind;
    bool is_non_blocking; /**< This stream and the default stream do not wait for each other. */
    bool is_captured;     /**< Its work goes into a graph, and does not run now. */
    /** Only for STREAM_CREATED. A handle can be reused after its stream is destroyed. */
    uint64_t handle;
};

enum outcome_kind {
    OUTCOME_DONE,          /**< The call has succeeded, or has not returned yet. */
    OUTCOME_BAD_ARGUMENT,  /**< The runtime refused a pointer or another value. */
    OUTCOME_NO_CODE,       /**< The runtime has no code for this GPU. */
    OUTCOME_KERNEL_FAILED, /**< An earlier kernel has failed, so the GPU takes no more work. */
    OUTCOME_UNSUPPORTED,
    OUTCOME_OTHER_ERROR,
};

struct record_outcome {
    enum outcome_kind kind;
    int32_t code; /**< The runtime's number for an error. It is only for quoting in messages. */
};

/* ---- Bodies ---------------------------------------------------------------------------------- */

struct record_process {
    int64_t rank;   /**< The process's rank in its job, or -1. */
    bool is_forked; /**< It is a copy of another process, and has not called exec(). */
};

/** The runtime, and its first GPU. */
struct record_runtime {
    uint8_t major, minor;
    bool coherent_link;
    bool reaches_pageable; /**< An NVIDIA GPU that can use malloc memory, through HMM or ATS. */
    bool requires_unified; /**< The program says `omp requires unified_shared_memory`. */
    umx_xnack xnack;
    uint64_t memory_bytes;
    uint64_t heap_address; /**< The end of the brk heap when the runtime started. */
    char processor[16];    /**< Empty if the driver does not list the GPU. */
    char emulated[16];     /**< The emulator's platform, or empty. */
};

/** The record's header has the GPU's number and the driver's id for it. */
struct record_device {
    uint16_t index;      /**< Among the node's GPUs, as ROCR_VISIBLE_DEVICES counts them. */
    uint16_t node_count; /**< The number of GPUs in the node. */
    char pci[16];
};

struct record_kernel {
    uint64_t id;   /**< The hash of its symbol, by which other records name it. */
    uint64_t code; /**< The hash of its code object, or 0. */
};

/** A gap is something that a process has used, and that the tracer or the checker cannot follow.
 *  The summary names each gap. */
enum record_gap {
    GAP_CUDA,
    GAP_NO_CUPTI,
    GAP_CUPTI_REFUSED,
    GAP_CUDA_CALLS, /**< Forms of a copy, a launch or another call that are not decoded. */
    GAP_MANAGED_VARIABLES,
    GAP_OPENMP,     /**< An offload runtime that does not report its work. */
    GAP_ON_HOST,    /**< A target region has fallen back to the CPU. */
    GAP_MAPPERS,    /**< The program has user-defined mappers. */
    GAP_MANY_MAPS,  /**< More variables were mapped at once than can be kept. */
    GAP_STALE_DATA, /**< Not all of the CPU's reads of mapped data could be watched. */
    GAP_HSA,
    GAP_ARRAYS,
    GAP_VIRTUAL,
    GAP_IMPORTED, /**< Memory that is imported from another API. */
    GAP_SHARED,   /**< Another process can use some of this process's memory. */
    GAP_STREAM_VALUES,
    GAP_GRAPHS,
    GAP_GRAPH_ORDER,    /**< A graph records events, waits for them or calls the host. */
    GAP_MANY_STREAMS,   /**< More streams or events were busy than can be kept apart. */
    GAP_WAITING_KERNEL, /**< The program went on while a kernel ran. */
    GAP_SHARED_PAGES,   /**< Kernels used host memory whose pages cannot be protected. */
    GAP_NOT_SERVED,     /**< The emulator has refused a request, and has said why. */
    GAP_OTHER_THREAD,   /**< One thread has called HIP while another's work was unfinished. */
    GAP_CPU_EFFORT,     /**< Following all of the CPU's accesses would have taken too long. */
    GAP_COARSE_FLAG,    /**< A kernel has used a flag in another GPU's coarse-grained memory. */
    GAPS,
};

struct record_crash {
    uint64_t address;
};

enum block_source {
    BLOCK_ALLOCATED,
    BLOCK_POOLED,   /**< Allocated in a stream, from a pool. */
    BLOCK_IMPORTED, /**< It belongs to another process. */
    /** Mapped with the virtual memory API, so the memory can have other addresses too. */
    BLOCK_MAPPED,
};

/** Whether the block only borrows its memory, which exists before and after the block. */
static inline bool record_is_borrowed(enum block_source source)
{
    return source == BLOCK_IMPORTED || source == BLOCK_MAPPED;
}

struct record_allocate {
    uint64_t address; /**< 0 if the call failed. */
    uint64_t bytes;
    uint64_t gpu_address; /**< It can differ from @c address for a registration. */
    /** For OpenMP's copy of mapped data: the host address that byte 0 of the copy stands for. */
    uint64_t mirrors;
    /** The size with the slack after the block, where no other block can lie. 0 if unknown. */
    uint64_t room;
    umx_kind kind;
    umx_grain grain;
    /** The GPU whose memory holds the block. For host memory, the GPU that was current. */
    struct record_gpu holder;
    enum block_source source;
    bool is_fixed;    /**< A driver buffer: it never moves, and takes no advice. */
    bool is_unowned;  /**< The program does not have to free it. */
    bool is_signal;   /**< It is signal memory, which lies among the runtime's own signals. */
    bool is_captured; /**< A node of a graph allocates it, so it is never reported as a leak. */
};

/** What a call is meant to release. */
enum release_way {
    RELEASE_DEVICE,
    RELEASE_IN_STREAM,
    RELEASE_HOST,
    RELEASE_REGISTRATION,
    RELEASE_BORROWED, /**< Imported or mapped memory. Such a call writes only a RECORD_RELEASED. */
    RELEASE_FREE,
    RELEASE_UNMAP,
    RELEASE_WAYS,
};

struct record_release {
    uint64_t address;
    uint64_t unmapped_bytes; /**< For RELEASE_BORROWED and RELEASE_UNMAP. */
    enum release_way way;
    bool is_foreign; /**< The address cannot have come from any allocator of the runtime. */
};

/** Addresses that are in use again, although no traced call allocated them. */
struct record_reuse {
    uint64_t address;
    uint64_t bytes;       /**< 0 if its size is unknown. */
    bool may_be_internal; /**< It may be the runtime's own. */
};

struct record_label {
    uint64_t address;
};

/** The header's GPU gains or loses access to another GPU's memory. */
struct record_peer {
    struct record_gpu holder; /**< Unknown for a pool. */
    bool is_enabled;
    bool is_for_pool;
};

/** The block at an address becomes accessible to other processes or other GPUs. */
struct record_share {
    uint64_t address;
    bool is_exported; /**< True for other processes, and false for other GPUs. */
};

/** The host, or else a GPU. */
struct record_place {
    bool is_host;
    uint16_t gpu;
};

enum advice {
    ADVICE_UNKNOWN,
    ADVICE_COARSE_GRAIN,
    ADVICE_FINE_GRAIN,
    ADVICE_PREFER,
    ADVICE_NO_PREFERENCE,
    ADVICE_ACCESSED_BY,
    ADVICE_NOT_ACCESSED_BY,
    ADVICE_READ_MOSTLY,
    ADVICE_NOT_READ_MOSTLY,
};

/** The memory that an advice or a prefetch is for. */
struct record_span {
    uint64_t address, bytes;
    bool is_unmapped; /**< The process has no mapping at its start. */
};

struct record_advise {
    struct record_span span;
    enum advice advice;
    /** The preferred location, or the side that will access the memory. */
    struct record_place place;
};

struct record_prefetch {
    struct record_span span;
    struct record_place to;
};

struct record_copy_end {
    uint64_t address;    /**< 0 for a symbol, an array or a fill's value. */
    bool said_on_device; /**< The call says that this is device memory. */
    bool is_unmapped;    /**< The process has no mapping there. */
    /** The runtime does not know this memory. Set only after a call that has failed. */
    bool is_foreign;
};

/** A copy or a fill. */
struct record_copy {
    struct record_copy_end to, from;
    uint64_t bytes;
    /** The call is an Async form, which need not wait for the copy to end. */
    bool is_asynchronous;
    /** The call never waits, whatever the memory. An OpenMP directive waits only when it ends. */
    bool waits_for_nothing;
    bool is_fill;
    bool names_gpus; /**< It is hipMemcpyPeer, which has its own rules of order. */
    bool has_rows;   /**< It has more than one row, so its bytes need not be contiguous. */
};

/** The layout of a copy that has rows, or that names a symbol. */
struct record_shape {
    struct record_shape_end {
        uint64_t first; /**< The address of the first byte, or 0 if unknown. */
        uint64_t pitch, slice_pitch;
    } to, from;
    uint64_t width, rows, slices;
};

/** What a map does, by OpenMP's rules. Under zero-copy, it is what the map would have done. */
enum map_action {
    MAP_ENTER, /**< The bytes get a copy on the GPU. */
    MAP_TO,
    MAP_FROM,
    MAP_EXIT,
    /** From now on, the program can use the copy in ways that the tracer does not see. */
    MAP_EXPOSE,
    MAP_NAME, /**< A directive names this pointer, but no map covers it. The size is 0. */
    MAP_ACTIONS,
};

struct record_map {
    uint64_t address, bytes; /**< The host's addresses. */
    enum map_action action;
    bool is_zero_copy;
    bool is_static; /**< For MAP_ENTER: it lies in the data of the program or of a library. */
};

struct record_launch {
    uint64_t kernel; /**< The kernel's id, or 0 if it is unknown, as in a graph. */
    uint64_t graph;  /**< Its handle, if a graph is launched. */
    /** The events that are recorded before and after the kernel, or 0. */
    uint64_t start_event, stop_event;
    bool is_opaque;   /**< Its arguments could not be read. */
    bool has_no_code; /**< The runtime could not load the kernel for this GPU. */
};

/** A graph that can be launched. */
struct record_graph {
    uint64_t handle;
};

/** The ids of two kernels of a graph that can run at the same time. The id 0 stands for any copy or
 *  fill. */
struct record_pair {
    uint64_t first, second;
};

struct record_event {
    uint64_t handle; /**< A handle can be reused after its event is destroyed. */
};

/** What a call waits for. The record's header names the GPU or the stream. */
enum wait_target { WAIT_FOR_GPU, WAIT_FOR_STREAM, WAIT_FOR_EVENT };

struct record_wait {
    enum wait_target target;
    uint64_t event; /**< Its handle, for WAIT_FOR_EVENT. */
};

enum paging_kind { PAGING_FAULT, PAGING_TO_GPU, PAGING_TO_HOST, PAGING_KINDS };
enum paging_cause {
    PAGED_BY_FAULT,
    PAGED_BY_PREFETCH,
    PAGED_BY_EVICTION,
    /** Another GPU's fault has sent the pages to the host, on their way to that GPU. */
    PAGED_BY_PEER,
    PAGING_CAUSES,
};

struct record_paging {
    uint64_t address, bytes;
    enum paging_kind kind;
    enum paging_cause cause;
};

/** What the CPU has at an address. */
enum host_memory {
    HOST_NOTHING_READABLE,
    HOST_HEAP,
    HOST_STACK,
    HOST_FILE,
    HOST_OTHER_MAPPING,
};

struct record_fault {
    uint64_t page;
    enum host_memory host_memory;
};

struct record_drops {
    umx_events quality; /**< Whether the driver has dropped any events so far. */
};

struct record_ran {
    uint64_t kernel;      /**< Its id, or 0 for one that is built into ROCr. */
    uint64_t modelled_ns; /**< The kernel's time if it had the GPU to itself. */
    uint64_t paging_ns;   /**< The part of that time which page faults took. */
    uint64_t compute_ns;  /**< The rest of that time, if memory bandwidth had no limit. */
    /** The time is too low, because the rate that limits this kernel is not published. */
    bool is_unpriced;
};

enum transfer_kind {
    TRANSFER_COPY_IN,
    TRANSFER_COPY_OUT,
    TRANSFER_COPY_PEER,
    TRANSFER_COPY_OTHER,
    TRANSFER_BY_KERNEL, /**< Done by a kernel of the runtime. It is recorded as a RECORD_RAN. */
    TRANSFER_PREFETCH_IN,
    TRANSFER_PREFETCH_OUT,
    TRANSFER_PREFETCH_PEER,
    /** Pages return to the host after a CPU touch, or to make room for a buffer. */
    TRANSFER_RETURN,
    TRANSFER_KINDS,
};

/** A copy or a migration. Its time and @c is_unpriced are as in a record_ran. */
struct record_moved {
    enum transfer_kind kind;
    bool is_unpriced;
    uint64_t bytes, modelled_ns;
};

/** A range of whole pages that a kernel used in the same way. */
struct record_touch {
    uint64_t address, bytes;
    /** Counts of lanes that ran a hardware FP atomic, and a compare-and-swap. */
    uint64_t fp_atomics, swaps;
    uint64_t lost_int_atomics; /**< The count of lanes whose integer atomic was lost on PCIe. */
    uint64_t atomic_address;   /**< The address that one of the counted lanes updated, or 0. */
    /** The offset of that lane's instruction in the kernel's code object. */
    uint32_t atomic_offset;
    bool was_read, was_written, has_int_atomics, has_wide_atomics;
    bool is_fine, is_on_host;
    bool is_fixed;   /**< They are in a driver buffer. */
    bool holds_code; /**< They are in the kernel's own code object. */
    bool drops_fp_atomics;
    /** The count of lanes that asked for system scope, which PCIe cannot give. */
    uint64_t narrowed_atomics;
};

/** The bytes that a kernel loaded and stored in one page. Repeated accesses count each time. */
struct record_traffic {
    uint64_t read, written;
};

/** Host memory that the emulator watched between two kernels that used it. */
struct record_cpu_turn {
    uint64_t address, bytes;
    /** The bytes that the CPU touched, in whole pages. 0 if it touched none. */
    uint64_t touched_bytes;
};

/** A fatal fault as the emulator saw it, with the exact address and instruction. */
struct record_refused {
    uint64_t address;
    uint64_t kernel; /**< The kernel's id, or 0. */
    uint32_t offset; /**< The instruction's offset in its code object, or 0. */
    bool is_write;
};

enum party_kind { PARTY_NOBODY, PARTY_CPU, PARTY_KERNEL, PARTY_COPY, PARTY_FILL, PARTY_FREE };
enum party_way { PARTY_READS, PARTY_WRITES, PARTY_UPDATES, PARTY_USES };

/** One of the two sides of a misuse, such as one access of a race. The hashes are the same as in
 *  the records of the side's call, or 0. */
struct record_party {
    enum party_kind kind;
    enum party_way way;
    uint64_t address, bytes; /**< The range from the first byte involved to the last. */
    uint64_t call, site, range, kernel;
    uint32_t offset; /**< The offset of the kernel's instruction in its code object, or 0. */
    struct record_stream stream;
    struct record_gpu gpu;
};

enum misuse_kind {
    MISUSE_RACE, /**< Nothing orders the two sides. The second side was started earlier. */
    MISUSE_OUT_OF_BOUNDS,
    MISUSE_UNSET_READ,
    MISUSE_FALSE_SHARING, /**< The CPU is the first side. */
    MISUSE_REPEATED_COPY, /**< The second side had already copied the same data. */
    MISUSE_UNREAD_COPY,   /**< The second side overwrote the data before anything read them. */
    /* For these three, nothing orders two atomic updates that are not atomic with each other. */
    MISUSE_COARSE_ATOMICS,
    MISUSE_DEVICE_ATOMICS, /**< One of the updates has device scope. */
    MISUSE_PCIE_ATOMICS,   /**< One of the updates has lost its system scope on PCIe. */
    /* For the next five, the first side reads different data when maps copy than under
     * zero-copy. */
    MISUSE_UNMAPPED, /**< A kernel uses host memory that no map covers. */
    /** A kernel reads data that the second side mapped without copying them. */
    MISUSE_NOT_MAPPED_TO,
    /** A kernel reads data that the CPU has changed since the second side copied them. */
    MISUSE_NOT_UPDATED,
    /** The second side, a kernel, wrote the data, and nothing copied them back. */
    MISUSE_NOT_RETURNED,
    MISUSE_OVERWRITTEN, /**< The second side copied unset or stale bytes over the data. */
    /** A map copies data that the GPU already had from the second side's copy. */
    MISUSE_REPEATED_MAP,
    MISUSE_KINDS,
};

struct record_misuse {
    enum misuse_kind kind;
    bool is_retracted; /**< This record cancels an earlier one that is otherwise equal. */
    /** It would happen only if maps copied. Under zero-copy it is not a finding. */
    bool is_avoided;
    uint64_t block;       /**< An address in the block that is involved. */
    uint64_t bytes;       /**< The number of bytes that are involved. */
    uint64_t modelled_ns; /**< The time of a needless copy, or 0 if the model has none. */
};

/* ---- Records --------------------------------------------------------------------------------- */

/** Fields that do not apply to a record are zero. Times are CLOCK_MONOTONIC, in nanoseconds. */
struct record {
    /* journal_write() fills in these four. */
    uint64_t time;
    int32_t pid;
    int32_t thread;
    uint16_t payload_bytes;

    /** An earlier record has already counted this call, as for the later items of a batch. */
    bool continues_call;
    enum record_type type;
    enum record_api api; /**< The interface of the call, or of the runtime in a RECORD_RUNTIME. */
    /** Each call of a GPU runtime gets a number in its process. All the call's records have it. */
    uint64_t operation;
    uint64_t began; /**< The start time, for RECORD_COPIED, RECORD_QUERIED and RECORD_RAN. */
    uint64_t call;  /**< The hash of the function's name. */
    uint64_t site;  /**< The hash of the call's stack. Records of the order of work have none. */
    uint64_t range; /**< The hash of the name of the thread's innermost roctx or Kokkos range. */
    /** The GPU of the stream if there is one, and otherwise the calling thread's current GPU. */
    struct record_gpu gpu;
    /** The driver's id for the GPU, or 0. The driver's and the emulator's records use it in place
     *  of @c gpu. */
    uint32_t gpu_id;
    struct record_outcome outcome;
    struct record_stream stream;

    union {
        struct record_process process;
        struct record_runtime runtime;
        struct record_device device;
        struct record_kernel kernel;
        enum record_gap gap;
        struct record_crash crash;
        struct record_allocate allocate;
        struct record_release release;
        struct record_reuse reuse;
        struct record_label label;
        struct record_peer peer;
        struct record_share share;
        struct record_advise advise;
        struct record_prefetch prefetch;
        struct record_copy copy;
        struct record_map map;
        struct record_launch launch;
        struct record_graph graph;
        struct record_event event;
        struct record_wait wait;
        struct record_paging paging;
        struct record_fault fault;
        struct record_drops drops;
        struct record_ran ran;
        struct record_touch touch;
        struct record_cpu_turn cpu_turn;
        struct record_refused refused;
        struct record_moved moved;
        struct record_misuse misuse;
    };
};

static inline bool record_failed(const struct record *record)
{
    return record->outcome.kind != OUTCOME_DONE;
}

/** The GPU that HIP considers the owner of a RECORD_ALLOCATE's block. A free of the block waits for
 *  that GPU. */
static inline struct record_gpu record_home_of_block(const struct record *record)
{
    return record->allocate.source == BLOCK_IMPORTED ? record->gpu : record->allocate.holder;
}

enum { RECORD_MOST_PAYLOAD = 32 << 10 };

/** A word of a kernel's arguments that could be an address. */
struct record_argument {
    uint64_t address;
    uint32_t index; /**< The index of the argument that contains the word. */
    /** The argument is declared as a pointer, and not as a struct or a number. */
    uint16_t is_pointer;
    uint16_t is_pageable; /**< Only from CUDA: it points to host memory that CUDA does not know. */
};

/** The FNV-1a hash with its lowest bit set, so that it is never 0. */
static inline uint64_t record_hash_bytes(const void *bytes, size_t count)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash | 1;
}

static inline uint64_t record_hash(const char *text)
{
    return record_hash_bytes(text, strlen(text));
}

#endif
