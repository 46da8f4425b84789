/* Decodes the little that the checker needs from x86 instructions. These functions need no lock. */
#ifndef UMX_CHECKER_X86_H
#define UMX_CHECKER_X86_H

#include <stdbool.h>

/** Whether an instruction has the lock prefix, or is an xchg. */
bool x86_is_atomic(const unsigned char *code);

/** Whether an instruction that writes memory computes with the old value, as `add` does. */
bool x86_updates(const unsigned char *code);

/** Gives the number of bytes that a plain move reads or writes, or 1 for any other instruction. A
 *  vector load gives 1 too, since compilers and the C library load more bytes than they use. */
unsigned x86_access_bytes(const unsigned char *code);

/** Whether the instruction before @p next may be atomic, or may be in a loop that waits. This
 *  guesses from the nearby bytes. A wrong guess can hide a race, but cannot cause a false
 *  report. */
bool x86_may_wait_or_be_atomic(const unsigned char *next);

#endif
