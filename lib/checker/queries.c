#include "checker/queries.h"

#include "checker/state.h"

#define AT_ONCE 0.02
#define LONGEST_PRETENCE 1.0

/** The latest launch in each slot of the order. */
static struct launch {
    struct order_stamp stamp;
    double returned, busy_until;
    bool was_denied;
} launches[ORDER_STREAMS];

void queries_note_launch(const struct operation *launch, double began)
{
    double now = umx_seconds();
    launches[launch->work.stamp.slot] = (struct launch){
        launch->work.stamp, now, now + MIN(now - began, LONGEST_PRETENCE), .was_denied = false};
}

bool queries_are_denied(const struct record *query)
{
    struct order_clock awaited = order_awaited(&state.order, query);
    double now = umx_seconds();
    bool is_denied = false;
    for (struct launch *launch = launches; launch < launches + ORDER_STREAMS; launch++) {
        if (order_has_ended(&state.order, launch->stamp) ||
            !order_precedes(launch->stamp, &awaited))
            continue;
        is_denied |=
            now < launch->busy_until || (!launch->was_denied && now < launch->returned + AT_ONCE);
        launch->was_denied = true;
    }
    return is_denied;
}
