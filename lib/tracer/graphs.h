/* What the order of work needs to know of graphs. Thread-safe. */
#ifndef UMX_TRACER_GRAPHS_H
#define UMX_TRACER_GRAPHS_H

#include "journal/records.h"

/** Whether work that is added to the stream now goes into a graph. HIP is asked only while some
 *  capture is under way. */
bool graphs_is_capturing(const struct record_stream *stream);

/** Records that a graph has a node which can order it with other work or with the host, such as an
 *  event. */
void graphs_note_hidden_order(void);

#endif
