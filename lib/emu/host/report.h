/* Messages to standard error, one write each and without stdio's locks. */
#ifndef UMX_EMU_HOST_REPORT_H
#define UMX_EMU_HOST_REPORT_H

/** Prints one line after "umx-emu: ". */
__attribute__((format(printf, 1, 2))) void report(const char *format, ...);

/** Prints likewise and aborts: the emulator cannot go on. */
__attribute__((format(printf, 1, 2))) _Noreturn void report_stop(const char *format, ...);

#endif
