/* Records which kernels of a graph can run at the same time. The tracer works that out when the
 * graph is instantiated. */
#ifndef UMX_CHECKER_GRAPHS_H
#define UMX_CHECKER_GRAPHS_H

#include "journal/records.h"

struct graph;

/** Takes a RECORD_GRAPH. Its pairs of unordered kernels replace any earlier pairs for that
 *  handle. */
void graphs_describe(const struct record *record, const struct record_pair *pairs, size_t count);

/** Gives a new reference to the graph with that handle, or NULL if nothing in the graph can
 *  race. */
struct graph *graphs_find(uint64_t handle);

/** @p graph can be NULL in these two. */
void graphs_drop(struct graph *graph);
bool graphs_are_unordered(const struct graph *graph, uint64_t kernel, uint64_t other);

#endif
