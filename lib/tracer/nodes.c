/* Tells the checker which kernels of a graph are not ordered by its edges.
 *
 * The checker knows a running kernel only by its name. So a pair of names is sent only if no node
 * of the one is ordered with any node of the other. All copies and fills share the name 0. */
#include "tracer/call.h"
#include "tracer/kernels.h"
#include "tracer/questions.h"
#include "tracer/watch.h"

#include <sys/mman.h>

enum { MOST_NODES = 256, MOST_EDGES = 4096, MOST_NAMES = 32 };

/** It is too large for a thread's stack. */
struct survey {
    void *graph;
    bool is_whole;
    size_t node_count, edge_count, name_count, pair_count;
    void *nodes[MOST_NODES], *from[MOST_EDGES], *to[MOST_EDGES];
    int name_of[MOST_NODES]; /**< An index into @c names, or -1 for a node that does no work. */
    uint64_t names[MOST_NAMES];
    bool leads_to[MOST_NODES][MOST_NODES];
    struct record_pair pairs[MOST_NAMES * MOST_NAMES];
};

static int ask(struct hook *hook, void *first, void *second, void *third, void *fourth)
{
    typedef int question(void *, void *, void *, void *);
    return hook_next(hook) ? ((question *)hook->next)(first, second, third, fourth) : -1;
}

static bool give_name(struct survey *survey, size_t node, uint64_t name)
{
    size_t index = 0;
    while (index < survey->name_count && survey->names[index] != name)
        index++;
    if (index == MOST_NAMES)
        return false;
    survey->name_count += index == survey->name_count;
    survey->names[index] = name;
    survey->name_of[node] = (int)index;
    return true;
}

/** The number of the first node type: 1 in HIP 5.2, and 0 from 5.6 on. For the releases in between
 *  it is not known, and this gives -1. */
static int first_node_type(void)
{
    enum { LAST_FROM_ONE = 2, FIRST_FROM_ZERO = 6 };
    if (watch_hip_release() > 5 || watch_hip_minor_release() >= FIRST_FROM_ZERO)
        return 0;
    return watch_hip_minor_release() <= LAST_FROM_ONE ? 1 : -1;
}

/** @return false for a node whose work is not known, such as a graph inside the graph. */
static bool name_node(struct survey *survey, size_t node)
{
    static struct hook type_of = {.name = "hipGraphNodeGetType"};
    static struct hook parameters = {.name = "hipGraphKernelNodeGetParams"};
    union {
        struct hip_kernel_node start;
        char whole[128];
    } given = {0};
    int type = -1;
    bool has_no_code;
    survey->name_of[node] = -1;
    ask(&type_of, survey->nodes[node], &type, NULL, NULL);
    type -= first_node_type();
    if (type == HIP_NODE_COPY || type == HIP_NODE_FILL)
        return give_name(survey, node, 0);
    if (type != HIP_NODE_KERNEL || ask(&parameters, survey->nodes[node], &given, NULL, NULL))
        return type == HIP_NODE_EMPTY;
    const struct kernel *kernel = kernel_of_stub(given.start.stub, &has_no_code);
    return kernel && give_name(survey, node, kernel->id);
}

/* HIP is first asked how many nodes and edges there are. */
static void read_graph(void *context)
{
    static struct hook nodes = {.name = "hipGraphGetNodes"}, edges = {.name = "hipGraphGetEdges"};
    struct survey *survey = context;
    survey->is_whole = !ask(&nodes, survey->graph, NULL, &survey->node_count, NULL) &&
                       !ask(&edges, survey->graph, NULL, NULL, &survey->edge_count) &&
                       survey->node_count <= MOST_NODES && survey->edge_count <= MOST_EDGES &&
                       !ask(&nodes, survey->graph, survey->nodes, &survey->node_count, NULL) &&
                       (!survey->edge_count ||
                        !ask(&edges, survey->graph, survey->from, survey->to, &survey->edge_count));
    for (size_t node = 0; survey->is_whole && node < survey->node_count; node++)
        survey->is_whole = name_node(survey, node);
}

static size_t index_of(const struct survey *survey, const void *node)
{
    size_t index = 0;
    while (index + 1 < survey->node_count && survey->nodes[index] != node)
        index++;
    return index;
}

static void follow_edges(struct survey *survey)
{
    size_t count = survey->node_count;
    for (size_t i = 0; i < survey->edge_count; i++)
        survey->leads_to[index_of(survey, survey->from[i])][index_of(survey, survey->to[i])] = true;
    for (size_t via = 0; via < count; via++)
        for (size_t from = 0; from < count; from++)
            for (size_t to = 0; survey->leads_to[from][via] && to < count; to++)
                survey->leads_to[from][to] |= survey->leads_to[via][to];
}

/* Copies are not paired with each other, since one copy can be several kernels of the runtime. */
static void list_pairs(struct survey *survey)
{
    bool are_ordered[MOST_NAMES][MOST_NAMES] = {0};
    for (size_t a = 0; a < survey->node_count; a++)
        for (size_t b = 0; b < survey->node_count; b++)
            if (survey->name_of[a] >= 0 && survey->name_of[b] >= 0 &&
                (survey->leads_to[a][b] || survey->leads_to[b][a]))
                are_ordered[survey->name_of[a]][survey->name_of[b]] = true;
    for (size_t a = 0; a < survey->name_count; a++)
        for (size_t b = a; b < survey->name_count; b++)
            if (!are_ordered[a][b] && (survey->names[a] || survey->names[b]))
                survey->pairs[survey->pair_count++] =
                    (struct record_pair){survey->names[a], survey->names[b]};
}

static void tell(void *instance, const struct record_pair *pairs, size_t count)
{
    if (&umx_checker)
        hook_write(&(struct record){.type = RECORD_GRAPH, .graph.handle = (uintptr_t)instance},
                   pairs, count * sizeof *pairs);
}

static void instantiated(void *instance, void *graph)
{
    struct survey *survey =
        &umx_checker && first_node_type() >= 0 ? hook_map(sizeof *survey) : NULL;
    if (!survey)
        return;
    survey->graph = graph;
    questions_ask(read_graph, survey);
    if (survey->is_whole) {
        follow_edges(survey);
        list_pairs(survey);
    }
    tell(instance, survey->pairs, survey->pair_count);
    munmap(survey, sizeof *survey);
}

#define INSTANTIATES(function, parameters, arguments)  \
    HIP_HOOK(function, parameters, arguments, NOTHING, \
             call.status ? NOTHING : instantiated(*to, graph))
/* These calls can give a node another kernel, so the graph's pairs are forgotten. */
#define CHANGES(function, parameters, arguments) \
    HIP_HOOK(function, parameters, arguments, NOTHING, tell(instance, NULL, 0))

/* clang-format off */
INSTANTIATES(hipGraphInstantiate, (void **to, void *graph, void *failed, char *log, size_t bytes),
             (to, graph, failed, log, bytes))
INSTANTIATES(hipGraphInstantiateWithFlags, (void **to, void *graph, uint64_t flags),
             (to, graph, flags))
INSTANTIATES(hipGraphInstantiateWithParams, (void **to, void *graph, void *parameters),
             (to, graph, parameters))
CHANGES(hipGraphExecKernelNodeSetParams, (void *instance, void *node, void *parameters),
        (instance, node, parameters))
CHANGES(hipGraphExecNodeSetParams, (void *instance, void *node, void *parameters),
        (instance, node, parameters))
CHANGES(hipGraphExecUpdate, (void *instance, void *graph, void *failed, void *result),
        (instance, graph, failed, result))
/* clang-format on */
