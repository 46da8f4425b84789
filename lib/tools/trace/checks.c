#include "tools/trace/checks.h"

#include "base/error.h"
#include "core/platform/kinds.h"

#define EXPECTED "expected a list of races, bounds, uninitialised and traffic; or all, or none"

const struct check_name check_names[] = {
    {"races", CHECK_RACES, "Races"},
    {"bounds", CHECK_BOUNDS, "Overruns that do not fault"},
    {"uninitialised", CHECK_UNSET, "Reads of unset memory"},
    {"traffic", CHECK_TRAFFIC, "False sharing and redundant copies"},
    {0},
};

/** @return false if the word names nothing. */
static bool add_named(const char *word, size_t length, unsigned *checks)
{
    static const struct check_name others[] = {{.name = "all", .check = CHECK_ALL},
                                               {.name = "none"},
                                               {.name = "uninitialized", .check = CHECK_UNSET},
                                               {0}};
    const struct check_name *const tables[] = {check_names, others};
    for (size_t table = 0; table < 2; table++) {
        for (const struct check_name *check = tables[table]; check->name; check++) {
            if (umx_word_spells(word, length, check->name)) {
                *checks |= check->check;
                return true;
            }
        }
    }
    return false;
}

umx_status checks_parse(const char *list, unsigned *checks)
{
    *checks = 0;
    if (!list[strspn(list, UMX_LIST_SEPARATORS)])
        return umx_fail(UMX_ERR_INVALID, EXPECTED);
    while (*(list += strspn(list, UMX_LIST_SEPARATORS))) {
        size_t length = strcspn(list, UMX_LIST_SEPARATORS);
        if (!add_named(list, length, checks))
            return umx_fail(UMX_ERR_INVALID, EXPECTED);
        list += length;
    }
    return UMX_OK;
}

json_t *checks_list(unsigned checks)
{
    json_t *list = json_array();
    for (const struct check_name *check = check_names; check->name; check++)
        if (checks & check->check)
            json_array_append_new(list, json_string(check->name));
    return list;
}
