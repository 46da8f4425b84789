#include "gpus/target.h"

#include "gpus/processors.h"

#include <ctype.h>
#include <string.h>

#define NAMELESS "gfx-mach-"

static size_t processor_length(const char *text)
{
    if (strncmp(text, UMX_SPIRV_TARGET, strlen(UMX_SPIRV_TARGET)) == 0)
        return strlen(UMX_SPIRV_TARGET);
    if (strncmp(text, NAMELESS, strlen(NAMELESS)) == 0)
        return strlen(NAMELESS) + strspn(text + strlen(NAMELESS), "0123456789abcdef");
    if (strncmp(text, "gfx", 3) != 0 || !isdigit((unsigned char)text[3]))
        return 0;
    size_t family = 3 + strspn(text + 3, "0123456789-");
    if (text[family - 1] == '-' && strncmp(text + family, "generic", 7) == 0)
        return family + 7;
    return 3 + strspn(text + 3, "0123456789abcdefghijklmnopqrstuvwxyz");
}

static size_t scan_feature(const char *text, const char *name, char *sign)
{
    size_t length = strlen(name);
    if (*sign || strncmp(text, name, length) != 0 || (text[length] != '+' && text[length] != '-'))
        return 0;
    *sign = text[length];
    return length + 1;
}

size_t umx_target_scan(const char *text, struct umx_target *target)
{
    size_t length = processor_length(text);
    *target = (struct umx_target){0};
    if (length == 0 || length >= sizeof target->processor)
        return 0;
    memcpy(target->processor, text, length);
    for (size_t step = 1; step; length += step) {
        step = scan_feature(text + length, ":sramecc", &target->sramecc);
        if (!step)
            step = scan_feature(text + length, ":xnack", &target->xnack);
    }
    return length;
}

bool umx_target_parse(const char *text, struct umx_target *target)
{
    const char *system = strstr(text, "-amdhsa-");
    if (system) {
        text = system + strlen("-amdhsa-");
        text += strncmp(text, "unknown-", 8) == 0 ? 8 : *text == '-';
    }
    size_t length = umx_target_scan(text, target);
    return length > 0 && !text[length];
}

struct umx_target umx_target_of_flags(uint32_t flags, unsigned version)
{
    static const char signs[] = {0, 0, '-', '+'};
    const struct umx_processor *known = umx_processor_of_mach(flags & 0xff);
    struct umx_target target = {.xnack = signs[flags >> 8 & 3], .sramecc = signs[flags >> 10 & 3]};
    if (known)
        snprintf(target.processor, sizeof target.processor, "%s", known->name);
    else
        snprintf(target.processor, sizeof target.processor, NAMELESS "%02x", flags & 0xff);
    if (version < 4) { /* Each feature has one bit, so it cannot be "any". */
        unsigned traits = known ? known->traits : 0;
        target.xnack = signs[traits & UMX_HAS_XNACK ? 2 + (flags >> 8 & 1) : 0];
        target.sramecc = signs[traits & UMX_HAS_SRAMECC ? 2 + (flags >> 9 & 1) : 0];
    }
    return target;
}

bool umx_target_is_nameless(const struct umx_target *target)
{
    return strncmp(target->processor, NAMELESS, strlen(NAMELESS)) == 0;
}

struct umx_target_id umx_target_id(const struct umx_target *target)
{
    struct umx_target_id id;
    snprintf(id.text, sizeof id.text, "%s%s%.1s%s%.1s", target->processor,
             target->sramecc ? ":sramecc" : "", (char[]){target->sramecc, 0},
             target->xnack ? ":xnack" : "", (char[]){target->xnack, 0});
    return id;
}

bool umx_target_equal(const struct umx_target *a, const struct umx_target *b)
{
    return strcmp(a->processor, b->processor) == 0 && a->sramecc == b->sramecc &&
           a->xnack == b->xnack;
}
