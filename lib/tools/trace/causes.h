/* Every kind of finding, the causes that lead to it, and the text for each cause.
 *
 * To add a finding:
 * - Make the model record its cause (model/hazards.h).
 * - Give it a row in causes.c.
 * - Write its text in causes.c, misuse_words.c, node_words.c or map_words.c.
 * - Write its fix for OpenMP in openmp_words.c. */
#ifndef UMX_TRACE_CAUSES_H
#define UMX_TRACE_CAUSES_H

#include "tools/results/severity.h"
#include "tools/trace/code.h"
#include "tools/trace/model/hazards.h"

enum certainty { POSSIBLE, CONFIRMED };

struct words;

struct cause_rule {
    enum cause cause;
    enum certainty certainty;
    void (*write)(struct words *words);
    unsigned needs;  /**< The CODE_ bits of the instructions that the kernel must contain. */
    bool is_warning; /**< This cause is only a warning, although its kind of finding is an error. */
    bool is_about_maps; /**< It is only a warning if the program requires unified memory. */
};

/** Which hazards are merged into one finding. Each comment lists what they must have in common. */
enum grouping {
    BY_CALL,         /**< The cause, the allocation site and the call site. */
    BY_KERNEL,       /**< The cause, the allocation site and the kernel. */
    BY_KERNEL_ALONE, /**< The kernel. */
    BY_MEMORY,       /**< The allocation site and the call site. */
    BY_USER, /**< As BY_CALL if a call is at fault. Otherwise the allocation site and the kernel. */
    BY_SIDES, /**< The allocation site, and the places of the two sides. */
    BY_LINE,  /**< The allocation site, and the line of the kernel or the call. */
};

struct finding_kind {
    const char *id;
    enum umx_severity severity;
    enum grouping grouping;
    const struct cause_rule *causes; /**< The array ends with a rule whose @c write is NULL. */
    bool advises_flag;               /**< Its fix is -munsafe-fp-atomics, for the whole build. */
};

/** The kinds in the order in which they are reported. The array ends with a NULL id. */
extern const struct finding_kind finding_kinds[];

enum umx_severity cause_severity(const struct finding_kind *kind, const struct cause_rule *rule,
                                 const struct process *process);

/** Sets a finding's `summary`, `evidence` and `fix`. Call sites_resolve() first. */
void cause_describe(json_t *finding, const struct cause_rule *rule, const struct hazard *hazard,
                    const struct process *process, const struct code *code);

#endif
