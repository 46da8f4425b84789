/* A vendor's runtime library, bound at run time. HIP and CUDA share these conventions. */
#ifndef UMX_RUNTIME_LIBRARY_H
#define UMX_RUNTIME_LIBRARY_H

#include <umx.h>

struct umx_symbol {
    const char *name;
    void *slot; /**< The function pointer to fill. */
    bool optional;
};

struct umx_library {
    const char *const *sonames; /**< Newest first, up to a NULL. */
    const char *home_variable;  /**< Names the toolkit's folder, as ROCM_PATH does. */
    const char *default_home;
    const char *folder;               /**< Below the toolkit's folder. */
    const struct umx_symbol *symbols; /**< Up to one with no name. */
    const char *(*error_name)(int code);
    int (*take_last_error)(void);
};

/** Whether the process holds the library. */
bool umx_library_is_loaded(const struct umx_library *library);

/** Fills the symbols' slots from the copy in the process, or else from one that it loads. */
umx_status umx_library_bind(const struct umx_library *library);

/** Turns what @p call returned into a status and a message. It also takes the error from the
 *  runtime, or the program's next GetLastError would blame a kernel launch for it. */
umx_status umx_library_check(const struct umx_library *library, int code, const char *call);

/** The number that HIP and CUDA give an advice, or 0 if there is no such advice. */
int umx_library_advice(umx_advice advice);

/** Peak memory bandwidth from the attributes that both report: two transfers a clock. */
double umx_library_peak(int memory_khz, int bus_bits);

#endif
