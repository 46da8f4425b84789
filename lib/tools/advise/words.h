/* Figures and lists as the adviser's screens show them. */
#ifndef UMX_ADVISE_WORDS_H
#define UMX_ADVISE_WORDS_H

#include "base/json.h"
#include "tools/render/terminal.h"

/** An object's `seconds`, as umx_text_seconds() gives it. */
struct umx_text umx_words_time_of(const json_t *object);

/** A size that the user has typed is shown in the units that it probably had: "64 MB" or "64 MiB".
 *  One from a trace is always in KiB or MiB, as `umx trace` shows it. */
struct umx_text umx_words_size(double bytes, bool is_typed);

/** "1 step" or "2 steps". */
struct umx_text umx_words_counted(double count, const char *one, const char *many);

/** A few short strings, joined. */
struct umx_text umx_words_joined(const json_t *strings, const char *separator);

/** Any number of them as a paragraph; nothing if there are none. */
void umx_paragraph_joined(FILE *stream, const char *lead, const json_t *strings,
                          const char *separator);

#endif
