/* A library of a vendor's toolkit, bound at run time. */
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
    const char *folder; /**< Below the toolkit's folder. */
    const struct umx_symbol
        *symbols; /**< Up to one with no name. The first shows that it is there. */
};

/** Whether the process holds the library. */
bool umx_library_is_loaded(const struct umx_library *library);

/** Fills the symbols' slots from the copy in the process, or else from one that it loads. */
umx_status umx_library_bind(const struct umx_library *library);

/** The same for other symbols of the library, whose names all follow @p prefix. */
umx_status umx_library_bind_more(const struct umx_library *library, const char *prefix,
                                 const struct umx_symbol *symbols);

#endif
