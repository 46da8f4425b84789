/* Totals for umx_emulator_counts and, if asked for, a table by kernel. Thread-safe. */
#ifndef UMX_EMU_MEMORY_STATS_H
#define UMX_EMU_MEMORY_STATS_H

#include "emu/emulator.h"
#include "emu/memory/job.h"

void stats_add_kernel(const struct job *job, const struct isa_counts *counts, struct cost cost);
void stats_add_copy(const struct job *job, const struct copy_counts *counts, struct cost cost);
void stats_add_move(const char *name, const struct paging *paging, struct cost cost);

void stats_counts(struct umx_emulator_counts *counts);

/** Prints the table, if it has rows, and empties it. */
void stats_print(void);

void stats_after_fork(void);

#endif
