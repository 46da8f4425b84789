#include "checker/progress.h"

#include "checker/guards.h"
#include "checker/races.h"
#include "checker/state.h"
#include "checker/waste.h"

enum { MOST_OTHER_SUSPECTS = 256 };

static bool has_suspects;

static bool waits_behind_another(const struct operation *operation)
{
    for (unsigned slot = 0; slot < ORDER_STREAMS; slot++) {
        const struct operation *first = operations_first_waiting(slot);
        if (first && first != operation &&
            first->work.stamp.number < operation->work.stamp.number &&
            order_precedes(first->work.stamp, &operation->work.after))
            return true;
    }
    return false;
}

/** @param ran A clock, or NULL. The kernels in it count as run, even if their run was not seen. */
static bool has_had_its_turn(const struct operation *operation, const struct order_clock *ran)
{
    if (operation->party.kind != PARTY_KERNEL)
        return operation->has_returned && !waits_behind_another(operation);
    return order_has_ended(&state.order, operation->work.stamp) ||
           (ran && order_precedes(operation->work.stamp, ran));
}

static void pass_turns(const struct order_clock *ran)
{
    for (bool passed = true; passed;) {
        passed = false;
        for (unsigned slot = 0; slot < ORDER_STREAMS; slot++) {
            struct operation *first = operations_first_waiting(slot);
            if (!first || !has_had_its_turn(first, ran))
                continue;
            if (first->is_graph) /* A graph's copies are not seen. */
                waste_forget((struct extent){0, UINT64_MAX});
            else if (first->party.kind != PARTY_KERNEL)
                waste_follow_copy(first);
            operations_stop_waiting(first);
            passed = true;
        }
    }
}

static void catch_up(const struct order_clock *ran)
{
    pass_turns(ran);
    if (has_suspects && !operations_kernel_waits()) {
        has_suspects = false;
        guards_hold();
        guards_clear(GUARD_SUSPECT);
        guards_release();
    }
    if (state.order.overflowed && state.checks & CHECK_RACES)
        state_report_gap(GAP_MANY_STREAMS);
    races_retire();
}

void progress_catch_up(void)
{
    catch_up(NULL);
}

void progress_up_to(const struct operation *operation)
{
    struct order_clock ran = operation->work.after;
    ran.ended[operation->work.stamp.slot] = operation->work.stamp.number - 1;
    catch_up(&ran);
}

void progress_to_the_end(void)
{
    struct order_clock all;
    for (unsigned slot = 0; slot < ORDER_STREAMS; slot++)
        all.ended[slot] = UINT64_MAX;
    catch_up(&all);
}

static void suspect(const struct block *block)
{
    guards_add(GUARD_SUSPECT, blocks_guardable(block), block_is_device(block));
}

static bool may_be_reached(const struct block *block, bool by_graph)
{
    return block->kind == UMX_KIND_MANAGED || (block->is_used && !block_is_device(block)) ||
           (by_graph && block->kind != UMX_KIND_SYSTEM);
}

static void suspect_others(bool by_graph)
{
    struct extent left = {0, UINT64_MAX};
    const struct block *block;
    for (unsigned count = 0; count < MOST_OTHER_SUSPECTS && (block = blocks_first(left));
         left.start = block->room.end) {
        if (!may_be_reached(block, by_graph))
            continue;
        suspect(block);
        count++;
    }
}

void progress_suspect(const struct operation *launch, const uint64_t *addresses, size_t count)
{
    if (!(state.checks & CHECK_RACES))
        return;
    if (!has_suspects || launch->is_graph)
        suspect_others(launch->is_graph);
    has_suspects = true;
    for (size_t i = 0; i < count; i++)
        suspect(blocks_holding(blocks_for_cpu(addresses[i])));
}
