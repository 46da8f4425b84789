/* What a log states, before anything is concluded from it. */
#ifndef UMX_DOCTOR_EVIDENCE_H
#define UMX_DOCTOR_EVIDENCE_H

#include "tools/doctor/case.h"

/** Things that a log shows, one bit each. A "miss" is a message in which the runtime says that it
 *  found no code for a GPU. */
enum {
    UMX_SAW_ERROR = 1 << 0,     /**< An error that a missing or refused code object gives. */
    UMX_SAW_MISS = 1 << 1,      /**< A miss. It is a failure unless a later launch succeeds. */
    UMX_SAW_CRASH = 1 << 2,     /**< A crash or a failure whose message names no cause. */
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
    UMX_SAW_ROCM_7 = 1 << 16, /**< A miss, worded as ROCm 7 words it. */
    UMX_SAW_SEGFAULT = 1 << 17,
    UMX_SAW_NO_CODE = 1 << 18,   /**< An error that nearly always means no code for the GPU. */
    UMX_SAW_NO_SYMBOL = 1 << 19, /**< A kernel or variable that the loaded code lacks. */
    UMX_SAW_RDC = 1 << 20,       /**< The flag -fgpu-rdc. */
    UMX_SAW_OPENMP = 1 << 21,    /**< A message of an OpenMP runtime. */
    UMX_SAW_UNIFIED = 1 << 22,   /**< A program that has `requires unified_shared_memory`. */
    /** The runtime says that the program needs XNACK, which is off. */
    UMX_SAW_XNACK_WARNING = 1 << 23,
    UMX_SAW_XNACK_ON = 1 << 24,
    UMX_SAW_REQUIRES_CLASH = 1 << 25,
    UMX_SAW_NO_JIT = 1 << 26,
    UMX_SAW_NO_ATOMICS = 1 << 27, /**< A PCIe link without atomics. */
    UMX_SAW_BAD_IMAGE = 1 << 28,  /**< "Invalid image", which can mean a missing kpack archive. */
    UMX_SAW_HIDING = 1 << 29,     /**< A *_VISIBLE_DEVICES variable with a value. */
    UMX_SAW_DETAIL = 1 << 30,     /**< A line of AMD_LOG_LEVEL=3 or more. */
};

enum umx_report_form {
    UMX_FORM_TABLE,   /**< ROCm 5's table of devices and entries. */
    UMX_FORM_MISS,    /**< A device, and perhaps a file, with no entries. */
    UMX_FORM_IMAGES,  /**< Devices and code that a loader or OpenMP compared. */
    UMX_FORM_DATA,    /**< A library's data files. */
    UMX_FORM_SKIPPED, /**< The GPUs that a framework supports, when it leaves out another. */
    UMX_FORM_LISTING, /**< A bundle as a tool lists it. */
    UMX_FORM_COMMAND, /**< The targets of a compiler's command line or of a build. */
    UMX_FORM_WISH,    /**< The targets in a variable, which may have been set after the build. */
};

/** What the log says about one bundle. */
struct umx_report {
    enum umx_report_form form;
    struct umx_holding holding; /**< It owns its offers and its file's name. */
    umx_device_set missed;
    long rank, pid;
    size_t line;       /**< The number of a command's last line. */
    int open;          /**< How many processes are still printing this table. */
    bool closed;       /**< Its end was seen. */
    bool has_last_row; /**< That end was a row of the table, and not the abort after it. */
    bool has_host;
    bool has_match;  /**< Some device did find code. */
    bool is_damaged; /**< An entry was cut short. */
};

/** Where a list of GPUs comes from. The most reliable source comes first. */
enum umx_witness {
    UMX_BY_PROGRAM, /**< The program that failed. */
    UMX_BY_MACHINE, /**< A tool such as rocminfo. */
    UMX_BY_MENTION, /**< Any other text that names a product. */
    UMX_WITNESSES,
};

struct umx_gpu_list {
    struct {
        struct umx_target target; /**< With no processor if umx cannot tell which it is. */
        int number;
    } gpus[UMX_MAX_GPUS];
    size_t count;
    /** The first pattern that added a GPU. Each line that matches it is another GPU. */
    const struct umx_pattern *keeper;
    bool has_heading, lacks_numbers;
    bool is_final; /**< The log has gone on to a later run, so no more GPUs are added. */
};

/** The values of HSA_OVERRIDE_GFX_VERSION in a log: one for all GPUs, or one for each GPU. */
struct umx_overrides {
    struct umx_devices substitutes;
    char variables[UMX_MAX_DEVICES][64]; /**< The variable that set each substitute. */
};

struct umx_evidence {
    unsigned seen;
    struct umx_devices named; /**< The GPUs that the runtime or a library named. */
    struct umx_gpu_list lists[UMX_WITNESSES];
    int failing_gpu;            /**< The number of the GPU that an error names, or -1. */
    struct umx_devices skipped; /**< The GPUs that a framework left out. */
    char symbol[256];           /**< The first symbol that was not found, or "". */
    unsigned packages;          /**< UMX_FROM_ bits. */
    size_t lines;               /**< How many have been read. */
    /** The line on which the output of a command such as amdgpu-arch is expected. */
    size_t answer_line;
    struct umx_report *reports;
    size_t count;
    struct umx_overrides overrides;
    unsigned code_version;
    unsigned release;           /**< The ROCm release that a version command printed. */
    unsigned release_mentioned; /**< A release that only appears in a path or in a sentence. */
    int version_due; /**< For how many more lines the output of a version command is expected. */
};

/** Reads a log into @p evidence, which must start with all fields zero. Call umx_evidence_free()
 *  afterwards, even after a failure. */
umx_status umx_evidence_read(struct umx_evidence *evidence, FILE *log);
void umx_evidence_free(struct umx_evidence *evidence);

#endif
