/* Target ids: processor[:sramecc+|-][:xnack+|-]. */
#ifndef UMX_GPUS_TARGET_H
#define UMX_GPUS_TARGET_H

#include <umx_binary.h>

#define UMX_SPIRV_TARGET "amdgcnspirv"

/** A feature is '+', '-', or 0 where the id leaves it out. The processor holds only letters,
 *  digits and dashes, so it is safe to print. */
struct umx_target {
    char processor[32];
    char sramecc, xnack;
};

struct umx_target_id {
    char text[56];
};

/** Reads the target id at the start of @p text. @return Its length, or 0 if there is none. */
size_t umx_target_scan(const char *text, struct umx_target *target);

/** Reads a whole target id, ISA name or bundle entry id. */
bool umx_target_parse(const char *text, struct umx_target *target);

/** The target that a code object's header names. An unknown processor is "gfx-mach-" and its
 *  number. */
struct umx_target umx_target_of_flags(uint32_t flags, unsigned version);

/** Whether the processor is one that umx_target_of_flags() could not name. */
bool umx_target_is_nameless(const struct umx_target *target);

/** Formats a target as its id, with the features in clang's order. */
struct umx_target_id umx_target_id(const struct umx_target *target);

bool umx_target_equal(const struct umx_target *a, const struct umx_target *b);

/** Does what umx_target_match() does, for targets that are already parsed. */
umx_match umx_target_compare(const struct umx_target *code, const struct umx_target *device);

#endif
