#include "tracer/graphs.h"

#include "tracer/call.h"
#include "tracer/kernels.h"
#include "tracer/questions.h"

#include <stdatomic.h>

static atomic_uint captures;

struct capture {
    void *stream;
    int status;
};

static void ask_about_capture(void *context)
{
    static struct hook is_capturing = {.name = "hipStreamIsCapturing"};
    struct capture *capture = context;
    if (hook_next(&is_capturing))
        ((int (*)(void *, int *))is_capturing.next)(capture->stream, &capture->status);
}

bool graphs_is_capturing(const struct record_stream *stream)
{
    if (!captures || (stream->kind != STREAM_CREATED && stream->kind != STREAM_PER_THREAD))
        return false;
    struct capture capture = {
        (void *)(stream->kind == STREAM_CREATED ? stream->handle : HIP_STREAM_PER_THREAD), 0};
    bool entered = hook_enter();
    questions_ask(ask_about_capture, &capture);
    if (entered)
        hook_leave();
    return capture.status;
}

void graphs_note_hidden_order(void)
{
    hook_write(&(struct record){.type = RECORD_GAP, .gap = GAP_GRAPH_ORDER}, NULL, 0);
}

/* Looking the kernel up tells the journal of its code object. A finding needs that for the kernel's
 * lines. */
static void note_kernel(const struct hip_kernel_node *node)
{
    bool has_no_code;
    if (&umx_checker && node)
        kernel_of_stub(node->stub, &has_no_code);
}

#define BEGINS_CAPTURE(function, parameters, arguments) \
    LIGHT_HIP_HOOK(function, parameters, arguments, NOTHING, captures += !call.status)
#define ENDS_CAPTURE(function)                                                 \
    LIGHT_HIP_HOOK(function, (void *stream, void **to), (stream, to), NOTHING, \
                   captures -= !call.status && captures)
#define ADDS_NODE(function, after)                                                        \
    HIP_HOOK(function, (void **to, void *graph, void *earlier, size_t count, void *what), \
             (to, graph, earlier, count, what), NOTHING, call.status ? NOTHING : (after))

/* clang-format off */
BEGINS_CAPTURE(hipStreamBeginCapture, (void *stream, int mode), (stream, mode))
BEGINS_CAPTURE(hipStreamBeginCapture_spt, (void *stream, int mode), (stream, mode))
BEGINS_CAPTURE(hipStreamBeginCaptureToGraph,
               (void *stream, void *graph, void *earlier, void *edges, size_t count, int mode),
               (stream, graph, earlier, edges, count, mode))
ENDS_CAPTURE(hipStreamEndCapture)
ENDS_CAPTURE(hipStreamEndCapture_spt)

ADDS_NODE(hipGraphAddKernelNode, note_kernel(what))
ADDS_NODE(hipGraphAddHostNode, graphs_note_hidden_order())
ADDS_NODE(hipGraphAddEventRecordNode, graphs_note_hidden_order())
ADDS_NODE(hipGraphAddEventWaitNode, graphs_note_hidden_order())
ADDS_NODE(hipGraphAddBatchMemOpNode, graphs_note_hidden_order())
ADDS_NODE(hipGraphAddNode, graphs_note_hidden_order())
/* clang-format on */
