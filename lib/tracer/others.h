/* The other ways in which a process can use a GPU. They are not traced, so the trace has to say
 * that they were there. */
#ifndef UMX_TRACER_OTHERS_H
#define UMX_TRACER_OTHERS_H

/** Records the other runtimes whose libraries are loaded now. */
void others_note_libraries(void);

/** Records a runtime whose first function is taken from a handle, as a static CUDA runtime takes
 *  the driver's. For any other @p name it calls no library function. */
void others_note_lookup(const void *handle, const char *name);

#endif
