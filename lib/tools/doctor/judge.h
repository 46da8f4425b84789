/* Decides whether a release of ROCm can load one bundle on one GPU. Three terms are used here. An
 * "offer" is one code object, described by its target. A "holding" is a set of offers from which
 * the runtime needs one to fit; it is usually a bundle. A "ruling" is the verdict on a holding for
 * one GPU. */
#ifndef UMX_DOCTOR_JUDGE_H
#define UMX_DOCTOR_JUDGE_H

#include "gpus/target.h"

enum umx_verdict { UMX_RUNS, UMX_UNSETTLED, UMX_FAILS };

/** If a case has several causes, the answer gives the one that comes first here. */
enum umx_cause {
    UMX_CAUSE_NONE,
    UMX_CAUSE_BUNDLE_FORMAT,
    UMX_CAUSE_CODE_VERSION,
    UMX_CAUSE_LIBRARY_DATA,
    UMX_CAUSE_OVERRIDE,
    UMX_CAUSE_NO_DEVICE_CODE,
    UMX_CAUSE_NEEDS_XNACK,
    UMX_CAUSE_XNACK,
    UMX_CAUSE_SRAMECC,
    UMX_CAUSE_PROCESSOR,
    UMX_CAUSE_SYMBOL,
    UMX_CAUSE_UNKNOWN,
};

struct umx_offer {
    struct umx_target target, built_for;
    umx_code_format format;
    unsigned version; /**< 0 if it is unknown. */
};

enum umx_holding_kind {
    UMX_HOLDS_BUNDLE,
    UMX_HOLDS_UNKNOWN, /**< A log names the file, but does not list its targets. */
    UMX_HOLDS_CUDA,    /**< The file has CUDA code, and no code for AMD GPUs. */
    UMX_HOLDS_DATA,    /**< A library's kernels, in files that it picks by processor. */
    /** The separate code object files of a folder. A program may not use them. */
    UMX_HOLDS_MODULES,
};

/** The library that a holding of the kind UMX_HOLDS_DATA belongs to. */
enum umx_library { UMX_ROCBLAS, UMX_HIPBLASLT, UMX_KPACK };

struct umx_library_words {
    const char *name;
    const char *folder; /**< The library's folder under ROCm's lib/. */
    /** The variable that names the folder of its TensileLibrary files, or NULL. */
    const char *variable;
};

/** One for each umx_library. */
extern const struct umx_library_words umx_libraries[];

/** All the bundles of one file that have the same offers. Each of the names may be NULL. */
struct umx_holding {
    enum umx_holding_kind kind;
    enum umx_library library;
    const char *file, *member, *needed_by;
    umx_container container;
    unsigned packing; /**< The version of the compressed format, or 0. */
    /** The newest code object version that its OpenMP runtime loads, or 0 for no limit. */
    unsigned newest_version;
    bool needs_xnack; /**< It has OpenMP's `requires unified_shared_memory`. */
    struct umx_offer *offers;
    size_t count;
    size_t bundles, bundles_in_file;
};

struct umx_ruling {
    enum umx_verdict verdict;
    enum umx_cause cause;
    unsigned needs;   /**< The first release that is known to load it on this device, or 0. */
    unsigned version; /**< The version of the code object that is too new. */
    bool is_likely; /**< The cause is inferred from an error code and the GPU. No line states it. */
};

/** Decides whether a ROCm release can load @p holding on @p device. The holding's kind must not be
 *  UMX_HOLDS_UNKNOWN. @p release is a number as in release.h. */
struct umx_ruling umx_judge(const struct umx_holding *holding, const struct umx_target *device,
                            unsigned release);

/** The newest code object version that a release is known to load. */
unsigned umx_newest_code_version(unsigned release);

/** Returns the first release that is known to load a code object version, or 0 if there is none. It
 *  is meant for versions 5 and later. */
unsigned umx_first_release_for(unsigned version);

const char *umx_verdict_name(enum umx_verdict verdict);
const char *umx_cause_name(enum umx_cause cause);

#endif
