/* The GPUs that a program is judged against. */
#ifndef UMX_DOCTOR_DEVICES_H
#define UMX_DOCTOR_DEVICES_H

#include "base/text.h"
#include "core/platform/topology.h"
#include "gpus/gpu_name.h"

enum { UMX_MAX_DEVICES = 64 };

/** Bit i stands for device i. */
typedef uint64_t umx_device_set;
#define UMX_DEVICE_BIT(number) ((umx_device_set)1 << (number))

/** A kind of GPU: all the GPUs that have the same target id. */
struct umx_device_kind {
    struct umx_target target;
    /** The target without HSA_OVERRIDE_GFX_VERSION. Its processor is "" if that is not known. */
    struct umx_target real;
    bool overridden;
};

/** The kinds of GPU, and the single GPUs if they are known. Start with all fields zero. */
struct umx_devices {
    struct umx_device_kind kinds[UMX_MAX_DEVICES];
    size_t count;
    struct {
        int kind;
        int number;       /**< The GPU's number in HIP_VISIBLE_DEVICES. */
    } gpus[UMX_MAX_GPUS]; /**< Empty if the numbers are not known. */
    size_t gpu_count;
    const char *source;       /**< "machine", "option" or "log". */
    char xnack_refusal[256];  /**< Why XNACK cannot be turned on, or "". */
    char xnack_surprise[320]; /**< Why XNACK is off although HSA_XNACK asks for it, or "". */
    char override[64];        /**< The variable that overrides a GPU here, or "". */
    bool bad_override;        /**< The runtime will reject that variable's value. */
    bool all_hidden;
    bool is_guess; /**< The GPU comes from a product name in a text. There may be other GPUs. */
};

/** Returns the index of the kind with that target id, and adds the kind if it is new. Returns -1 if
 *  there are already UMX_MAX_DEVICES kinds. */
int umx_devices_add(struct umx_devices *devices, const struct umx_target *target);

/** Lists the target ids of the kinds in @p devices. With @p processors, it lists only their
 *  processors, each once. */
struct umx_text umx_devices_list(const struct umx_devices *all, umx_device_set devices,
                                 const char *separator, bool processors);

/** Reads a GPU's name. If the name leaves out a feature that the processor has, the feature gets
 *  its usual value. For XNACK, that depends on HSA_XNACK. */
umx_status umx_device_parse(const char *text, struct umx_gpu_name *name);

/** Returns the length of the first GPU name in a list. Commas, semicolons and spaces separate the
 *  names, but a name such as "RX 7900 XT" can contain spaces too. */
size_t umx_device_name_length(const char *list);

/** Reads a value of HSA_OVERRIDE_GFX_VERSION, such as "10.3.0", at the start of @p text, and sets
 *  @p target to that processor.
 *  @return The length of the value, or 0 if there is none. */
size_t umx_override_scan(const char *text, struct umx_target *target);

/** Adds the GPUs that a program would see if it were started with this process's environment.
 *  @param root      Where to find sys/, as in core/platform/sysfs.h.
 *  @param release   The ROCm release, as in release.h.
 *  @param uses_hip  If false, only ROCR_VISIBLE_DEVICES hides GPUs, and the GPUs are numbered as in
 *  that variable. */
void umx_devices_of_machine(struct umx_devices *devices, const char *root, unsigned release,
                            bool uses_hip);

#endif
