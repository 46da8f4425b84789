/* One call of the CUDA driver, as CUPTI reports it.
 *
 * Only the driver's functions are decoded. The runtime does all its work through them, however it
 * is linked. Their parameters never change, since a new form gets a new name. If the runtime calls
 * the driver for the program, the record gets the name and the site of the program's own call. */
#ifndef UMX_TRACER_CUDA_CALL_H
#define UMX_TRACER_CUDA_CALL_H

#include "tracer/cuda/abi.h"
#include "tracer/hook.h"

/** What a parameter means. Those before FIRST_NARROW take 8 bytes, and the rest 4. */
enum cuda_role {
    NO_MORE,
    OTHER,
    RESULT,    /**< Where the call puts an address or a handle. */
    BYTES_OUT, /**< Where it puts a size or a pitch. */
    ADDRESS,   /**< In a copy, the destination. In a batch, this and the next two are arrays. */
    SOURCE,
    BYTES, /**< In a fill, the elements in a row. */
    ROWS,
    ITEMS, /**< The number of items in a batch. */
    STREAM,
    EVENT,
    CONTEXT,
    HANDLE,  /**< The handle of a kernel or a graph. */
    VALUES,  /**< A pointer to each argument of a kernel. */
    EXTRA,   /**< A list that can give all of a kernel's arguments in one buffer. */
    DETAILS, /**< A pointer to a struct or a name. */
    FIRST_NARROW,
    OTHER_INT = FIRST_NARROW,
    FLAGS,      /**< Flags, or an advice. */
    PLACE_TYPE, /**< This and DEVICE together are a struct cuda_location. */
    DEVICE,
    ROLES,
};

enum { MOST_PARAMETERS = 11 };

struct cuda_call;
typedef void cuda_action(struct cuda_call *call);

/** A function of the driver. Each table of them ends with an entry that has no name. */
struct cuda_function {
    const char *name; /**< Without the _ptsz or _ptds of the per-thread forms. */
    cuda_action *after;
    /** The role of each parameter, up to the last one that matters. */
    unsigned char parameters[MOST_PARAMETERS];
    int variant; /**< For the actions' own use. */
    /** Runs before the driver's function, as @c after runs after it. It can be NULL. */
    cuda_action *before;
};

#define TAKES(...) .parameters = {__VA_ARGS__}

extern const struct cuda_function cuda_memory_functions[], cuda_copy_functions[],
    cuda_launch_functions[], cuda_order_functions[], cuda_gap_functions[];

struct cuda_call {
    const struct cuda_function *function;
    const struct cupti_call *cupti;
    uint64_t given[ROLES]; /**< The arguments, by role. 0 for a role that the function lacks. */
    bool per_thread;       /**< The null stream means the thread's own. */
    struct record record;  /**< Its header is filled in. After the call, its outcome is too. */
};

bool cuda_call_has(const struct cuda_call *call, enum cuda_role role);

/** Gives the value that the call stored through the parameter with this role. It is 0 if the call
 *  failed, or if the parameter is NULL. */
uint64_t cuda_call_result(const struct cuda_call *call, enum cuda_role role);

/** Gives the record its stream, which is the null stream if the call names none. */
void cuda_call_name_stream(struct cuda_call *call);

/** Like cuda_call_name_stream(), for a call that adds work to the stream. */
void cuda_call_submit(struct cuda_call *call);

/** How many calls have added work to a stream. */
uint64_t cuda_call_submissions(void);

/** Counts a capture that has begun (1) or ended (-1). */
void cuda_call_count_capture(int change);

/** Writes the record as @p type, with its call site. */
void cuda_call_write(struct cuda_call *call, enum record_type type, const void *payload,
                     size_t bytes);

/** Like cuda_call_write(), without the site. It is for calls that no finding names. */
void cuda_call_write_order(struct cuda_call *call, enum record_type type);

/** Records that the call has done something which the tracer does not follow. */
void cuda_call_write_gap(struct cuda_call *call, enum record_gap gap);

/** Takes in a callback for a function of the driver. */
void cuda_call_of_driver(const struct cuda_function *function, struct hook *name, bool per_thread,
                         const struct cupti_call *cupti);

/** Takes in a callback for a function of the runtime.
 *  @param launches  It starts a kernel or a graph. */
void cuda_call_of_runtime(struct hook *name, bool launches, const struct cupti_call *cupti);

#endif
