/* The one rule for what may not reach a terminal. It uses no heap and no other part of umx, so the
 * emulator compiles it too. */
#ifndef UMX_BASE_CONTROLS_H
#define UMX_BASE_CONTROLS_H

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
 *  ASCII characters in @p also. It stops at the last whole character that fits in @p size bytes. */
void umx_controls_spell(char *to, size_t size, const char *text, const char *also);

#endif
