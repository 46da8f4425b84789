/* Reports a request that the emulator cannot serve, when the program gets an error and can go on.
 * Thread-safe. */
#ifndef UMX_EMU_MEMORY_REFUSAL_H
#define UMX_EMU_MEMORY_REFUSAL_H

/** Prints one line, unless it repeats the last one, and marks a trace of the run as partial. It
 *  uses no heap, and leaves errno alone. */
__attribute__((format(printf, 1, 2))) void refusal_report(const char *format, ...);

#endif
