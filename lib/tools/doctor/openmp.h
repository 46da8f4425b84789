/* What is special to a program that offloads with LLVM's OpenMP runtime, libomptarget. */
#ifndef UMX_DOCTOR_OPENMP_H
#define UMX_DOCTOR_OPENMP_H

#include "tools/doctor/case.h"

#define UMX_OPENMP_RUNTIME "libomptarget.so"

/** What is known of the program's OpenMP runtime. Start with all fields zero. */
struct umx_openmp {
    unsigned llvm;    /**< The major version of libomptarget, or 0 if it is not known. */
    bool is_upstream; /**< It is a release of LLVM itself, and not AMD's fork. */
    bool unlisted; /**< Some linked file has images, and no table of entries that umx can read. */
};

/** If @p name is the file name of libomptarget, takes the LLVM version from it. */
void umx_openmp_read_name(struct umx_openmp *openmp, const char *name);

/** Whether the case has holdings, and all of them are OpenMP's. */
bool umx_openmp_is_alone(const struct umx_case *matter);

/** Sets the newest code object version of each OpenMP holding, and adds notes on what the doctor
 *  could not check. */
void umx_openmp_prepare(const struct umx_openmp *openmp, struct umx_case *matter);

/** Whether the runtime will leave a GPU unused, and run on the machine's other GPUs. */
bool umx_openmp_passes_over(const struct umx_openmp *openmp, const struct umx_case *matter,
                            size_t device);

#endif
