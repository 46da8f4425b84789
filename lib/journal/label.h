/* libumx calls this function to tell the tracer a block's tag. The symbol is weak, so it is NULL in
 * a process that is not traced. */
#ifndef UMX_JOURNAL_LABEL_H
#define UMX_JOURNAL_LABEL_H

extern void umx_trace_label(const void *block, const char *label)
    __attribute__((weak, visibility("default")));

#endif
