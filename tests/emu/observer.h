/* What a program under the emulator can see of the driver, through the interfaces of a real one. */
#ifndef UMX_TESTS_EMU_OBSERVER_H
#define UMX_TESTS_EMU_OBSERVER_H

#include <stddef.h>
#include <stdint.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define PAGE (4 * KIB)
#define GRANULE (2 * MIB)

struct counters {
    uint64_t faults, pages_in, pages_out;
};

/** Of the first GPU, or of the one at @p index. */
struct counters read_counters(void);
struct counters read_counters_of(unsigned index);

/** Checks the growth of the counters since @p last, in faults and bytes, and updates it. */
#define assert_paging(last, fault_count, bytes_in, bytes_out)                      \
    do {                                                                           \
        struct counters now_ = read_counters();                                    \
        ck_assert_uint_eq(now_.faults - (last)->faults, fault_count);              \
        ck_assert_uint_eq((now_.pages_in - (last)->pages_in) * PAGE, bytes_in);    \
        ck_assert_uint_eq((now_.pages_out - (last)->pages_out) * PAGE, bytes_out); \
        *(last) = now_;                                                            \
    } while (0)

/** What move_pages says of one page. */
int page_status(const void *address);

/** Untouched anonymous memory that starts on a granule and has no neighbour. */
void *map_granules(size_t bytes);

/** A descriptor of the event stream, with events 5 to 11 enabled. */
int open_event_stream(void);

/** All the text that is waiting on @p stream, valid until the next call. */
const char *read_event_stream(int stream);

size_t count_occurrences(const char *text, const char *part);

/** The bytes that this process has read so far, which include those of smaps. */
uint64_t bytes_read(void);

/** The bytes in huge pages of the mapping that holds @p address. */
size_t huge_bytes_around(const void *address);

/** From now on, a system call of this thread or of its new threads does nothing and gives @p error,
 *  as in a container or on an older kernel. */
void forbid(unsigned call, unsigned error);

#endif
