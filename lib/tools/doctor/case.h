/* A case is one question to the doctor. It has the evidence, from files or from a log, and the
 * findings that the doctor draws from the evidence. */
#ifndef UMX_DOCTOR_CASE_H
#define UMX_DOCTOR_CASE_H

#include "base/list.h"
#include "binary/span.h"
#include "tools/doctor/devices.h"
#include "tools/doctor/judge.h"
#include "tools/doctor/release.h"

#include <jansson.h>

/** Says that a holding (see judge.h) does not load on some GPUs, or may not load there. */
struct umx_finding {
    struct umx_ruling ruling;
    size_t holding;
    umx_device_set devices;
};

/** How the user seems to have got the program, one bit each. This decides which fixes are
 *  offered. */
enum {
    UMX_FROM_WHEEL = 1 << 0,
    UMX_FROM_TORCH = 1 << 1,
    UMX_FROM_CONTAINER = 1 << 2,
    UMX_FROM_GGML = 1 << 3, /**< llama.cpp, or a program that is built on it. */
    UMX_FROM_OLLAMA = 1 << 4,
};

struct umx_case {
    struct umx_devices devices;
    struct umx_release release;
    struct umx_holding *holdings;
    struct umx_finding *findings;
    size_t holding_count, finding_count;
    struct umx_strings names; /**< Owns the strings that the holdings point to. */
    size_t files_read;
    unsigned packages;   /**< UMX_FROM_ bits. */
    const char *subject; /**< The first file or folder named, or NULL for a log. */

    /* The answer to give, unless a finding has a verdict that is at least as bad. */
    enum umx_verdict verdict;
    enum umx_cause cause;
    struct umx_text summary;

    json_t *notes; /**< Sentences. */
    /** Advice that comes from the evidence, not from a finding (see advice.h). */
    json_t *requests;
};

struct umx_case *umx_case_new(void);
void umx_case_free(struct umx_case *matter);

/** Adds a copy of @p holding to the case, and sets @p number to its index. If the case has an equal
 *  holding already, only that holding's count of bundles is raised. */
umx_status umx_case_hold(struct umx_case *matter, const struct umx_holding *holding,
                         size_t *number);

/** Adds an offer to a holding, unless it has an equal offer. The holding must own its offers. */
umx_status umx_holding_offer(struct umx_holding *holding, const struct umx_offer *offer);

/** Records a ruling as a finding, unless its verdict is UMX_RUNS. If code is missing for a
 *  processor that HSA_OVERRIDE_GFX_VERSION named, the cause becomes UMX_CAUSE_OVERRIDE. */
umx_status umx_case_find(struct umx_case *matter, size_t holding, umx_device_set devices,
                         struct umx_ruling ruling);

/** Whether the program could run on @p device. Holdings whose contents are unknown are ignored. */
bool umx_case_fits(const struct umx_case *matter, const struct umx_target *device);

/** Whether the answer will name a cause. */
bool umx_case_has_cause(const struct umx_case *matter);

/** Sets the case's own verdict, cause and summary, unless it already has a verdict that is at least
 *  as bad. */
void umx_case_conclude(struct umx_case *matter, enum umx_verdict verdict, enum umx_cause cause,
                       const char *summary);

/** Adds a note, unless the case already has it. The caller must escape any file names in it. */
void umx_case_note(struct umx_case *matter, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** Returns the escaped name of the holding's file or folder, for use in a sentence. A holding
 *  without a name is "the program" or "the library". */
struct umx_text umx_holding_name(const struct umx_holding *holding);

#endif
