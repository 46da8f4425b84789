/* The other ways in which a process can use a GPU. They are not traced, so the trace has to say
 * that they were there. */
#ifndef UMX_TRACER_OTHERS_H
#define UMX_TRACER_OTHERS_H

/** Records the other runtimes whose libraries are loaded now. */
void others_note_libraries(void);

/** Notices a runtime when the program looks up one of its first functions in a handle. A statically
 *  linked CUDA runtime finds the driver in that way. For any other @p name, this calls no library
 *  function. */
void others_note_lookup(const void *handle, const char *name);

#endif
