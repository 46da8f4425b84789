/* Access to the dynamic loader's real look-ups. The tracer's own dlsym() and dlvsym() hide them. */
#ifndef UMX_TRACER_LOADER_H
#define UMX_TRACER_LOADER_H

#include <stdbool.h>

typedef void any_function(void);

/** Gives the definition of @p name in the libraries after this one, or NULL. The result is cached
 *  in @p known. This calls no library function, so no wrapper of dlsym() sees it. */
any_function *loader_next(any_function *_Atomic *known, const char *name);

/** These give the real dlsym() and dlvsym(). They call no library function, so they are safe while
 *  a sanitizer is still looking up the functions that it wraps. */
any_function *loader_dlsym(void);
any_function *loader_dlvsym(void);

/** Whether @p text starts with @p prefix. It calls no library function either. */
bool loader_starts_with(const char *text, const char *prefix);

/** dlsym(), or dlvsym() if @p version is not NULL. RTLD_NEXT means the libraries after the
 *  tracer. */
void *loader_find(void *handle, const char *name, const char *version);

/** The path of a loaded library whose file name starts with @p prefix, or NULL. */
const char *loader_library(const char *prefix);

/** The path of the library that holds @p address; "" for the program or for none. */
const char *loader_library_at(const void *address);

/** Whether @p address lies in the code or the data of the program or of a library. */
bool loader_holds(const void *address);

/** Whether the code at @p address comes before the tracer in the order of look-ups. */
bool loader_precedes_tracer(const void *address);

#endif
