/* A list of advice, as a JSON array. Each piece of advice is an object with the key `what`, and
 * with `command` if there is a command to paste. */
#ifndef UMX_DOCTOR_ADVICE_H
#define UMX_DOCTOR_ADVICE_H

#include <jansson.h>

/** Appends a piece of advice, unless the list already has it. @p format and the arguments after it
 *  give the text of `what`. @p command may be NULL. */
void umx_advice_add(json_t *advice, const char *command, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
