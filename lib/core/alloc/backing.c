#include "core/alloc/backing.h"

#include "base/error.h"
#include "base/util.h"
#include "core/platform/binding.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* What hipMalloc, cudaMalloc and their relatives promise. */
enum { RUNTIME_ALIGNMENT = 256 };

static bool uses_malloc(const struct umx_request *request)
{
    return request->kind == UMX_KIND_SYSTEM && !request->for_pool;
}

static bool is_from_host(umx_kind kind)
{
    enum umx_family family = umx_kinds[kind].family;
    return family == UMX_FAMILY_SYSTEM || family == UMX_FAMILY_REGISTERED;
}

/* The driver keeps attributes for whole pages, even after a block is freed. So these blocks never
 * share a page. */
static bool has_own_pages(const struct umx_request *request)
{
    return is_from_host(request->kind) && !uses_malloc(request);
}

static size_t page_bytes(void)
{
    return (size_t)getpagesize();
}

static umx_status get_from_host(const struct umx_request *request, void **start)
{
    if (uses_malloc(request)) {
        *start = malloc(request->bytes);
    } else {
        *start =
            mmap(NULL, request->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        *start = *start == MAP_FAILED ? NULL : *start;
    }
    return *start ? UMX_OK : umx_fail(UMX_ERR_NO_MEMORY, "out of host memory");
}

/* Pinned pages cannot move afterwards, so the node has to be chosen as they are made. */
static umx_status get_pinned_on_node(struct umx_request request, int node, void **start)
{
    struct umx_policy saved;
    umx_status status = umx_bind_thread(node, &saved);
    if (status)
        return status;
    request.numa_bound = true;
    status = umx_runtime()->backend->alloc(&request, start);
    umx_unbind_thread(&saved);
    int found = status ? UMX_ANY_NODE : umx_residency_of((uintptr_t)*start, 1, false).numa_node;
    if (found == UMX_ANY_NODE || found == node)
        return status;
    umx_runtime()->backend->release(UMX_FAMILY_PINNED, *start);
    return umx_fail(UMX_ERR_UNSUPPORTED, "the runtime ignores the node and took node %d", found);
}

static umx_status get_memory(const struct umx_request *request, int node, void **start)
{
    enum umx_family family = umx_kinds[request->kind].family;
    bool pins = family == UMX_FAMILY_PINNED || family == UMX_FAMILY_REGISTERED;
    /* Trying would fill the node's memory before it failed. */
    if (pins && request->bytes / page_bytes() > (size_t)sysconf(_SC_PHYS_PAGES))
        return umx_fail(UMX_ERR_NO_MEMORY, "out of host memory: that is more than the node has");
    if (is_from_host(request->kind))
        return get_from_host(request, start);

    umx_status status = family == UMX_FAMILY_PINNED && node != UMX_ANY_NODE
                            ? get_pinned_on_node(*request, node, start)
                            : umx_runtime()->backend->alloc(request, start);
    if (status == UMX_ERR_NO_MEMORY)
        umx_set_error(umx_last_runtime_error(), "out of memory: %s", umx_last_error());
    else if (!status && !*start)
        status = umx_fail(UMX_ERR_NO_MEMORY, "out of memory: the runtime returned NULL");
    return status;
}

static umx_status bind_whole_pages(const struct umx_backing *backing, int node)
{
    uintptr_t first = umx_round_up((uintptr_t)backing->start, page_bytes());
    uintptr_t end = umx_round_down((uintptr_t)backing->start + backing->bytes, page_bytes());
    return umx_bind_range((void *)first, end - first, node);
}

static umx_status put_memory(umx_kind kind, const struct umx_backing *backing)
{
    if (backing->from_malloc) {
        if (backing->bound)
            bind_whole_pages(backing, UMX_ANY_NODE);
        free(backing->start);
    } else if (is_from_host(kind)) {
        munmap(backing->start, backing->bytes);
    } else {
        return umx_runtime()->backend->release(umx_kinds[kind].family, backing->start);
    }
    return UMX_OK;
}

static umx_status prepare(const struct umx_request *request, const umx_options *options,
                          struct umx_backing *backing)
{
    umx_status status = backing->bound ? bind_whole_pages(backing, options->numa_node) : UMX_OK;
    if (!status && umx_kinds[request->kind].advised)
        status = umx_runtime()->backend->advise(backing->start, backing->bytes,
                                                UMX_ADVISE_COARSE_GRAIN, options->device);
    if (!status && umx_kinds[request->kind].family == UMX_FAMILY_REGISTERED)
        status = umx_runtime()->backend->pin(request, backing->start, &backing->device_start);
    return status;
}

static size_t own_alignment(const struct umx_request *request)
{
    if (uses_malloc(request))
        return _Alignof(max_align_t);
    return has_own_pages(request) ? page_bytes() : RUNTIME_ALIGNMENT;
}

static umx_status get_here(struct umx_request request, const umx_options *options,
                           struct umx_backing *backing, void **block)
{
    bool bound =
        options->numa_node != UMX_ANY_NODE && umx_kinds[request.kind].family != UMX_FAMILY_PINNED;
    size_t unit = bound || has_own_pages(&request) ? page_bytes() : 1;
    size_t alignment = options->alignment > unit ? options->alignment : unit;
    request.bytes = umx_round_up(request.bytes, unit);
    if (alignment > own_alignment(&request))
        request.bytes += alignment;

    *backing = (struct umx_backing){
        .bytes = request.bytes, .bound = bound, .from_malloc = uses_malloc(&request)};
    umx_status status = get_memory(&request, options->numa_node, &backing->start);
    if (status)
        return status;
    backing->device_start = backing->start;
    status = prepare(&request, options, backing);
    if (status)
        put_memory(request.kind, backing);
    else
        *block = (void *)umx_round_up((uintptr_t)backing->start, alignment);
    return status;
}

umx_status umx_backing_get(const struct umx_request *request, const umx_options *options,
                           struct umx_backing *backing, void **block)
{
    if (request->kind == UMX_KIND_SYSTEM)
        return get_here(*request, options, backing, block);

    const struct umx_backend *backend = umx_runtime()->backend;
    int current;
    umx_status status = backend->get_device(&current);
    bool elsewhere = !status && current != options->device;
    if (elsewhere)
        status = backend->set_device(options->device);
    if (status)
        return status;
    status = get_here(*request, options, backing, block);
    if (elsewhere)
        backend->set_device(current);
    return status;
}

umx_status umx_backing_put(umx_kind kind, const struct umx_backing *backing)
{
    umx_status status = UMX_OK;
    if (umx_kinds[kind].family == UMX_FAMILY_REGISTERED)
        status = umx_runtime()->backend->release(UMX_FAMILY_REGISTERED, backing->start);
    return status ? status : put_memory(kind, backing);
}
