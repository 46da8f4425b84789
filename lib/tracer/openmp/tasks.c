#include "tracer/openmp/tasks.h"

#include "base/util.h"
#include "tracer/openmp/directive.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_TASKS = 1024, MOST_DEPENDENCES = 16, GROUP_DEPTH = 4 };

/** A target task that nothing has waited for. Its number is also the handle of its event. */
struct task {
    uint64_t number, parent;
    uint64_t stream;
    bool ends_stream; /**< It is the latest task in its stream. */
    bool has_run;
    /** Something waited for it before it had run. That can happen if it depends on a host task. */
    bool is_awaited;
    /** The number of its dependences. If they do not all fit, it counts as depending on
     *  everything. */
    size_t count;
    struct ompt_dependence dependences[MOST_DEPENDENCES];
};

typedef int ask_about_task(int level, int *flags, ompt_word **task, void **frame,
                           ompt_word **parallel, int *thread);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct task *tasks; /**< In the order of their creation. */
static _Atomic size_t count;
static ask_about_task *ask;

/** The parent of the task that this thread created last. OMPT reports that task's dependences
 *  next. */
static _Thread_local uint64_t latest_creator __attribute__((tls_model("initial-exec")));

/** Tasks and parallel regions are numbered as they begin. The numbers are odd, so they cannot equal
 *  a handle of HIP. */
static uint64_t next_number(void)
{
    static _Atomic uint64_t latest = OPENMP_WAITING_STREAM;
    return atomic_fetch_add(&latest, 2) + 2;
}

static uint64_t current_task(void)
{
    ompt_word *task = NULL;
    return ask && ask(0, NULL, &task, NULL, NULL, NULL) && task ? *task : 0;
}

static struct task *find(uint64_t number)
{
    for (size_t i = count; i-- > 0;)
        if (tasks[i].number == number)
            return &tasks[i];
    return NULL;
}

static struct record_stream stream_of(uint64_t handle)
{
    return (struct record_stream){
        .kind = STREAM_CREATED, .is_non_blocking = true, .handle = handle};
}

static void tell(enum record_type type, uint64_t stream, uint64_t event)
{
    hook_write(&(struct record){.type = type, .stream = stream_of(stream), .event.handle = event},
               NULL, 0);
}

static void drop(struct task *task)
{
    tell(RECORD_EVENT_DESTROYED, task->stream, task->number);
    memmove(task, task + 1, (size_t)(&tasks[--count] - task) * sizeof *task);
}

static void wait_for(struct task *task)
{
    task->is_awaited = true;
    if (!task->has_run)
        return;
    hook_write(&(struct record){.type = RECORD_WAITED, .wait = {WAIT_FOR_EVENT, task->number}},
               NULL, 0);
    drop(task);
}

/** Waits for the tasks that began after @p number, or only for its children. */
static void wait_for_later(uint64_t number, bool only_children)
{
    if (!count)
        return;
    pthread_mutex_lock(&lock);
    for (size_t i = count; i-- > 0;)
        if (only_children ? tasks[i].parent == number : tasks[i].number > number)
            wait_for(&tasks[i]);
    pthread_mutex_unlock(&lock);
}

static bool clash(struct ompt_dependence a, struct ompt_dependence b)
{
    if (a.type >= OMPT_DEPEND_ALL_MEMORY || b.type >= OMPT_DEPEND_ALL_MEMORY)
        return true;
    return a.variable == b.variable &&
           (a.type != b.type || (a.type != OMPT_DEPEND_IN && a.type != OMPT_DEPEND_INOUTSET));
}

static bool follows(const struct task *earlier, const struct ompt_dependence *list, size_t length)
{
    if (earlier->count > MOST_DEPENDENCES)
        return true;
    for (size_t i = 0; i < earlier->count; i++)
        for (size_t j = 0; j < length; j++)
            if (clash(earlier->dependences[i], list[j]))
                return true;
    return false;
}

static bool covers(const struct task *task, struct ompt_dependence other)
{
    for (size_t i = 0; i < task->count; i++) {
        struct ompt_dependence own = task->dependences[i];
        if (own.variable == other.variable && (own.type == other.type || clash(own, own)))
            return true;
    }
    return false;
}

/** Whether every task that would wait for @p earlier also waits for @p task. */
static bool stands_for(const struct task *task, const struct task *earlier)
{
    if (task->count > MOST_DEPENDENCES || earlier->count > MOST_DEPENDENCES)
        return task->count > MOST_DEPENDENCES;
    for (size_t i = 0; i < earlier->count; i++)
        if (!covers(task, earlier->dependences[i]))
            return false;
    return true;
}

/* A chain of dependent tasks shares one stream, since the order has room for only a few streams. */
static void order_after_siblings(struct task *later, const struct ompt_dependence *list,
                                 size_t length)
{
    later->count = length;
    if (length <= MOST_DEPENDENCES)
        memcpy(later->dependences, list, length * sizeof *list);
    for (struct task *earlier = later; earlier-- > tasks;)
        if (later->stream == later->number && earlier->ends_stream &&
            earlier->parent == later->parent && follows(earlier, list, length)) {
            later->stream = earlier->stream;
            earlier->ends_stream = false;
        }
    for (struct task *earlier = later; earlier-- > tasks;) {
        if (earlier->parent != later->parent || !follows(earlier, list, length))
            continue;
        tell(RECORD_STREAM_WAITS, later->stream, earlier->number);
        earlier->is_awaited |= !earlier->has_run;
        if (earlier->has_run && stands_for(later, earlier)) {
            drop(earlier);
            later--;
        }
    }
}

static void wait_for_siblings(uint64_t parent, const struct ompt_dependence *list, size_t length)
{
    for (size_t i = count; i-- > 0;)
        if (tasks[i].parent == parent && follows(&tasks[i], list, length))
            wait_for(&tasks[i]);
}

static void on_dependences(const ompt_word *number, const struct ompt_dependence *list, int length)
{
    if (!count || length <= 0 || list->type == OMPT_DEPEND_SOURCE || list->type == OMPT_DEPEND_SINK)
        return;
    pthread_mutex_lock(&lock);
    struct task *task = find(*number);
    if (task)
        order_after_siblings(task, list, (size_t)length);
    else
        wait_for_siblings(latest_creator, list, (size_t)length);
    pthread_mutex_unlock(&lock);
}

static void on_create(const ompt_word *parent, const void *frame, ompt_word *number, int flags)
{
    (void)frame;
    *number = next_number();
    latest_creator = parent ? *parent : 0;
    if (!(flags & OMPT_TASK_IS_TARGET))
        return;
    pthread_mutex_lock(&lock);
    if (count == MOST_TASKS) {
        directive_note_gap(GAP_MANY_STREAMS);
        wait_for(tasks);
    }
    if (count < MOST_TASKS)
        tasks[count++] = (struct task){
            .number = *number, .parent = latest_creator, .stream = *number, .ends_stream = true};
    pthread_mutex_unlock(&lock);
}

static void on_schedule(const ompt_word *number, int status)
{
    if (!count || !number || status != OMPT_TASK_COMPLETE)
        return;
    pthread_mutex_lock(&lock);
    struct task *task = find(*number);
    if (task) {
        tell(RECORD_EVENT_RECORDED, task->stream, task->number);
        task->has_run = true;
    }
    if (task && task->is_awaited)
        wait_for(task);
    pthread_mutex_unlock(&lock);
}

static void on_implicit_task(int endpoint, const ompt_word *parallel, ompt_word *number)
{
    (void)parallel;
    if (endpoint == OMPT_BEGIN)
        *number = next_number();
}

static void on_parallel_begin(const ompt_word *parent, const void *frame, ompt_word *number)
{
    (void)parent, (void)frame;
    *number = next_number();
}

static void on_parallel_end(const ompt_word *number)
{
    wait_for_later(*number, false);
}

/** Follows the start or the end of a taskgroup. Only GROUP_DEPTH levels are kept. A deeper group
 *  counts as containing every task that began after its enclosing task.
 *  @return at the end of a group, the number after which the group's tasks began. */
static uint64_t follow_group(int endpoint, uint64_t task)
{
    static _Thread_local struct {
        unsigned depth;
        uint64_t starts[GROUP_DEPTH];
    } groups __attribute__((tls_model("initial-exec")));
    if (endpoint == OMPT_END)
        return groups.depth && --groups.depth < GROUP_DEPTH ? groups.starts[groups.depth] : task;
    if (groups.depth++ < GROUP_DEPTH)
        groups.starts[groups.depth - 1] = next_number();
    return 0;
}

/* OMPT does not name the region at the last barrier of a parallel region. on_parallel_end() handles
 * that barrier. */
static void on_sync(int kind, int endpoint, const ompt_word *parallel, const ompt_word *task)
{
    const ompt_word *scope =
        kind == OMPT_SYNC_TASKWAIT || kind == OMPT_SYNC_TASKGROUP ? task : parallel;
    if (!scope || kind == OMPT_SYNC_REDUCTION)
        return;
    uint64_t start = kind == OMPT_SYNC_TASKGROUP ? follow_group(endpoint, *scope) : *scope;
    if (endpoint == OMPT_END)
        wait_for_later(start, kind == OMPT_SYNC_TASKWAIT);
}

void tasks_prepare(void)
{
    if (&umx_checker && (tasks = hook_map(MOST_TASKS * sizeof *tasks)))
        setenv("LIBOMP_USE_HIDDEN_HELPER_TASK", "0", 1);
}

void tasks_connect(ompt_lookup *lookup, ompt_setter *set)
{
    static const struct {
        int event;
        any_function *callback;
    } callbacks[] = {
        {OMPT_ON_TASK_CREATE, (any_function *)on_create},
        {OMPT_ON_DEPENDENCES, (any_function *)on_dependences},
        {OMPT_ON_TASK_SCHEDULE, (any_function *)on_schedule},
        {OMPT_ON_IMPLICIT_TASK, (any_function *)on_implicit_task},
        {OMPT_ON_PARALLEL_BEGIN, (any_function *)on_parallel_begin},
        {OMPT_ON_PARALLEL_END, (any_function *)on_parallel_end},
        {OMPT_ON_SYNC_REGION, (any_function *)on_sync},
    };
    if (!tasks)
        return;
    ask = (ask_about_task *)lookup("ompt_get_task_info");
    for (size_t i = 0; i < UMX_COUNT(callbacks); i++)
        set(callbacks[i].event, callbacks[i].callback);
}

bool tasks_run_at_once(void)
{
    return tasks;
}

struct record_stream tasks_stream(void)
{
    if (!count)
        return stream_of(OPENMP_WAITING_STREAM);
    pthread_mutex_lock(&lock);
    const struct task *task = find(current_task());
    uint64_t handle = task ? task->stream : OPENMP_WAITING_STREAM;
    pthread_mutex_unlock(&lock);
    return stream_of(handle);
}
