/* Collects the misuses of one kernel or copy before they are reported. Misuses with the same block
 * and the same other side become one report. */
#ifndef UMX_CHECKER_TALLY_H
#define UMX_CHECKER_TALLY_H

#include "checker/uses.h"

enum { TALLY_ITEMS = 16 };

/** Zero it to start. */
struct tally {
    unsigned count;
    struct tally_item {
        struct record_misuse misuse;
        struct record_party sides[2];
        uint64_t block, other;
    } items[TALLY_ITEMS];
};

/** Adds the bytes that were @p found in @p use. The report names the lowest address among them.
 *  @param operation The operation of @p use, or NULL.
 *  @param other The use that it races with, or NULL. */
void tally_add(struct tally *tally, enum misuse_kind kind, const struct use *use,
               const struct operation *operation, const struct use *other, struct bits_found found);

/** Like tally_add(), but the second side is given directly. */
void tally_add_beside(struct tally *tally, enum misuse_kind kind, const struct use *use,
                      const struct operation *operation, struct record_party other,
                      struct bits_found found);

void tally_report(const struct tally *tally);

#endif
