#include "checker/doubts.h"

#include "checker/state.h"

/* A loop is taken for a wait if it ends in the iteration that gets the new value. A counted loop
 * could end there by chance, so MOST_TURNS is not a round number. */
enum { MOST_DOUBTS = 256, MOST_TURNS = 37, TIMED_TURNS = 7 };

/* A loop that sleeps in each iteration may give up after a few. So it gets the new value after this
 * many seconds. Only the first iterations are timed, so that the answer for a quick loop does not
 * depend on the machine's speed. */
#define LONGEST_OLD_VALUE 0.002

struct doubt {
    struct doubtful_read read;
    struct race race;
    bool is_reported;
    bool has_new_value;
    bool is_excused;
    unsigned turns;
    double began;
};

static struct doubt doubts[MOST_DOUBTS];
static unsigned count;

static void drop(struct doubt *doubt, bool retracts)
{
    doubt->race.misuse.is_retracted = true;
    if (retracts && doubt->is_reported)
        state_report(doubt->race.misuse, doubt->race.sides[0], doubt->race.sides[1]);
    operations_drop(doubt->read.kernel);
    *doubt = doubts[--count];
}

static bool is_same_loop(const struct doubtful_read *a, const struct doubtful_read *b)
{
    return a->thread == b->thread && a->instruction == b->instruction && a->kernel == b->kernel;
}

static bool is_same_read(const struct doubtful_read *a, const struct doubtful_read *b)
{
    return is_same_loop(a, b) && a->address == b->address;
}

void doubts_retract(struct extent at)
{
    for (struct doubt *doubt = doubts + count; doubt-- > doubts;)
        if (extents_meet(extent_of(doubt->read.address, 1), at))
            drop(doubt, true);
}

/* Cancels the reports for the same address, since the compiler may have peeled the loop's first
 * iteration. Also those for the same instruction, since the loop may read many flags. */
static void accept_wait(struct doubtful_read read)
{
    order_finish(&state.order, &read.kernel->work);
    for (struct doubt *doubt = doubts + count; doubt-- > doubts;)
        if (doubt->read.kernel == read.kernel &&
            (doubt->read.address == read.address || doubt->read.instruction == read.instruction))
            drop(doubt, true);
}

static enum doubt_answer take_turn(struct doubt *doubt, const struct doubtful_read *read)
{
    if (doubt->has_new_value) {
        drop(doubt, false);
        return DOUBT_RACES;
    }
    if (doubt->read.registers == read->registers) {
        accept_wait(*read);
        return DOUBT_WAITS;
    }
    doubt->read.registers = read->registers;
    bool is_slow =
        ++doubt->turns <= TIMED_TURNS && umx_seconds() - doubt->began > LONGEST_OLD_VALUE;
    doubt->has_new_value = is_slow || doubt->turns >= MOST_TURNS;
    return doubt->has_new_value ? DOUBT_SHOW_NEW : DOUBT_SHOW_OLD;
}

enum doubt_answer doubts_judge(const struct doubtful_read *read,
                               struct race (*describe)(void *context), void *context)
{
    struct doubt fresh = {.read = *read, .is_reported = true, .turns = 1, .began = umx_seconds()};
    for (struct doubt *doubt = doubts; doubt < doubts + count; doubt++) {
        if (is_same_read(&doubt->read, read))
            return take_turn(doubt, read);
        fresh.is_reported &= !is_same_loop(&doubt->read, read);
    }
    if (fresh.is_reported) {
        fresh.race = describe(context);
        state_report(fresh.race.misuse, fresh.race.sides[0], fresh.race.sides[1]);
    }
    if (count == MOST_DOUBTS)
        return DOUBT_RACES;
    operations_keep(read->kernel);
    doubts[count++] = fresh;
    return DOUBT_SHOW_OLD;
}

/* A loop that the compiler has unrolled reads with several instructions in turn. */
static bool has_read_before(const struct doubtful_read *read)
{
    for (const struct doubt *doubt = doubts; doubt < doubts + count; doubt++)
        if (doubt->read.thread == read->thread && doubt->read.instruction == read->instruction)
            return true;
    return false;
}

bool doubts_move_on(int32_t thread, const struct doubtful_read *read)
{
    if (read && has_read_before(read))
        return false;
    for (struct doubt *doubt = doubts; doubt < doubts + count; doubt++) {
        if (doubt->has_new_value && doubt->read.thread == thread) {
            accept_wait(doubt->read);
            return true;
        }
    }
    return false;
}

void doubts_excuse_others(int32_t thread)
{
    for (struct doubt *doubt = doubts; doubt < doubts + count; doubt++)
        doubt->is_excused |= doubt->read.thread != thread;
}

void doubts_conclude(bool by_query)
{
    for (struct doubt *doubt = doubts + count; doubt-- > doubts;)
        if (order_has_ended(&state.order, doubt->read.kernel->work.stamp))
            drop(doubt,
                 doubt->has_new_value || doubt->is_excused || (by_query && doubt->turns > 1));
}
