/* Decides which characters are unsafe to print on a terminal, and marks text that was cut because
 * it did not fit. This uses no heap and no other part of umx, so the emulator and the tracer
 * compile it too. */
#ifndef UMX_BASE_CONTROLS_H
#define UMX_BASE_CONTROLS_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct umx_character {
    size_t length; /**< In bytes. It is 1 for a byte that is not UTF-8. */
    uint32_t code;
    bool valid; /**< It is UTF-8. */
    /** It is valid, and is not a C0 or C1 control, DEL, a line or paragraph separator, or a control
     *  that reorders text. */
    bool safe;
};

/** The character that @p text starts with. It reads no further than a NUL. */
struct umx_character umx_character_at(const char *text);

/** Copies @p text to @p to, spelling each byte of an unsafe character as \xNN, and likewise the
 *  ASCII characters in @p also. It stops at the last whole character that fits in @p size bytes.
 *  @return Whether all of it fitted. */
bool umx_controls_spell(char *to, size_t size, const char *text, const char *also);

/** Returns @p length, reduced if necessary so that it does not end in the middle of a UTF-8
 *  character. */
size_t umx_whole_characters(const char *text, size_t length);

#define UMX_CUT_MARK "[...]"

/** Puts UMX_CUT_MARK at the end of a text that did not fit in @p size bytes. No character is cut in
 *  two. The text then fills its whole buffer, so a later addition only writes the mark again. */
void umx_mark_cut(char *text, size_t size);

/** Like vsnprintf(), but appends to the @p used bytes that @p text already holds. If the result
 *  does not fit, it ends in UMX_CUT_MARK. */
void umx_format(char *text, size_t size, size_t used, const char *format, va_list arguments)
    __attribute__((format(printf, 4, 0)));

#endif
