/* The constants and struct layouts of the OpenMP tools interface (OMPT), and of the calls that
 * LLVM's compilers make to libomptarget. A test compares OMPT's with omp-tools.h. */
#ifndef UMX_TRACER_OPENMP_ABI_H
#define UMX_TRACER_OPENMP_ABI_H

#include "tracer/loader.h"

#include <stddef.h>
#include <stdint.h>

enum {
    OMPT_ON_PARALLEL_BEGIN = 3,
    OMPT_ON_PARALLEL_END = 4,
    OMPT_ON_TASK_CREATE = 5,
    OMPT_ON_TASK_SCHEDULE = 6,
    OMPT_ON_IMPLICIT_TASK = 7,
    OMPT_ON_DEVICE_INITIALIZE = 12,
    OMPT_ON_DEPENDENCES = 18,
    OMPT_ON_SYNC_REGION = 23,
    OMPT_ON_TARGET = 33,
    OMPT_ON_DATA_OPERATION = 34,
    OMPT_ON_SUBMIT = 35,

    OMPT_BEGIN = 1,
    OMPT_END = 2,

    OMPT_DATA_ALLOCATE = 1,
    OMPT_DATA_TO = 2,
    OMPT_DATA_FROM = 3,
    OMPT_DATA_DELETE = 4,
    OMPT_DATA_ASSOCIATE = 5,
    OMPT_DATA_DISASSOCIATE = 6,
    OMPT_DATA_ASYNCHRONOUS = 16, /**< Added to one of the first four. */

    OMPT_SYNC_TASKWAIT = 5,
    OMPT_SYNC_TASKGROUP = 6,
    OMPT_SYNC_REDUCTION = 7,

    OMPT_TASK_IS_TARGET = 8,
    OMPT_TASK_COMPLETE = 1,

    OMPT_DEPEND_IN = 1,
    OMPT_DEPEND_SOURCE = 5,
    OMPT_DEPEND_SINK = 6,
    OMPT_DEPEND_INOUTSET = 7,
    OMPT_DEPEND_ALL_MEMORY = 34, /**< The next number also means all memory. */
};

/** An ompt_data_t: a word that the runtime keeps for the tool. */
typedef uint64_t ompt_word;

typedef any_function *ompt_lookup(const char *name);
typedef int ompt_setter(int event, any_function *callback);

struct ompt_tool {
    int (*initialize)(ompt_lookup *lookup, int initial_device, ompt_word *data);
    void (*finalize)(ompt_word *data);
    ompt_word data;
};

struct ompt_dependence {
    ompt_word variable;
    int type;
};

/** libomp's flag for a task that runs at once, inside the call that would have queued it. */
enum { KMP_TASK_IS_MERGED = 0x4 };

/** The bits of a map's type. */
enum {
    OFFLOAD_TO = 0x1,
    OFFLOAD_FROM = 0x2,
    OFFLOAD_ALWAYS = 0x4,
    OFFLOAD_DELETE = 0x8,
    /** The map's base is a pointer, which is to be attached to the copy. */
    OFFLOAD_POINTEE = 0x10,
    OFFLOAD_PARAMETER = 0x20,
    OFFLOAD_RETURNS_ADDRESS = 0x40, /**< As for use_device_ptr. */
    OFFLOAD_PRIVATE = 0x80,
    OFFLOAD_LITERAL = 0x100,
    OFFLOAD_IMPLICIT = 0x200,
    OFFLOAD_ATTACH = 0x4000, /**< From LLVM 22 on: the map only attaches the pointer at its base. */
};
#define OFFLOAD_STRIDED UINT64_C(0x100000000000)
#define OFFLOAD_MEMBER_OF UINT64_C(0xffff000000000000)

/** Where a directive is. */
struct offload_place {
    int32_t unused[4];
    const char *source; /**< With -g, ";file;function;line;column;;". */
};

/** The maps of a directive. The last two arrays can be NULL. */
struct offload_maps {
    uint32_t version; /**< The version of a kernel's arguments, which start with this struct. */
    uint32_t count;
    void **bases, **starts;
    const int64_t *sizes;
    const uint64_t *types;
    const char **names; /**< Each as ";a[0:n];file;line;column;;", with -g. */
    void **mappers;
};

enum { OFFLOAD_ENTRY_REQUIRES = 0x10, OFFLOAD_REQUIRES_UNIFIED = 0x8 };

/** A kernel, a variable or a requirement, up to LLVM 19. */
struct offload_old_entry {
    const void *address;
    const char *name;
    uint64_t bytes;
    uint32_t flags, data;
};

/** The same from LLVM 20. */
struct offload_entry {
    uint64_t zero;
    uint16_t version, kind;
    uint32_t flags;
    const void *address;
    const char *name;
    uint64_t bytes, data;
    const void *other_address;
};

/** What a program or a library registers. */
struct offload_library {
    int32_t image_count;
    const void *images;
    const char *entries, *entries_end;
};

#endif
