#include "core/platform/kinds.h"

#include "base/error.h"

#include <string.h>

const struct umx_kind_traits umx_kinds[UMX_KIND_COUNT] = {
    [UMX_KIND_SYSTEM] = {"system", UMX_FAMILY_SYSTEM, UMX_GRAIN_FINE, false},
    [UMX_KIND_SYSTEM_COARSE] = {"system-coarse", UMX_FAMILY_SYSTEM, UMX_GRAIN_COARSE, true},
    [UMX_KIND_REGISTERED] = {"registered", UMX_FAMILY_REGISTERED, UMX_GRAIN_FINE, false},
    [UMX_KIND_PINNED] = {"pinned", UMX_FAMILY_PINNED, UMX_GRAIN_FINE, false},
    [UMX_KIND_PINNED_COARSE] = {"pinned-coarse", UMX_FAMILY_PINNED, UMX_GRAIN_COARSE, false},
    [UMX_KIND_DEVICE] = {"device", UMX_FAMILY_DEVICE, UMX_GRAIN_COARSE, false},
    [UMX_KIND_DEVICE_COARSE] = {"device-coarse", UMX_FAMILY_DEVICE, UMX_GRAIN_COARSE, false},
    [UMX_KIND_DEVICE_FINE] = {"device-fine", UMX_FAMILY_DEVICE, UMX_GRAIN_FINE, false},
    [UMX_KIND_DEVICE_UNCACHED] = {"device-uncached", UMX_FAMILY_DEVICE, UMX_GRAIN_FINE, false},
    [UMX_KIND_MANAGED] = {"managed", UMX_FAMILY_MANAGED, UMX_GRAIN_FINE, false},
    [UMX_KIND_MANAGED_COARSE] = {"managed-coarse", UMX_FAMILY_MANAGED, UMX_GRAIN_COARSE, true},
};

const char *umx_kind_name(umx_kind kind)
{
    return (unsigned)kind < UMX_KIND_COUNT ? umx_kinds[kind].name : "unknown";
}

static umx_status parse_word(const char *word, size_t length, umx_kind *kind)
{
    for (umx_kind candidate = 0; candidate < UMX_KIND_COUNT; candidate++) {
        if (umx_word_spells(word, length, umx_kinds[candidate].name)) {
            *kind = candidate;
            return UMX_OK;
        }
    }
    return umx_fail(UMX_ERR_INVALID, "no kind is called '%.*s'; the kinds are %s",
                    length < 64 ? (int)length : 64, word, umx_kind_set_format(UMX_ALL_KINDS).text);
}

umx_status umx_kind_parse(const char *name, umx_kind *kind)
{
    if (!name || !kind)
        return umx_fail(UMX_ERR_INVALID, "umx_kind_parse was given NULL");
    return parse_word(name, strlen(name), kind);
}

umx_status umx_kind_set_parse(const char *list, umx_kind_set *set)
{
    *set = 0;
    while (*(list += strspn(list, UMX_LIST_SEPARATORS))) {
        size_t length = strcspn(list, UMX_LIST_SEPARATORS);
        umx_kind kind = UMX_KIND_SYSTEM;
        umx_status status = parse_word(list, length, &kind);
        if (status)
            return status;
        *set |= UMX_KIND_BIT(kind);
        list += length;
    }
    return UMX_OK;
}

struct umx_kind_list umx_kind_set_format(umx_kind_set set)
{
    struct umx_kind_list list = {""};
    char *end = list.text;
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++)
        if (set & UMX_KIND_BIT(kind))
            end += sprintf(end, "%s%s", end == list.text ? "" : ",", umx_kinds[kind].name);
    return list;
}

bool umx_kind_can_move(umx_kind kind)
{
    enum umx_family family = umx_kinds[kind].family;
    return family == UMX_FAMILY_SYSTEM || family == UMX_FAMILY_MANAGED;
}

umx_kind umx_kind_of(enum umx_family family, umx_grain grain)
{
    umx_kind first = UMX_KIND_COUNT;
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++) {
        if (umx_kinds[kind].family != family)
            continue;
        if (umx_kinds[kind].grain == grain)
            return kind;
        if (first == UMX_KIND_COUNT)
            first = kind;
    }
    return first;
}
