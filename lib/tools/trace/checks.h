/* The names of the checks that `umx trace --check` chooses from. */
#ifndef UMX_TRACE_CHECKS_H
#define UMX_TRACE_CHECKS_H

#include "journal/checker.h"

#include <jansson.h>

struct check_name {
    const char *name;
    enum check check;
    const char *finds; /**< What the check finds, worded as the start of a sentence. */
};

/** The array ends with a NULL name. */
extern const struct check_name check_names[];

/** Parses a list of those names, or `all` or `none`, into `enum check` bits. */
umx_status checks_parse(const char *list, unsigned *checks);

/** A new array of the names of @p checks. */
json_t *checks_list(unsigned checks);

#endif
