/* The driver's functions that copy and fill memory. */
#include "tracer/cuda/call.h"
#include "tracer/cuda/driver.h"

/* The bits of a function's @c variant. ELEMENT masks the size of a fill's element, in bytes. */
enum { ELEMENT = 7, TO_DEVICE = 1 << 3, FROM_DEVICE = 1 << 4, PEERS = 1 << 5 };
enum { ON_DEVICE = TO_DEVICE | FROM_DEVICE };

/* Only a failed copy needs these questions. After a success, the answers are known. */
static void describe_end(const struct cuda_call *call, struct record_copy_end *end)
{
    if (!record_failed(&call->record) || !end->address)
        return;
    end->is_unmapped = hook_is_unmapped((const void *)end->address);
    end->is_foreign = !cuda_driver_memory_at(end->address).is_known;
}

static void write_copy(struct cuda_call *call, struct record_copy copy)
{
    cuda_call_submit(call);
    describe_end(call, &copy.to);
    describe_end(call, &copy.from);
    copy.is_asynchronous = cuda_call_has(call, STREAM);
    copy.names_gpus = call->function->variant & PEERS && !copy.is_asynchronous;
    call->record.copy = copy;
    cuda_call_write(call, RECORD_COPY, NULL, 0);
    cuda_call_write(call, RECORD_COPIED, NULL, 0);
}

static void copied(struct cuda_call *call)
{
    int variant = call->function->variant;
    write_copy(call, (struct record_copy){
                         .to = {call->given[ADDRESS], .said_on_device = variant & TO_DEVICE},
                         .from = {call->given[SOURCE], .said_on_device = variant & FROM_DEVICE},
                         .bytes = call->given[BYTES]});
}

static void filled(struct cuda_call *call)
{
    uint64_t rows = cuda_call_has(call, ROWS) ? call->given[ROWS] : 1;
    uint64_t width = call->given[BYTES] * (call->function->variant & ELEMENT);
    write_copy(call, (struct record_copy){.to = {call->given[ADDRESS], .said_on_device = true},
                                          .bytes = width * rows,
                                          .is_fill = true,
                                          .has_rows = rows > 1});
}

static struct record_copy_end end_of(struct cuda_end_3d end)
{
    uint64_t base = end.memory == CUDA_MEMORY_HOST ? end.host : end.device;
    uint64_t offset = (end.z * end.rows + end.y) * end.pitch + end.x;
    return (struct record_copy_end){end.memory == CUDA_MEMORY_ARRAY ? 0 : base + offset,
                                    .said_on_device = end.memory == CUDA_MEMORY_DEVICE};
}

static void write_box(struct cuda_call *call, const struct cuda_copy_3d *box)
{
    write_copy(call, (struct record_copy){.to = end_of(box->to),
                                          .from = end_of(box->from),
                                          .bytes = box->width * box->rows * box->slices,
                                          .has_rows = box->rows * box->slices > 1});
}

static void copied_3d(struct cuda_call *call)
{
    const struct cuda_copy_3d *box = (const struct cuda_copy_3d *)call->given[DETAILS];
    write_box(call, box ? box : &(struct cuda_copy_3d){0});
}

static struct cuda_end_3d deepen(struct cuda_end_2d end)
{
    return (struct cuda_end_3d){.x = end.x,
                                .y = end.y,
                                .memory = end.memory,
                                .host = end.host,
                                .device = end.device,
                                .pitch = end.pitch};
}

static void copied_2d(struct cuda_call *call)
{
    const struct cuda_copy_2d *given = (const struct cuda_copy_2d *)call->given[DETAILS];
    struct cuda_copy_2d flat = given ? *given : (struct cuda_copy_2d){0};
    write_box(call,
              &(struct cuda_copy_3d){deepen(flat.from), deepen(flat.to), flat.width, flat.rows, 1});
}

static void copied_batch(struct cuda_call *call)
{
    const uint64_t *to = (const uint64_t *)call->given[ADDRESS];
    const uint64_t *from = (const uint64_t *)call->given[SOURCE];
    const uint64_t *bytes = (const uint64_t *)call->given[BYTES];
    if (record_failed(&call->record)) {
        write_copy(call, (struct record_copy){0});
        return;
    }
    for (size_t i = 0; i < call->given[ITEMS]; i++, call->record.continues_call = true)
        write_copy(call, (struct record_copy){
                             .to.address = to[i], .from.address = from[i], .bytes = bytes[i]});
}

/* An array has no address, so its end of a copy has no role. */
/* clang-format off */
const struct cuda_function cuda_copy_functions[] = {
    {"cuMemcpy", copied, TAKES(ADDRESS, SOURCE, BYTES)},
    {"cuMemcpyAsync", copied, TAKES(ADDRESS, SOURCE, BYTES, STREAM)},
    {"cuMemcpyHtoD_v2", copied, TAKES(ADDRESS, SOURCE, BYTES), TO_DEVICE},
    {"cuMemcpyHtoDAsync_v2", copied, TAKES(ADDRESS, SOURCE, BYTES, STREAM), TO_DEVICE},
    {"cuMemcpyDtoH_v2", copied, TAKES(ADDRESS, SOURCE, BYTES), FROM_DEVICE},
    {"cuMemcpyDtoHAsync_v2", copied, TAKES(ADDRESS, SOURCE, BYTES, STREAM), FROM_DEVICE},
    {"cuMemcpyDtoD_v2", copied, TAKES(ADDRESS, SOURCE, BYTES), ON_DEVICE},
    {"cuMemcpyDtoDAsync_v2", copied, TAKES(ADDRESS, SOURCE, BYTES, STREAM), ON_DEVICE},
    {"cuMemcpyPeer", copied, TAKES(ADDRESS, OTHER, SOURCE, OTHER, BYTES), ON_DEVICE | PEERS},
    {"cuMemcpyPeerAsync", copied, TAKES(ADDRESS, OTHER, SOURCE, OTHER, BYTES, STREAM), ON_DEVICE},
    {"cuMemcpyDtoA_v2", copied, TAKES(OTHER, OTHER, SOURCE, BYTES), FROM_DEVICE},
    {"cuMemcpyAtoD_v2", copied, TAKES(ADDRESS, OTHER, OTHER, BYTES), TO_DEVICE},
    {"cuMemcpyHtoA_v2", copied, TAKES(OTHER, OTHER, SOURCE, BYTES)},
    {"cuMemcpyHtoAAsync_v2", copied, TAKES(OTHER, OTHER, SOURCE, BYTES, STREAM)},
    {"cuMemcpyAtoH_v2", copied, TAKES(ADDRESS, OTHER, OTHER, BYTES)},
    {"cuMemcpyAtoHAsync_v2", copied, TAKES(ADDRESS, OTHER, OTHER, BYTES, STREAM)},
    {"cuMemcpyAtoA_v2", copied, TAKES(OTHER, OTHER, OTHER, OTHER, BYTES)},
    {"cuMemcpy2D_v2", copied_2d, TAKES(DETAILS)},
    {"cuMemcpy2DUnaligned_v2", copied_2d, TAKES(DETAILS)},
    {"cuMemcpy2DAsync_v2", copied_2d, TAKES(DETAILS, STREAM)},
    {"cuMemcpy3D_v2", copied_3d, TAKES(DETAILS)},
    {"cuMemcpy3DAsync_v2", copied_3d, TAKES(DETAILS, STREAM)},
    {"cuMemcpy3DPeer", copied_3d, TAKES(DETAILS), PEERS},
    {"cuMemcpy3DPeerAsync", copied_3d, TAKES(DETAILS, STREAM)},
    {"cuMemcpyBatchAsync", copied_batch,
     TAKES(ADDRESS, SOURCE, BYTES, ITEMS, OTHER, OTHER, OTHER, OTHER, STREAM)},
    {"cuMemcpyBatchAsync_v2", copied_batch,
     TAKES(ADDRESS, SOURCE, BYTES, ITEMS, OTHER, OTHER, OTHER, STREAM)},

    {"cuMemsetD8_v2", filled, TAKES(ADDRESS, OTHER_INT, BYTES), 1},
    {"cuMemsetD16_v2", filled, TAKES(ADDRESS, OTHER_INT, BYTES), 2},
    {"cuMemsetD32_v2", filled, TAKES(ADDRESS, OTHER_INT, BYTES), 4},
    {"cuMemsetD8Async", filled, TAKES(ADDRESS, OTHER_INT, BYTES, STREAM), 1},
    {"cuMemsetD16Async", filled, TAKES(ADDRESS, OTHER_INT, BYTES, STREAM), 2},
    {"cuMemsetD32Async", filled, TAKES(ADDRESS, OTHER_INT, BYTES, STREAM), 4},
    {"cuMemsetD2D8_v2", filled, TAKES(ADDRESS, OTHER, OTHER_INT, BYTES, ROWS), 1},
    {"cuMemsetD2D16_v2", filled, TAKES(ADDRESS, OTHER, OTHER_INT, BYTES, ROWS), 2},
    {"cuMemsetD2D32_v2", filled, TAKES(ADDRESS, OTHER, OTHER_INT, BYTES, ROWS), 4},
    {"cuMemsetD2D8Async", filled, TAKES(ADDRESS, OTHER, OTHER_INT, BYTES, ROWS, STREAM), 1},
    {"cuMemsetD2D16Async", filled, TAKES(ADDRESS, OTHER, OTHER_INT, BYTES, ROWS, STREAM), 2},
    {"cuMemsetD2D32Async", filled, TAKES(ADDRESS, OTHER, OTHER_INT, BYTES, ROWS, STREAM), 4},
    {0},
};
/* clang-format on */
