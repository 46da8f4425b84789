#include "base/spelling.h"

#include "base/util.h"

#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

bool umx_word_spells(const char *word, size_t length, const char *name)
{
    if (strlen(name) != length)
        return false;
    for (size_t i = 0; i < length; i++)
        if ((word[i] == '_' ? '-' : tolower((unsigned char)word[i])) != name[i])
            return false;
    return true;
}

bool umx_text_spells(const char *text, const char *name)
{
    text += strspn(text, UMX_BLANKS);
    size_t length = strlen(text);
    while (length && strchr(UMX_BLANKS, text[length - 1]))
        length--;
    return umx_word_spells(text, length, name);
}

static bool spells_either(const char *text, const char *yes, const char *no, bool *on)
{
    if (!umx_text_spells(text, yes) && !umx_text_spells(text, no))
        return false;
    *on = umx_text_spells(text, yes);
    return true;
}

bool umx_switch_parse(const char *text, bool *on)
{
    static const char *const pairs[][2] = {
        {"on", "off"}, {"1", "0"}, {"true", "false"}, {"yes", "no"}, {"enabled", "disabled"},
    };
    for (size_t i = 0; i < UMX_COUNT(pairs); i++)
        if (spells_either(text, pairs[i][0], pairs[i][1], on))
            return true;
    return false;
}

bool umx_mode_parse(const char *text, bool *on)
{
    return umx_switch_parse(text, on) || spells_either(text, "xnack+", "xnack-", on) ||
           spells_either(text, "+", "-", on);
}

/* The bytes in a unit, or 0. */
static double unit_of(const char *text)
{
    static const struct {
        const char *names[3];
        double bytes;
    } units[] = {
        {{"", "b", "bytes"}, 1},
        {{"kb"}, 1e3},
        {{"mb"}, 1e6},
        {{"gb"}, 1e9},
        {{"tb"}, 1e12},
        {{"k", "ki", "kib"}, 0x1p10},
        {{"m", "mi", "mib"}, 0x1p20},
        {{"g", "gi", "gib"}, 0x1p30},
        {{"t", "ti", "tib"}, 0x1p40},
    };
    for (size_t i = 0; i < UMX_COUNT(units); i++)
        for (size_t j = 0; j < UMX_COUNT(units[i].names) && units[i].names[j]; j++)
            if (umx_text_spells(text, units[i].names[j]))
                return units[i].bytes;
    return 0;
}

bool umx_size_parse(const char *text, uint64_t *bytes)
{
    /* The program around the emulator may have chosen a locale with a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *rest;
    double number = strtod_l(text, &rest, plain);
    freelocale(plain);

    double unit = unit_of(rest), size = number * unit;
    if (!(size >= 1 && size <= 0x1p50) || (unit == 1 && size != (double)(uint64_t)size))
        return false;
    *bytes = (uint64_t)(size + 0.01); /* In binary, 4.1GB comes out just short of its value. */
    return true;
}
