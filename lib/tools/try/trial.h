/* `umx try`: a program is run as it is, and then with the blocks of some call sites replaced as
 * each strategy would have them. docs/reference/try.md describes it for users. */
#ifndef UMX_TRY_TRIAL_H
#define UMX_TRY_TRIAL_H

#include "core/choose/strategies.h"
#include "tools/launch/emulation.h"
#include "tools/options/limits.h"
#include "tools/try/result.h"
#include "tools/try/sites.h"

struct trial_settings {
    char *const *command;
    json_t *patterns;    /**< As for sites_choose(). With none, all that kernels use. */
    bool combines;       /**< Each pattern has a strategy of its own, and they make one run. */
    unsigned strategies; /**< A bit for each of trial_strategy_names(), or ~0u for those that suit
                            the GPU. */
    bool emulate, quiet;
    struct emulation emulation;
    int samples;    /**< Of each time on a GPU. */
    double seconds; /**< The limit for each run, or 0 to draw one from the first. */
    struct result_rules result;
};

/** The program as it is, or one strategy, over all its runs. */
struct contender {
    const struct umx_strategy *strategy; /**< NULL for the program as it is. */
    struct umx_text reason;              /**< Why it is not valid, or "". */
    bool uses_system;                    /**< It gives kernels memory from malloc. */
    bool drops_copies;
    bool ran;
    bool heap_migrates; /**< The GPU faulted in pages from malloc. */
    bool differs;       /**< The reason is its result. */
    double blocks, unpriced, cpu_bytes;
    double dropped; /**< The copies that took no time. */
    double seconds[MAX_SAMPLES];
    int samples;
};

struct trial {
    const struct trial_settings *settings;
    json_t *trace; /**< Of the program as it is. */
    struct sites sites;
    bool modelled;
    bool one_memory;             /**< The GPU is an APU. */
    struct umx_text not_offered; /**< The strategies that were left out as buying nothing. */
    bool is_own_mistake; /**< Its fault is one that a strategy can only hide, so none was run. */
    double processes;    /**< Those of the program that used the GPU. */
    bool has_result;     /**< The program gave a result to compare. */
    /** The first valid run is the one that the others have to agree with. */
    const struct contender *reference;
    struct contender contenders[1 + UMX_STRATEGIES]; /**< The program as it is comes first. */
    size_t count;
};

/** The names of the strategies that need only one pointer, up to a NULL. */
const char *const *trial_strategy_names(void);

/** Makes all the runs, and says on standard error how many there will be.
 *  @retval UMX_ERR_INVALID  The program cannot be run, or no allocation is of the chosen sites.
 *  @retval UMX_ERR_RUNTIME  The trace of the program shows nothing to try, or a signal came. */
umx_status trial_run(struct trial *trial, const struct trial_settings *settings);
void trial_free(struct trial *trial);

static inline const char *contender_name(const struct contender *contender)
{
    return contender->strategy ? contender->strategy->name : "as-is";
}

#endif
