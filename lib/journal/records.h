/* What the tracer and the emulator tell `umx trace`. The three are built together and the records
 * are never kept, so this is no file format and can change freely. */
#ifndef UMX_JOURNAL_RECORDS_H
#define UMX_JOURNAL_RECORDS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/** Each names the journal's file, for the tracer and for the emulator. */
#define JOURNAL_FOR_TRACER "UMX_TRACE_JOURNAL"
#define JOURNAL_FOR_EMULATOR "UMX_EMU_JOURNAL"

/** Beside that file, a copy of each loaded code object is named after it and its hash. */
#define JOURNAL_CODE_FILE "%s.%016llx"

/** And the tracer makes this empty file there as soon as any process has loaded it. */
#define JOURNAL_LOADED_FILE "%s.loaded"

/** The fields that a type uses besides the first four, and its payload. */
enum record_type {
    /* From the tracer */
    RECORD_PROCESS,  /**< A process's first record. flags; status: its rank, or -1. */
    RECORD_RUNTIME,  /**< HIP has started. Payload: a record_runtime. */
    RECORD_STACK,    /**< site. Payload: for each frame an offset and a module's path. */
    RECORD_CALL,     /**< call. Payload: its name. */
    RECORD_KERNEL,   /**< kernel; value: its code object's hash, or 0. Payload: its symbol. */
    RECORD_ALLOCATE, /**< call, site, address, bytes, status, flags; value: the umx_kind; other:
                          the GPU's address for it. Payload: a variable's symbol, if it is one. */
    RECORD_RELEASE,  /**< Before the call. call, site, address, bytes, flags; value: a
                          record_release. */
    RECORD_RELEASED, /**< After it. The same, and status. */
    RECORD_REUSE,    /**< address, bytes, flags: memory that no traced call asked for. With no
                          bytes, its size is unknown. */
    RECORD_RESET,    /**< hipDeviceReset. */
    RECORD_ADVISE,   /**< call, site, address, bytes, status; value: HIP's advice; other: device. */
    RECORD_PREFETCH, /**< call, site, address, bytes, status; other: the device. */
    RECORD_COPY,     /**< Before the call. call, site, bytes, flags; address: to; other: from. */
    RECORD_COPIED,   /**< After it. The same, and status; value: when it began. */
    RECORD_LAUNCH,   /**< call, kernel, flags. Payload: record_arguments. */
    RECORD_NOT_LAUNCHED, /**< After a launch that failed. call, status. */
    RECORD_WAIT_FAILED,  /**< After a wait for the GPU that failed. call, status. */
    RECORD_NO_CODE,      /**< A question or a load found no code for this GPU. */
    RECORD_HALTED,       /**< A kernel has stopped its queue. The emulator sends it too. */
    RECORD_GAP,          /**< value: a record_gap. If a call left it: call, site, status. */
    RECORD_PAGING,       /**< address, bytes; value: the umx_event_type; flags. */
    RECORD_FAULT,        /**< One that the GPU cannot retry. address: its page; flags. */
    RECORD_CRASH,        /**< A SIGSEGV, which the program may survive. address, site. */
    RECORD_EXIT,         /**< exit() was called. */
    RECORD_DROPS,        /**< value: the umx_events quality so far. */
    /* From the emulator, which also sends RECORD_REUSE */
    RECORD_RAN,     /**< kernel; value: when it began; other: modelled ns or 0. Payload: symbol. */
    RECORD_TOUCH,   /**< By the kernel of the latest RECORD_RAN. address, bytes, flags; value: lanes
                         of hardware FP atomics; other: lanes of compare-and-swap; status: the
                         address of one of those. */
    RECORD_REFUSED, /**< The exact address of a fatal fault, and its kernel or 0. */
    RECORD_TYPES,
};

enum record_release {
    RELEASE_DEVICE,
    RELEASE_ASYNC,
    RELEASE_HOST,
    RELEASE_REGISTRATION,
    RELEASE_FREE,
    RELEASE_UNMAP,
    RELEASE_WAYS,
};

/** What a process has used that the tracer does not follow. */
enum record_gap {
    GAP_CUDA,
    GAP_OPENMP,
    GAP_HSA,
    GAP_ARRAYS,
    GAP_VIRTUAL,
    GAP_IMPORTED,
    GAP_STREAM_VALUES,
    GAP_GRAPHS,
    GAPS,
};

enum record_flag {
    /* RECORD_ALLOCATE; FLAG_FINE also RECORD_TOUCH. With neither grain, it is unknown. */
    FLAG_FINE = 1 << 0,
    FLAG_COARSE = 1 << 1,
    FLAG_FIXED = 1 << 2,    /**< A driver buffer: it never moves, and takes no advice. */
    FLAG_NO_OWNER = 1 << 3, /**< The program does not have to free it. */
    /* RECORD_REUSE and RECORD_TOUCH */
    FLAG_INTERNAL = 1 << 4, /**< It may be the runtime's own, such as a kernel's code. */
    /* RECORD_TOUCH */
    FLAG_READ = 1 << 5,
    FLAG_WRITTEN = 1 << 6,
    FLAG_ON_HOST = 1 << 7,
    FLAG_INT_ATOMIC = 1 << 8,
    FLAG_WIDE_ATOMIC = 1 << 9,
    /* RECORD_COPY: what the call says of each end, and whether anything is mapped there.
     * FLAG_TO_UNMAPPED also RECORD_ADVISE and RECORD_PREFETCH. */
    FLAG_TO_DEVICE = 1 << 10,
    FLAG_FROM_DEVICE = 1 << 11,
    FLAG_TO_UNMAPPED = 1 << 12,
    FLAG_FROM_UNMAPPED = 1 << 13,
    /* RECORD_LAUNCH */
    FLAG_OPAQUE = 1 << 14, /**< Its arguments could not be read. */
    /* RECORD_PAGING */
    FLAG_PREFETCHED = 1 << 15,
    FLAG_EVICTED = 1 << 16,
    /* RECORD_FAULT: what the CPU has at the address. With none of them, nothing readable. */
    FLAG_IN_MAPPING = 1 << 17,
    FLAG_IN_HEAP = 1 << 18,
    FLAG_IN_STACK = 1 << 19,
    FLAG_IN_FILE = 1 << 20,
    /* RECORD_RELEASE */
    FLAG_FOREIGN = 1 << 21, /**< No allocator of HIP's can have returned it, traced or not. */
    /* RECORD_LAUNCH */
    FLAG_NO_CODE = 1 << 22, /**< HIP could not load the kernel for this GPU. */
    /* RECORD_COPY, RECORD_COPIED and RECORD_LAUNCH */
    FLAG_SAME_CALL = 1 << 23, /**< A further item of the batch that one call was given. */
    /* RECORD_PROCESS */
    FLAG_FORKED = 1 << 24, /**< It is a copy of another process, and has not called exec(). */
    /* RECORD_ALLOCATE */
    FLAG_CAPTURED = 1 << 25, /**< It is a node of a graph, and so cannot be said to leak. */
};

struct record {
    uint16_t type;
    uint16_t payload_bytes;
    int32_t pid;
    int32_t thread;
    uint32_t flags;
    uint64_t time; /**< CLOCK_MONOTONIC, in nanoseconds. */
    uint64_t call; /**< These three are hashes, which other records explain. 0 is none. */
    union {
        uint64_t site;
        uint64_t kernel;
    };
    uint64_t address, bytes, value, other;
    int64_t status;
};

enum { RECORD_MOST_PAYLOAD = 32 << 10 };

struct record_runtime {
    int32_t version;
    int32_t xnack; /**< A umx_xnack. */
    uint64_t memory_bytes;
    char processor[16]; /**< Empty if the driver does not list the GPU. */
    bool coherent_link;
    char emulated[16]; /**< The emulator's platform, or empty. */
};

/** A word of a kernel's arguments that could be an address. */
struct record_argument {
    uint64_t address;
    uint32_t index;      /**< Of the argument that holds it. */
    uint32_t is_pointer; /**< The argument is declared as one, and is no struct or number. */
};

/** FNV-1a, but never 0. */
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
