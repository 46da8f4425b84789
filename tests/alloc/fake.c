#include "alloc/fake.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

struct fake fake = {.target = "gfx90a:sramecc+:xnack+", .svm = true, .failure = UMX_ERR_RUNTIME};
_Thread_local struct umx_request fake_request;
_Thread_local int fake_current_device, fake_request_device;

/* The grain of whatever this thread last made or advised. */
static _Thread_local umx_grain latest_grain = UMX_GRAIN_FINE;

static umx_status attempt(const char *call)
{
    fake.calls++;
    if (fake.fail_in <= 0 || --fake.fail_in > 0)
        return UMX_OK;
    umx_set_error(FAKE_ERROR, "%s was made to fail", call);
    return fake.failure;
}

static bool is_loaded(void)
{
    return true;
}

static umx_status start(umx_machine *machine)
{
    machine->devices = 2;
    return UMX_OK;
}

static umx_status supports(umx_kind kind)
{
    (void)kind;
    return attempt("supports");
}

static umx_grain grain(const void *address, size_t bytes)
{
    (void)address;
    (void)bytes;
    fake.calls++;
    return latest_grain;
}

static umx_status describe(int number, umx_device *device)
{
    snprintf(device->target, sizeof device->target, "%s", fake.target);
    snprintf(device->pci, sizeof device->pci, "ffff:0%d:00.0", number);
    device->peak_gb_per_s = 1300e6 * 8192 / 8 / 1e9; /* An MI300X's clock and width. */
    device->svm = fake.svm;
    device->pageable_access = strstr(fake.target, "xnack+");
    return UMX_OK;
}

static umx_status get_device(int *number)
{
    *number = fake_current_device;
    return attempt("get_device");
}

static umx_status set_device(int number)
{
    fake.calls++;
    fake_current_device = number;
    return UMX_OK;
}

static umx_status note(const struct umx_request *request, const char *call)
{
    umx_status status = attempt(call);
    const struct umx_kind_traits *kind = &umx_kinds[request->kind];
    fake_request = *request;
    fake_request_device = fake_current_device;
    fake.outstanding += !status;
    latest_grain = kind->advised ? UMX_GRAIN_FINE : kind->grain;
    if (fake.no_fine_pool && kind->family == UMX_FAMILY_DEVICE)
        latest_grain = UMX_GRAIN_COARSE;
    return status;
}

static umx_status alloc(const struct umx_request *request, void **pointer)
{
    umx_status status = note(request, "alloc");
    if (!status && posix_memalign(pointer, 256, request->bytes) != 0)
        abort();
    return status;
}

static umx_status pin(const struct umx_request *request, void *pages, void **device_pointer)
{
    *device_pointer = (void *)((uintptr_t)pages ^ (uintptr_t)1 << 50);
    return note(request, "pin");
}

static umx_status release(enum umx_family family, void *pointer)
{
    umx_status status = attempt("release");
    fake.outstanding -= !status;
    if (!status && family != UMX_FAMILY_REGISTERED)
        free(pointer);
    return status;
}

static umx_status advise(const void *address, size_t bytes, umx_advice advice, int device)
{
    (void)address;
    (void)bytes;
    (void)device;
    if (advice == UMX_ADVISE_COARSE_GRAIN || advice == UMX_ADVISE_FINE_GRAIN)
        latest_grain = advice == UMX_ADVISE_COARSE_GRAIN ? UMX_GRAIN_COARSE : UMX_GRAIN_FINE;
    return attempt("advise");
}

static umx_status prefetch(const void *address, size_t bytes, int device)
{
    (void)address;
    (void)bytes;
    (void)device;
    return attempt("prefetch");
}

void fake_install(void)
{
    static struct umx_backend backend = {
        .name = "fake",
        .has_grain = true,
        .has_xnack = true,
        .is_loaded = is_loaded,
        .start = start,
        .supports = supports,
        .grain = grain,
        .describe = describe,
        .get_device = get_device,
        .set_device = set_device,
        .alloc = alloc,
        .pin = pin,
        .release = release,
        .advise = advise,
        .prefetch = prefetch,
    };
    backend.requested_grain = umx_backend_host.requested_grain;
    backend.identify = umx_backend_host.identify;
    umx_runtime_prefer(&backend);
}
