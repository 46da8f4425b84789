/* The least that the interpreter needs around it: memory that it may reach, and a loader. GPU
 * addresses are the host's, and any address outside the blocks made here is a fault. */
#ifndef UMX_TESTS_EMU_ISA_MACHINE_H
#define UMX_TESTS_EMU_ISA_MACHINE_H

#include "emu/isa/isa.h"

#include <stddef.h>

extern struct isa_memory machine_memory;
extern _Atomic uint64_t machine_epoch;

/** Zeroed pages that translate as @p kind does, followed by a page that faults. Its numbers of
 * alike pages are the most to report. */
void *machine_map(size_t bytes, struct isa_page kind);

/** Zeroed, writable pages on the device. */
void *machine_alloc(size_t bytes);

/** How the block that starts at @p block translates, for a test to change. */
struct isa_page *machine_kind(const void *block);

/** A dispatch of @p items work-items in workgroups of 256, for a kernel of kernels.hip. Each of its
 *  arguments takes 8 bytes. Exits if there is no such kernel. */
struct isa_dispatch machine_kernel(const char *name, uint32_t items, const uint64_t *arguments,
                                   size_t count);

#define MACHINE_KERNEL(name, items, ...)                         \
    machine_kernel(name, items, (const uint64_t[]){__VA_ARGS__}, \
                   sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

/** A dispatch of one wave that runs the machine code at @p code, with @p arguments in s[0:1]. */
struct isa_dispatch machine_code(const uint32_t *code, const void *arguments);

struct isa_result machine_run(struct isa_dispatch dispatch);

/** The next of a repeatable series of random numbers. */
uint64_t machine_random(uint64_t *seed);

/** Writes at @p code one random instruction that can run and that leads to the next.
 *  @return Where the next one goes. */
uint32_t *machine_append_random(enum isa_target target, uint32_t *code, uint64_t *seed);

#endif
