/* Hooks of the HIP calls that copy and fill memory. */
#include "tracer/abi.h"
#include "tracer/allocations.h"
#include "tracer/call.h"
#include "tracer/questions.h"
#include "tracer/watch.h"

/** An end that is NULL is a symbol, an array or a fill's value. */
struct copy {
    const void *to, *from;
    size_t bytes;
    int kind;
    bool is_fill;
    struct record_shape shape; /**< Its @c rows is 0 if the fields above describe the copy fully. */
};

/** Where the copied part lies in one end of a copy. A pitch or a height of 0 means that there is no
 *  padding. */
struct box {
    size_t pitch, height;
    size_t x, y, z;
};

static struct record_copy_end end_at(const void *pointer, bool said_on_device)
{
    return (struct record_copy_end){.address = (uintptr_t)pointer,
                                    .said_on_device = said_on_device,
                                    .is_unmapped = hook_is_unmapped(pointer)};
}

static void describe(struct record_copy *record, struct copy copy)
{
    bool within_device = copy.kind == HIP_DEVICE_TO_DEVICE;
    record->to = end_at(copy.to, within_device || copy.kind == HIP_HOST_TO_DEVICE);
    record->from = end_at(copy.from, within_device || copy.kind == HIP_DEVICE_TO_HOST);
    record->bytes = copy.bytes;
    record->is_fill = copy.is_fill;
    record->has_rows = copy.shape.rows * copy.shape.slices > 1;
}

enum form { SYNCHRONOUS, ASYNCHRONOUS, PEER_TO_PEER };

static void submit(struct call *call, enum form form, void *stream)
{
    call_submit_to(call, stream);
    call->record.copy.is_asynchronous = form == ASYNCHRONOUS;
    call->record.copy.names_gpus = form == PEER_TO_PEER;
}

static void write_copy(struct call *call, enum record_type type, const struct copy *copy)
{
    call_write_with(call, type, &copy->shape, copy->shape.rows ? sizeof copy->shape : 0);
}

/* A copy is recorded before the call too, since a bad pointer can kill the process in the call. */
static void begin(struct call *call, struct copy copy)
{
    describe(&call->record.copy, copy);
    write_copy(call, RECORD_COPY, &copy);
    call->record.began = journal_now();
}

static void end(struct call *call)
{
    struct record_copy *copy = &call->record.copy;
    if (call->status) {
        copy->to.is_foreign = !allocations_size_of((const void *)copy->to.address);
        copy->from.is_foreign = !allocations_size_of((const void *)copy->from.address);
    }
    call_write(call, RECORD_COPIED);
}

static struct record_shape_end shape_end(const void *pointer, struct box box,
                                         struct hip_extent extent)
{
    uint64_t pitch = box.pitch ? box.pitch : extent.width;
    uint64_t slice_pitch = pitch * (box.height ? box.height : extent.height);
    uint64_t offset = box.z * slice_pitch + box.y * pitch + box.x;
    return (struct record_shape_end){pointer ? (uintptr_t)pointer + offset : 0, pitch, slice_pitch};
}

static struct copy boxed(struct copy copy, struct box to, struct box from, struct hip_extent extent)
{
    copy.bytes = extent.width * extent.height * extent.depth;
    copy.shape =
        (struct record_shape){shape_end(copy.to, to, extent), shape_end(copy.from, from, extent),
                              extent.width, extent.height, extent.depth};
    return copy;
}

static struct copy in_rows(struct copy copy, size_t to_pitch, size_t pitch, size_t width,
                           size_t rows)
{
    return boxed(copy, (struct box){.pitch = to_pitch}, (struct box){.pitch = pitch},
                 (struct hip_extent){width, rows, 1});
}

static struct box box_of(struct hip_pitched memory, struct hip_extent position)
{
    return (struct box){memory.pitch, memory.height, position.width, position.height,
                        position.depth};
}

struct symbol {
    const void *name;
    void *address;
};

static void ask_about_symbol(void *context)
{
    static struct hook address_of = {.name = "hipGetSymbolAddress"};
    struct symbol *symbol = context;
    if (hook_next(&address_of))
        ((int (*)(void **, const void *))address_of.next)(&symbol->address, symbol->name);
}

/* Only the checker needs a symbol's address. */
static struct copy with_symbol(struct copy copy, const void *name, size_t offset)
{
    struct symbol symbol = {name, NULL};
    if (!&umx_checker || !name)
        return copy;
    questions_ask(ask_about_symbol, &symbol);
    copy = in_rows(copy, 0, 0, copy.bytes, 1);
    (copy.to ? &copy.shape.from : &copy.shape.to)->first =
        symbol.address ? (uintptr_t)symbol.address + offset : 0;
    return copy;
}

#define OF(to_, from_, bytes_, kind_) \
    ((struct copy){.to = (to_), .from = (from_), .bytes = (bytes_), .kind = (kind_)})
#define FILLING(to_, bytes_) \
    ((struct copy){.to = (to_), .bytes = (bytes_), .kind = HIP_DEVICE_TO_DEVICE, .is_fill = true})

static struct copy copy_3d(const struct hip_copy_3d *copy)
{
    if (!copy)
        return (struct copy){0};
    return boxed(OF(copy->to.memory.pointer, copy->from.memory.pointer, 0, copy->kind),
                 box_of(copy->to.memory, copy->to.position),
                 box_of(copy->from.memory, copy->from.position), copy->extent);
}

/* This ignores the end's type, because HIP 6 renumbered the types. So an end that sets both
 * pointers stays unknown. */
static const void *only_pointer(const struct hip_copy_end *end)
{
    return end->array || (end->host && end->device) ? NULL : end->host ? end->host : end->device;
}

static struct copy between_ends(const struct hip_copy_end *to, const struct hip_copy_end *from)
{
    return OF(only_pointer(to), only_pointer(from), 0, HIP_EITHER_WAY);
}

static struct copy copy_2d(const struct hip_copy_2d *copy)
{
    if (!copy)
        return (struct copy){0};
    return boxed(between_ends(&copy->to.end, &copy->from.end),
                 (struct box){.pitch = copy->to.pitch, .x = copy->to.x, .y = copy->to.y},
                 (struct box){.pitch = copy->from.pitch, .x = copy->from.x, .y = copy->from.y},
                 (struct hip_extent){copy->width, copy->height, 1});
}

static struct copy copy_3d_peer(const struct hip_copy_3d_peer *copy)
{
    if (!copy)
        return (struct copy){0};
    return boxed(OF(copy->to.memory.pointer, copy->from.memory.pointer, 0, HIP_DEVICE_TO_DEVICE),
                 box_of(copy->to.memory, copy->to.position),
                 box_of(copy->from.memory, copy->from.position), copy->extent);
}

#define DRIVER_BOX(end)                                                            \
    ((struct box){(end).pitch, (end).height, (end).position[0], (end).position[1], \
                  (end).position[2]})

static struct copy driver_copy_3d(const void *description)
{
    const struct hip_driver_copy_3d *copy = description;
    const struct hip5_driver_copy_3d *old = description;
    if (!description)
        return (struct copy){0};
    if (watch_hip_release() >= 6)
        return boxed(between_ends(&copy->to.end, &copy->from.end), DRIVER_BOX(copy->to),
                     DRIVER_BOX(copy->from), copy->extent);
    return boxed(between_ends(&old->to.end, &old->from.end), DRIVER_BOX(old->to),
                 DRIVER_BOX(old->from), (struct hip_extent){old->width, old->height, old->depth});
}

/** The copies of one call. They are in @c boxes, or else in the three arrays. */
struct batch {
    size_t count;
    const struct hip_batch_copy_3d *boxes;
    void *const *to, *const *from;
    const size_t *bytes;
};

static const void *pointer_of(struct hip_operand operand)
{
    return operand.type == HIP_OPERAND_POINTER ? operand.pointer : NULL;
}

static struct copy copy_of_boxes(const struct hip_batch_copy_3d *copy)
{
    return boxed(OF(pointer_of(copy->to), pointer_of(copy->from), 0, HIP_EITHER_WAY),
                 (struct box){.pitch = copy->to.layout[0], .height = copy->to.layout[1]},
                 (struct box){.pitch = copy->from.layout[0], .height = copy->from.layout[1]},
                 copy->extent);
}

/** An empty copy if the batch is empty or lacks an array, which HIP refuses. */
static struct copy item_of(const struct batch *batch, size_t i)
{
    if (i < batch->count && batch->boxes)
        return copy_of_boxes(&batch->boxes[i]);
    if (i < batch->count && batch->to && batch->from && batch->bytes)
        return OF(batch->to[i], batch->from[i], batch->bytes[i], HIP_EITHER_WAY);
    return (struct copy){0};
}

static void write_batch(struct call *call, enum record_type type, struct batch batch)
{
    for (size_t i = 0; i == 0 || i < batch.count; i++) {
        struct copy copy = item_of(&batch, i);
        describe(&call->record.copy, copy);
        call->record.continues_call = i > 0;
        write_copy(call, type, &copy);
    }
    call->record.began = journal_now();
}

#define COPIES_BATCH(function, parameters, arguments, ...)                   \
    HIP_HOOK(function, parameters, arguments,                                \
             (submit(&call, ASYNCHRONOUS, stream),                           \
              write_batch(&call, RECORD_COPY, (struct batch){__VA_ARGS__})), \
             write_batch(&call, RECORD_COPIED, (struct batch){__VA_ARGS__}))
#define COPIES_IN(stream, form, function, parameters, arguments, copy)                           \
    HIP_HOOK(function, parameters, arguments, (submit(&call, form, stream), begin(&call, copy)), \
             end(&call))
#define COPIES(function, parameters, arguments, copy) \
    COPIES_IN(NULL, SYNCHRONOUS, function, parameters, arguments, copy)

/* Each macro below defines two hooks: a function, and its Async form, which also takes a stream. */
#define TWINS(plain, in_stream, parameters, arguments, copy)                    \
    COPIES(plain, parameters, arguments, copy)                                  \
    COPIES_IN(stream, ASYNCHRONOUS, in_stream, (LIST parameters, void *stream), \
              (LIST arguments, stream), copy)

/* clang-format off */
#define LINEAR(plain, in_stream)                                                                   \
    TWINS(plain, in_stream, (void *to, const void *from, size_t bytes, int kind),                  \
          (to, from, bytes, kind), OF(to, from, bytes, kind))
#define ONE_WAY(plain, in_stream, kind)                                                            \
    TWINS(plain, in_stream, (void *to, const void *from, size_t bytes), (to, from, bytes),         \
          OF(to, from, bytes, kind))
#define TO_SYMBOL(plain, in_stream)                                                                \
    TWINS(plain, in_stream, (const void *to, const void *from, size_t bytes, size_t at, int kind), \
          (to, from, bytes, at, kind), with_symbol(OF(NULL, from, bytes, kind), to, at))
#define FROM_SYMBOL(plain, in_stream)                                                              \
    TWINS(plain, in_stream, (void *to, const void *from, size_t bytes, size_t at, int kind),       \
          (to, from, bytes, at, kind), with_symbol(OF(to, NULL, bytes, kind), from, at))
#define PITCHED(plain, in_stream)                                                                  \
    TWINS(plain, in_stream,                                                                        \
          (void *to, size_t to_pitch, const void *from, size_t pitch, size_t width, size_t rows,   \
           int kind),                                                                              \
          (to, to_pitch, from, pitch, width, rows, kind),                                          \
          in_rows(OF(to, from, 0, kind), to_pitch, pitch, width, rows))
#define TO_ARRAY(plain, in_stream)                                                                 \
    TWINS(plain, in_stream,                                                                        \
          (void *to, size_t x, size_t y, const void *from, size_t pitch, size_t width,             \
           size_t rows, int kind),                                                                 \
          (to, x, y, from, pitch, width, rows, kind),                                              \
          in_rows(OF(NULL, from, 0, kind), 0, pitch, width, rows))
#define FROM_ARRAY(plain, in_stream)                                                               \
    TWINS(plain, in_stream,                                                                        \
          (void *to, size_t pitch, const void *from, size_t x, size_t y, size_t width,             \
           size_t rows, int kind),                                                                 \
          (to, pitch, from, x, y, width, rows, kind),                                              \
          in_rows(OF(to, NULL, 0, kind), pitch, 0, width, rows))
#define VOLUME(plain, in_stream)                                                                   \
    TWINS(plain, in_stream, (const struct hip_copy_3d *copy), (copy), copy_3d(copy))
#define FILL(plain, in_stream, unit)                                                               \
    TWINS(plain, in_stream, (void *to, int value, size_t count), (to, value, count),               \
          FILLING(to, count * (unit)))
#define FILL_PITCHED(plain, in_stream, unit)                                                       \
    TWINS(plain, in_stream, (void *to, size_t pitch, int value, size_t width, size_t rows),        \
          (to, pitch, value, width, rows), in_rows(FILLING(to, 0), pitch, 0, width * (unit), rows))
#define FILL_VOLUME(plain, in_stream)                                                              \
    TWINS(plain, in_stream, (struct hip_pitched to, int value, struct hip_extent extent),          \
          (to, value, extent),                                                                     \
          boxed(FILLING(to.pointer, 0), (struct box){.pitch = to.pitch, .height = to.height},      \
                (struct box){0}, extent))

LINEAR(hipMemcpy, hipMemcpyAsync)
LINEAR(hipMemcpy_spt, hipMemcpyAsync_spt)
COPIES_IN(stream, SYNCHRONOUS, hipMemcpyWithStream,
          (void *to, const void *from, size_t bytes, int kind, void *stream),
          (to, from, bytes, kind, stream), OF(to, from, bytes, kind))
ONE_WAY(hipMemcpyHtoD, hipMemcpyHtoDAsync, HIP_HOST_TO_DEVICE)
ONE_WAY(hipMemcpyDtoH, hipMemcpyDtoHAsync, HIP_DEVICE_TO_HOST)
ONE_WAY(hipMemcpyDtoD, hipMemcpyDtoDAsync, HIP_DEVICE_TO_DEVICE)
COPIES_IN(NULL, PEER_TO_PEER, hipMemcpyPeer,
          (void *to, int to_device, const void *from, int device, size_t bytes),
          (to, to_device, from, device, bytes), OF(to, from, bytes, HIP_DEVICE_TO_DEVICE))
COPIES_IN(stream, ASYNCHRONOUS, hipMemcpyPeerAsync,
          (void *to, int to_device, const void *from, int device, size_t bytes, void *stream),
          (to, to_device, from, device, bytes, stream), OF(to, from, bytes, HIP_DEVICE_TO_DEVICE))
TO_SYMBOL(hipMemcpyToSymbol, hipMemcpyToSymbolAsync)
TO_SYMBOL(hipMemcpyToSymbol_spt, hipMemcpyToSymbolAsync_spt)
FROM_SYMBOL(hipMemcpyFromSymbol, hipMemcpyFromSymbolAsync)
FROM_SYMBOL(hipMemcpyFromSymbol_spt, hipMemcpyFromSymbolAsync_spt)
PITCHED(hipMemcpy2D, hipMemcpy2DAsync)
PITCHED(hipMemcpy2D_spt, hipMemcpy2DAsync_spt)
TO_ARRAY(hipMemcpy2DToArray, hipMemcpy2DToArrayAsync)
TO_ARRAY(hipMemcpy2DToArray_spt, hipMemcpy2DToArrayAsync_spt)
FROM_ARRAY(hipMemcpy2DFromArray, hipMemcpy2DFromArrayAsync)
FROM_ARRAY(hipMemcpy2DFromArray_spt, hipMemcpy2DFromArrayAsync_spt)
TWINS(hipMemcpyParam2D, hipMemcpyParam2DAsync, (const struct hip_copy_2d *copy), (copy),
      copy_2d(copy))
VOLUME(hipMemcpy3D, hipMemcpy3DAsync)
VOLUME(hipMemcpy3D_spt, hipMemcpy3DAsync_spt)
COPIES(hipDrvMemcpy2DUnaligned, (const struct hip_copy_2d *copy), (copy), copy_2d(copy))
TWINS(hipDrvMemcpy3D, hipDrvMemcpy3DAsync, (const void *copy), (copy), driver_copy_3d(copy))
TWINS(hipMemcpy3DPeer, hipMemcpy3DPeerAsync, (const struct hip_copy_3d_peer *copy), (copy),
      copy_3d_peer(copy))
COPIES_BATCH(hipMemcpyBatchAsync,
             (void **to, void **from, size_t *bytes, size_t count, void *attributes,
              size_t *starts, size_t attribute_count, size_t *failed, void *stream),
             (to, from, bytes, count, attributes, starts, attribute_count, failed, stream),
             count, NULL, to, from, bytes)
COPIES_BATCH(hipMemcpy3DBatchAsync,
             (size_t count, struct hip_batch_copy_3d *boxes, size_t *failed, uint64_t flags,
              void *stream),
             (count, boxes, failed, flags, stream), .count = count, .boxes = boxes)

TWINS(hipMemcpyHtoA, hipMemcpyHtoAAsync, (void *to, size_t at, const void *from, size_t bytes),
      (to, at, from, bytes), OF(NULL, from, bytes, HIP_HOST_TO_DEVICE))
TWINS(hipMemcpyAtoH, hipMemcpyAtoHAsync, (void *to, void *from, size_t at, size_t bytes),
      (to, from, at, bytes), OF(to, NULL, bytes, HIP_DEVICE_TO_HOST))
COPIES(hipMemcpyDtoA, (void *to, size_t at, const void *from, size_t bytes), (to, at, from, bytes),
       OF(NULL, from, bytes, HIP_DEVICE_TO_DEVICE))
COPIES(hipMemcpyAtoD, (void *to, void *from, size_t at, size_t bytes), (to, from, at, bytes),
       OF(to, NULL, bytes, HIP_DEVICE_TO_DEVICE))
COPIES(hipMemcpyToArray, (void *to, size_t x, size_t y, const void *from, size_t bytes, int kind),
       (to, x, y, from, bytes, kind), OF(NULL, from, bytes, kind))
COPIES(hipMemcpyFromArray, (void *to, const void *from, size_t x, size_t y, size_t bytes, int kind),
       (to, from, x, y, bytes, kind), OF(to, NULL, bytes, kind))
COPIES(hipMemcpyFromArray_spt,
       (void *to, const void *from, size_t x, size_t y, size_t bytes, int kind),
       (to, from, x, y, bytes, kind), OF(to, NULL, bytes, kind))

FILL(hipMemset, hipMemsetAsync, 1)
FILL(hipMemset_spt, hipMemsetAsync_spt, 1)
FILL(hipMemsetD8, hipMemsetD8Async, 1)
FILL(hipMemsetD16, hipMemsetD16Async, 2)
FILL(hipMemsetD32, hipMemsetD32Async, 4)
FILL_PITCHED(hipMemset2D, hipMemset2DAsync, 1)
FILL_PITCHED(hipMemset2D_spt, hipMemset2DAsync_spt, 1)
FILL_PITCHED(hipMemsetD2D8, hipMemsetD2D8Async, 1)
FILL_PITCHED(hipMemsetD2D16, hipMemsetD2D16Async, 2)
FILL_PITCHED(hipMemsetD2D32, hipMemsetD2D32Async, 4)
FILL_VOLUME(hipMemset3D, hipMemset3DAsync)
FILL_VOLUME(hipMemset3D_spt, hipMemset3DAsync_spt)
/* clang-format on */
