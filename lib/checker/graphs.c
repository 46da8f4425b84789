#include "checker/graphs.h"

#include "checker/store.h"

#include <sys/queue.h>

struct graph {
    uint64_t handle;
    unsigned references;
    LIST_ENTRY(graph) link;
    size_t count;
    struct record_pair pairs[];
};

static LIST_HEAD(, graph) graphs;

static size_t bytes_for(size_t count)
{
    return sizeof(struct graph) + count * sizeof(struct record_pair);
}

static struct graph *with_handle(uint64_t handle)
{
    struct graph *graph = LIST_FIRST(&graphs);
    while (graph && graph->handle != handle)
        graph = LIST_NEXT(graph, link);
    return graph;
}

void graphs_describe(const struct record *record, const struct record_pair *pairs, size_t count)
{
    struct graph *graph = with_handle(record->graph.handle);
    if (graph)
        LIST_REMOVE(graph, link);
    graphs_drop(graph);
    if (!count)
        return;
    graph = store_new(bytes_for(count));
    *graph = (struct graph){.handle = record->graph.handle, .references = 1, .count = count};
    memcpy(graph->pairs, pairs, count * sizeof *pairs);
    LIST_INSERT_HEAD(&graphs, graph, link);
}

struct graph *graphs_find(uint64_t handle)
{
    struct graph *graph = with_handle(handle);
    if (graph)
        graph->references++;
    return graph;
}

void graphs_drop(struct graph *graph)
{
    if (graph && !--graph->references)
        store_free(graph, bytes_for(graph->count));
}

bool graphs_are_unordered(const struct graph *graph, uint64_t kernel, uint64_t other)
{
    for (size_t i = 0; graph && i < graph->count; i++) {
        struct record_pair pair = graph->pairs[i];
        if ((pair.first == kernel && pair.second == other) ||
            (pair.first == other && pair.second == kernel))
            return true;
    }
    return false;
}
