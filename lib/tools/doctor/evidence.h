/* What a log states, before anything is concluded from it. */
#ifndef UMX_DOCTOR_EVIDENCE_H
#define UMX_DOCTOR_EVIDENCE_H

#include "tools/doctor/case.h"

/** Things that a log shows, one bit each. */
enum {
    UMX_SAW_ERROR = 1 << 0,     /**< An error that a missing or refused code object gives. */
    UMX_SAW_MISS = 1 << 1,      /**< A miss, which is a failure unless a launch then succeeds. */
    UMX_SAW_CRASH = 1 << 2,     /**< A death or a failure that says nothing of its cause. */
    UMX_SAW_FAULT = 1 << 3,     /**< A kernel's bad memory access. */
    UMX_SAW_LAUNCH = 1 << 4,    /**< A launch that succeeded. */
    UMX_SAW_REFUSAL = 1 << 5,   /**< A code object that was chosen and then not loaded. */
    UMX_SAW_UNPACKING = 1 << 6, /**< A bundle that could not be decompressed. */
    UMX_SAW_OLD_COMGR = 1 << 7,
    UMX_SAW_MISSING_LIST = 1 << 8, /**< The heading of ROCm 6's list of devices. */
    UMX_SAW_FORCED_SPIRV = 1 << 9,
    UMX_SAW_XNACK_REQUEST = 1 << 10,
    UMX_SAW_NO_KPACK = 1 << 11,    /**< A runtime that was built without kpack. */
    UMX_SAW_TOO_NEW = 1 << 12,     /**< The HSA loader blames the code object version. */
    UMX_SAW_OTHER_CAUSE = 1 << 13, /**< A failure whose cause is not a code object. */
    UMX_SAW_UNDEFINED = 1 << 14,   /**< A symbol that a code object needs and lacks. */
    UMX_SAW_BAD_OVERRIDE = 1 << 15,
    UMX_SAW_ROCM_7 = 1 << 16, /**< A miss in the words of ROCm 7. */
    UMX_SAW_SEGFAULT = 1 << 17,
};

enum umx_report_form {
    UMX_FORM_TABLE,   /**< ROCm 5's table of devices and entries. */
    UMX_FORM_MISS,    /**< A device, and perhaps a file, with no entries. */
    UMX_FORM_IMAGES,  /**< Devices and code that a loader, OpenMP or rocBLAS compared. */
    UMX_FORM_LISTING, /**< A bundle as a tool lists it. */
    UMX_FORM_COMMAND, /**< The targets of a compiler's command line. */
};

/** What the log says about one bundle. */
struct umx_report {
    enum umx_report_form form;
    struct umx_holding holding; /**< It owns its offers and its file's name. */
    umx_device_set missed;
    long rank, pid;
    int open;    /**< How many processes are still printing this table. */
    bool closed; /**< Its end was seen. */
    bool has_host;
};

/** One for all GPUs, or one for each node. */
struct umx_overrides {
    struct umx_devices substitutes;
    char variables[UMX_MAX_DEVICES][64]; /**< The one that names each substitute. */
};

struct umx_evidence {
    unsigned seen;
    struct umx_devices named;    /**< By the runtime or a library. */
    struct umx_devices rocminfo; /**< By a pasted rocminfo. */
    struct umx_report *reports;
    size_t count;
    struct umx_overrides overrides;
    unsigned code_version;
    unsigned release;           /**< As a version command printed it. */
    unsigned release_mentioned; /**< In a path or in prose. */
    int version_due;            /**< Lines within which the output of a version command may come. */
};

/** Fills a zeroed @p evidence. Call umx_evidence_free() whether or not it succeeds. */
umx_status umx_evidence_read(struct umx_evidence *evidence, FILE *log);
void umx_evidence_free(struct umx_evidence *evidence);

#endif
