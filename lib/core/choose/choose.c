/* The adviser's public face. */
#include "base/error.h"
#include "base/sized.h"
#include "core/choose/rank.h"

struct question {
    umx_workload work;
    struct umx_node node;
    struct umx_ranking ranking;
};

static umx_status ask(const umx_workload *workload, struct question *question)
{
    question->work = (umx_workload)UMX_WORKLOAD_INIT;
    umx_status status = umx_take_struct(&question->work, workload, UMX_SIZED_WORKLOAD);
    if (!status)
        status = umx_workload_settle(&question->work);
    if (!status)
        status = umx_node_of(&question->work, &question->node);
    if (!status)
        umx_rank_strategies(&question->node, &question->work, &question->ranking);
    return status;
}

static umx_choice choice_of(const struct umx_candidate *candidate)
{
    const struct umx_route *route = &candidate->route;
    return (umx_choice){
        .size = sizeof(umx_choice),
        .strategy = route->strategy->name,
        .valid = !candidate->rejection.cause,
        .reason = candidate->rejection.cause ? candidate->rejection.reason : "",
        .seconds = candidate->timed ? candidate->cost.seconds : 0,
        .kind = route->strategy->kind,
        .host_kind = route->strategy->host_kind,
        .to_device = route->to_device,
        .to_host = route->to_host,
    };
}

umx_status umx_choose(const umx_workload *workload, umx_choice *best)
{
    struct question question;
    umx_status status = umx_check_struct(best, UMX_SIZED_CHOICE);
    if (!status)
        status = ask(workload, &question);
    if (status)
        return status;
    if (question.ranking.valid == 0)
        return umx_fail(UMX_ERR_CONFLICT, "%s",
                        umx_conflict_of(&question.node, &question.work).summary);
    umx_choice choice = choice_of(&question.ranking.candidates[0]);
    umx_copy_struct(best, &choice);
    return UMX_OK;
}

umx_status umx_choose_list(const umx_workload *workload,
                           bool (*visit)(const umx_choice *choice, void *context), void *context)
{
    struct question question;
    if (!visit)
        return umx_fail(UMX_ERR_INVALID, "umx_choose_list was given no function to call");
    umx_status status = ask(workload, &question);
    for (size_t i = 0; i < UMX_STRATEGIES && !status; i++) {
        umx_choice choice = choice_of(&question.ranking.candidates[i]);
        if (!visit(&choice, context))
            break;
    }
    return status;
}
