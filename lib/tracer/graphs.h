/* What the order of work needs to know of graphs. Thread-safe. */
#ifndef UMX_TRACER_GRAPHS_H
#define UMX_TRACER_GRAPHS_H

#include "journal/records.h"

/** Whether work that is added to the stream now goes into a graph. HIP is asked only while some
 *  capture is under way. */
bool graphs_is_capturing(const struct record_stream *stream);

/** Some graph has a node through which it can be ordered with other work, or with the host. */
void graphs_note_hidden_order(void);

#endif
