/* The part of libdrm that the thunk and ROCr call. The real one would not know these files. */
#include "emu/device/device.h"
#include "emu/device/kfd.h"
#include "emu/device/settings.h"
#include "emu/host/libc.h"
#include "emu/timing/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { FAMILY_AI = 141 }; /* gfx9. ROCr 6 crashes on a family that it does not know. */

/** libdrm's amdgpu_gpu_info. */
struct gpu_info {
    uint32_t revisions[3];
    uint32_t family;
    uint32_t before[14];
    uint32_t counter_khz;
    uint32_t after[85];
};
_Static_assert(sizeof(struct gpu_info) == 416, "the size that ROCr passes");

/** The one device; its address is the handle. */
static struct gpu {
    int descriptor;
} gpu;

EXPORTED int drmOpenRender(int minor);
EXPORTED int drmClose(int descriptor);
EXPORTED int amdgpu_device_initialize(int descriptor, uint32_t *major, uint32_t *minor,
                                      struct gpu **handle);
EXPORTED int amdgpu_device_deinitialize(struct gpu *handle);
EXPORTED int amdgpu_device_get_fd(struct gpu *handle);
EXPORTED const char *amdgpu_get_marketing_name(struct gpu *handle);
EXPORTED int amdgpu_query_gpu_info(struct gpu *handle, struct gpu_info *info);

int drmOpenRender(int minor)
{
    return minor == KFD_RENDER_MINOR ? device_open(DEVICE_RENDER, O_CLOEXEC) : -ENOENT;
}

int drmClose(int descriptor)
{
    return close(descriptor);
}

int amdgpu_device_initialize(int descriptor, uint32_t *major, uint32_t *minor, struct gpu **handle)
{
    (void)descriptor;
    *major = 3;
    *minor = 54;
    *handle = &gpu;
    return 0;
}

int amdgpu_device_deinitialize(struct gpu *handle)
{
    return handle == &gpu ? 0 : -EINVAL;
}

/** The thunk of ROCm 6 closes its own descriptor and keeps this one. ROCr asks for it again at each
 *  hipMemMap, and does not close it. */
int amdgpu_device_get_fd(struct gpu *handle)
{
    if (!device_is(DEVICE_RENDER, handle->descriptor))
        handle->descriptor = device_open(DEVICE_RENDER, O_CLOEXEC);
    return handle->descriptor;
}

const char *amdgpu_get_marketing_name(struct gpu *handle)
{
    return handle == &gpu ? settings()->platform->product : NULL;
}

int amdgpu_query_gpu_info(struct gpu *handle, struct gpu_info *info)
{
    *info = (struct gpu_info){.family = FAMILY_AI, .counter_khz = 1000000 / CLOCK_TICK_NS};
    return handle == &gpu ? 0 : -EINVAL;
}
