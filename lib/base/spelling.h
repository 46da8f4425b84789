/* How users spell words, switches and sizes, in options and in variables alike. Letter case and
 * blanks at either end do not count. This uses no heap and no other part of umx, so the emulator
 * compiles it too. */
#ifndef UMX_BASE_SPELLING_H
#define UMX_BASE_SPELLING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UMX_BLANKS " \t\r\n"

/** What may stand between the words of a list that a user types. */
#define UMX_LIST_SEPARATORS "," UMX_BLANKS

/** Whether the first @p length bytes of @p word are @p name, in either case and with _ for -. */
bool umx_word_spells(const char *word, size_t length, const char *name);

/** Whether the whole of @p text is @p name, by the same rules. */
bool umx_text_spells(const char *text, const char *name);

/** Reads on, 1, true, yes or enabled, or one of their opposites. */
bool umx_switch_parse(const char *text, bool *on);

/** Reads a switch, or an XNACK mode as a target id has it: xnack+ or xnack-. */
bool umx_mode_parse(const char *text, bool *on);

#define UMX_SIZE_FORMS "a size such as 64MiB, 1.5GB or 1e9"

/** Reads a size from 1 byte to 1024 TiB. kB, MB, GB and TB are powers of 1000; K, Ki, KiB and so on
 *  are powers of 1024. A number of bytes has to be whole. */
bool umx_size_parse(const char *text, uint64_t *bytes);

#endif
