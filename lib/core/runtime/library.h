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
    const char *const *sonames; /**< Newest first. The list ends with NULL. */
    const char *home_variable;  /**< Names the toolkit's folder, as ROCM_PATH does. */
    const char *default_home;
    const char *folder; /**< The library's folder inside the toolkit, such as "lib". */
    /** The list ends with an entry whose name is NULL. The first symbol is used to test whether the
     *  library is loaded. */
    const struct umx_symbol *symbols;
};

/** Whether the library is already loaded in this process. */
bool umx_library_is_loaded(const struct umx_library *library);

/** Looks up the library's symbols and fills their slots. It loads the library, unless the process
 *  already has it. */
umx_status umx_library_bind(const struct umx_library *library);

/** Fills the slots of further symbols from the library. @p prefix is put before each name. */
umx_status umx_library_bind_more(const struct umx_library *library, const char *prefix,
                                 const struct umx_symbol *symbols);

#endif
