#include "tracer/translate.h"

#include "base/util.h"

struct record_outcome translate_status(int status)
{
    static const struct record_outcome known[] = {
        {OUTCOME_DONE, 0},
        {OUTCOME_UNSUPPORTED, HIP_STATUS_NOT_SUPPORTED},
        {OUTCOME_BAD_ARGUMENT, HIP_STATUS_INVALID_VALUE},
        {OUTCOME_BAD_ARGUMENT, HIP_STATUS_INVALID_POINTER},
        {OUTCOME_BAD_ARGUMENT, HIP_STATUS_NOT_REGISTERED},
        {OUTCOME_NO_CODE, HIP_STATUS_INVALID_FUNCTION},
        {OUTCOME_NO_CODE, HIP_STATUS_INVALID_IMAGE},
        {OUTCOME_NO_CODE, HIP_STATUS_NO_BINARY},
        {OUTCOME_NO_CODE, HIP_STATUS_INVALID_FILE},
        {OUTCOME_KERNEL_FAILED, HIP_STATUS_ILLEGAL_ADDRESS},
        {OUTCOME_KERNEL_FAILED, HIP_STATUS_ASSERTION},
        {OUTCOME_KERNEL_FAILED, HIP_STATUS_LAUNCH_FAILURE},
    };
    for (size_t i = 0; i < UMX_COUNT(known); i++)
        if (known[i].code == status)
            return known[i];
    return (struct record_outcome){OUTCOME_OTHER_ERROR, status};
}

enum advice translate_advice(int advice)
{
    static const enum advice known[] = {
        [HIP_ADVICE_READ_MOSTLY] = ADVICE_READ_MOSTLY,
        [HIP_ADVICE_NOT_READ_MOSTLY] = ADVICE_NOT_READ_MOSTLY,
        [HIP_ADVICE_PREFER] = ADVICE_PREFER,
        [HIP_ADVICE_NO_PREFERENCE] = ADVICE_NO_PREFERENCE,
        [HIP_ADVICE_ACCESSED_BY] = ADVICE_ACCESSED_BY,
        [HIP_ADVICE_NOT_ACCESSED_BY] = ADVICE_NOT_ACCESSED_BY,
        [HIP_ADVICE_COARSE_GRAIN] = ADVICE_COARSE_GRAIN,
        [HIP_ADVICE_FINE_GRAIN] = ADVICE_FINE_GRAIN,
    };
    return (size_t)advice < UMX_COUNT(known) ? known[advice] : ADVICE_UNKNOWN;
}

struct record_place translate_device(int device)
{
    return device < 0 ? (struct record_place){.is_host = true}
                      : (struct record_place){.gpu = (uint16_t)device};
}

struct record_place translate_location(struct hip_location location)
{
    return location.type == HIP_LOCATION_DEVICE ? translate_device(location.id)
                                                : (struct record_place){.is_host = true};
}
