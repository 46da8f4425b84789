/* The rules that draw one conclusion each from a survey. To add one, write its function in rules.c
 * and list it in the table there. */
#ifndef UMX_RESULTS_RULES_H
#define UMX_RESULTS_RULES_H

#include "tools/results/severity.h"
#include "tools/results/survey.h"

struct umx_rule {
    /** Gives "" if the survey lacks the rows, or they do not show what the rule is about. */
    struct umx_text (*conclude)(const struct umx_survey *survey);
    enum umx_severity severity;
};

/** In the order in which they are told, up to one with no function. */
extern const struct umx_rule umx_rules[];

/** What a rule says in place of its conclusion, when noise could reverse that.
 *  @param question  Such as "whether a copy is faster". */
struct umx_text umx_not_concluded(const char *question);

/** The rules in rules_times.c. */
struct umx_text umx_on_unstable(const struct umx_survey *survey);
struct umx_text umx_on_break_even(const struct umx_survey *survey);
struct umx_text umx_on_levels(const struct umx_survey *survey);

/** The rules for an APU (rules_apu.c). */
struct umx_text umx_on_one_memory(const struct umx_survey *survey);
struct umx_text umx_on_mapping(const struct umx_survey *survey);
struct umx_text umx_on_allocator_rates(const struct umx_survey *survey);
struct umx_text umx_on_coarse_flags(const struct umx_survey *survey);
struct umx_text umx_on_needless_copy(const struct umx_survey *survey);

/** The rules for the peer probe (rules_pairs.c). */
struct umx_text umx_on_peer_rates(const struct umx_survey *survey);
struct umx_text umx_on_peer_access(const struct umx_survey *survey);
struct umx_text umx_on_peer_migration(const struct umx_survey *survey);
struct umx_text umx_on_lost_peer_atomics(const struct umx_survey *survey);
struct umx_text umx_on_shared_atomics(const struct umx_survey *survey);
struct umx_text umx_on_skipped_peers(const struct umx_survey *survey);

#endif
