/* What each kind is, whichever runtime makes it. */
#ifndef UMX_PLATFORM_KINDS_H
#define UMX_PLATFORM_KINDS_H

#include "base/spelling.h"

#include <umx.h>

/** Kinds of one family come from the same call and differ only in grain. */
enum umx_family {
    UMX_FAMILY_SYSTEM,
    UMX_FAMILY_REGISTERED,
    UMX_FAMILY_PINNED,
    UMX_FAMILY_DEVICE,
    UMX_FAMILY_MANAGED,
    UMX_FAMILIES,
};

struct umx_kind_traits {
    const char *name;
    enum umx_family family;
    umx_grain grain; /**< The grain that the kind asks HIP for. */
    bool advised;    /**< It gets that grain by advice, after allocation. */
};

extern const struct umx_kind_traits umx_kinds[UMX_KIND_COUNT];

/** A set of kinds, one bit each. */
typedef unsigned umx_kind_set;
#define UMX_KIND_BIT(kind) (1u << (kind))
#define UMX_ALL_KINDS (UMX_KIND_BIT(UMX_KIND_COUNT) - 1)

/** Reads a list of names. An empty list gives the empty set. */
umx_status umx_kind_set_parse(const char *list, umx_kind_set *set);

/** Lists the names in @p set, with commas between them. The text is returned by value, so use it
 *  within one expression. */
struct umx_kind_list {
    char text[UMX_KIND_COUNT * 24];
} umx_kind_set_format(umx_kind_set set);

/** Whether the driver can move this kind's pages, and takes advice on them. */
bool umx_kind_can_move(umx_kind kind);

/** The first kind of a family with that grain, or else the family's first. */
umx_kind umx_kind_of(enum umx_family family, umx_grain grain);

#endif
