/* The cost model beside the published MI250X figures of lib/gpus/published.c.
 * Prints the comparison as the rows of the table in docs/internals/timing.md. */
#include "emu/device/platforms.h"
#include "emu/timing/cost.h"
#include "gpus/published.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)
#define TOLERANCE 0.125

/* A kernel's read of 4 KiB from the host is known to come out shorter than its figure, whose
 * benchmark takes over 12 us even on the GPU's own memory. */
#define SHORTEST_READ_TOLERANCE 0.2

static struct rates rates;
static const struct paging no_paging;

/** A kernel in which each lane handles 16 bytes. */
static struct isa_counts streaming(enum isa_place place, uint64_t read, uint64_t written)
{
    uint64_t waves = (read + written) / 1024;
    struct isa_counts counts = {.waves = waves, .instructions = 16 * waves};
    counts.read[place] = read;
    counts.written[place] = written;
    counts.sectors[place][0].requested = counts.sectors[place][0].distinct = read / 64;
    counts.sectors[place][1].requested = counts.sectors[place][1].distinct = written / 64;
    return counts;
}

/** A kernel in which lane i adds to element i modulo @p addresses, at most 64. */
static struct isa_counts adding(enum isa_atomic_class method, uint64_t adds, uint64_t addresses)
{
    uint64_t waves = adds / 64, rivals = 64 / addresses;
    uint64_t turns = method == ISA_ATOMIC_CAS ? rivals : 1;
    uint64_t serial = method == ISA_ATOMIC_CAS ? rivals * (rivals + 1) / 2 : rivals;
    struct isa_counts counts = {.waves = waves, .instructions = waves * (10 + 8 * turns)};
    counts.global[ISA_DEVICE][method] = (struct isa_atomics){
        .lanes = waves * serial * addresses,
        .instructions = waves * turns,
        .serial = waves * serial,
        .failed = waves * (serial - rivals) * addresses,
    };
    return counts;
}

static struct cost kernel(struct isa_counts counts)
{
    return cost_of_kernel(&rates, &counts, &no_paging);
}

/** The time that two events around the work would show, as for the figures of transfers. */
static struct cost between_events(struct cost cost)
{
    cost.seconds += cost_of_event(&rates).seconds;
    return cost;
}

static struct cost copy_in(uint64_t bytes)
{
    struct copy_counts counts = {.bytes[ISA_HOST][ISA_DEVICE] = bytes};
    return cost_of_copy(&rates, &counts, &no_paging);
}

static struct cost copy_out(uint64_t bytes)
{
    struct copy_counts counts = {.bytes[ISA_DEVICE][ISA_HOST] = bytes};
    return cost_of_copy(&rates, &counts, &no_paging);
}

static struct cost host_read(uint64_t bytes)
{
    return kernel(streaming(ISA_HOST, bytes, 0));
}

static struct cost host_write(uint64_t bytes)
{
    return kernel(streaming(ISA_HOST, 0, bytes));
}

static struct cost hbm_read(uint64_t bytes)
{
    return kernel(streaming(ISA_DEVICE, bytes, 0));
}

static struct cost first_touch(uint64_t bytes)
{
    struct isa_counts counts = streaming(ISA_DEVICE, bytes, 0);
    struct paging paging = {.faults = 1 + bytes / (2 * MIB), .to_device = bytes};
    return cost_of_kernel(&rates, &counts, &paging);
}

static struct cost prefetch_in(uint64_t bytes)
{
    return cost_of_move(&rates, &(struct paging){.to_device = bytes});
}

static struct cost prefetch_out(uint64_t bytes)
{
    return cost_of_move(&rates, &(struct paging){.to_host = bytes});
}

/** Microseconds for 4 KiB and 1 MiB; GB/s for 16 MiB and 1 GiB. */
static const struct {
    const char *name;
    struct cost (*model)(uint64_t bytes);
    const char *quantity;
} sweeps[] = {
    {"Copy to the device, pinned", copy_in, "pinned-copy-in"},
    {"Copy to the host, pinned", copy_out, "pinned-copy-out"},
    {"Kernel reads host memory", host_read, "zero-copy-read"},
    {"Kernel writes host memory", host_write, "zero-copy-write"},
    {"Kernel faults pages in", first_touch, "gpu-first-touch"},
    {"Prefetch to the device", prefetch_in, "prefetch-to-device"},
    {"Prefetch to the host", prefetch_out, "prefetch-to-host"},
};
enum { SWEEPS = sizeof sweeps / sizeof *sweeps };

static double seconds_of(struct cost cost)
{
    ck_assert(!cost.unpriced);
    return cost.seconds;
}

static const struct umx_published *figure(const char *quantity, size_t bytes)
{
    const struct umx_published *found = umx_published_at("mi250x", quantity, bytes);
    ck_assert_ptr_nonnull(found);
    return found;
}

static void compare_within(double tolerance, double modelled, double published)
{
    printf(" %.4g / %.4g |", modelled, published);
    fflush(stdout);
    ck_assert_double_eq_tol(modelled, published, tolerance * published);
}

static void compare(double modelled, double published)
{
    compare_within(TOLERANCE, modelled, published);
}

START_TEST(transfers_match_across_sizes)
{
    static const uint64_t sizes[] = {4 * KIB, MIB, 16 * MIB, GIB};
    for (size_t i = 0; i < SWEEPS; i++) {
        printf("\n| %s |", sweeps[i].name);
        for (size_t k = 0; k < 4; k++) {
            double seconds = seconds_of(between_events(sweeps[i].model(sizes[k])));
            const struct umx_published *published = figure(sweeps[i].quantity, sizes[k]);
            bool is_shortest_read = sweeps[i].model == host_read && k == 0;
            compare_within(is_shortest_read ? SHORTEST_READ_TOLERANCE : TOLERANCE,
                           k < 2 ? seconds * 1e6 : (double)sizes[k] / seconds / 1e9,
                           k < 2 ? published->seconds * 1e6 : published->gb_per_s);
        }
    }
}
END_TEST

START_TEST(single_figures_match)
{
    printf("\n| Empty kernel, us |");
    compare(seconds_of(kernel((struct isa_counts){.waves = 1, .instructions = 1})) * 1e6,
            figure("launch", 0)->seconds * 1e6);
    printf("\n| HBM stream of 1 GB, GB/s |");
    compare(1 / seconds_of(hbm_read(1000000000)), figure("hbm", 1000000000)->gb_per_s);
    printf("\n| Kernel faults 4 MiB in, GB/s |");
    compare(4 * MIB / 1e9 / seconds_of(between_events(first_touch(4 * MIB))),
            figure("gpu-first-touch", 4 * MIB)->gb_per_s);
    printf("\n| 10^7 FP64 hardware adds onto 4 addresses, ms |");
    compare(seconds_of(kernel(adding(ISA_ATOMIC_FP, 10000000, 4))) * 1e3,
            figure("hardware-adds", 0)->seconds * 1e3);
    printf("\n| The same by CAS loop, ms |");
    compare(seconds_of(kernel(adding(ISA_ATOMIC_CAS, 10000000, 4))) * 1e3,
            figure("cas-adds", 0)->seconds * 1e3);
    printf("\n");
    fflush(stdout);
}
END_TEST

START_TEST(more_bytes_never_take_less_time)
{
    unsigned seed = 1;
    for (int round = 0; round < 500; round++) {
        uint64_t bytes = 4 * KIB << rand_r(&seed) % 20;
        uint64_t more = bytes + 4 * KIB * (1 + (uint64_t)rand_r(&seed) % 1000);
        size_t i = (size_t)rand_r(&seed) % SWEEPS;
        ck_assert_double_lt(seconds_of(sweeps[i].model(bytes)), seconds_of(sweeps[i].model(more)));
        ck_assert_double_lt(seconds_of(hbm_read(bytes)), seconds_of(host_read(bytes)));
    }
}
END_TEST

START_TEST(retries_do_not_change_the_time_of_a_cas_loop)
{
    unsigned seed = 2;
    for (uint64_t addresses = 1; addresses <= 4; addresses *= 4) {
        struct isa_counts counts = adding(ISA_ATOMIC_CAS, 65536, addresses);
        struct isa_atomics *cas = &counts.global[ISA_DEVICE][ISA_ATOMIC_CAS];
        double undisturbed = seconds_of(kernel(counts));
        for (int round = 0; round < 100; round++) {
            uint64_t serial = (uint64_t)rand_r(&seed) % 1000;
            uint64_t lanes = serial * (addresses - (addresses > 1 && round % 2));
            cas->lanes += lanes;
            cas->failed += lanes;
            cas->serial += serial;
            ck_assert_double_eq(seconds_of(kernel(counts)), undisturbed);
        }
    }
}
END_TEST

START_TEST(what_has_no_published_rate_is_unpriced)
{
    ck_assert(kernel(adding(ISA_ATOMIC_FP, 4096, 64)).unpriced);
    ck_assert(kernel(adding(ISA_ATOMIC_CAS, 4096, 64)).unpriced);
    ck_assert(kernel(adding(ISA_ATOMIC_INT, 4096, 1)).unpriced);
    ck_assert(kernel((struct isa_counts){.waves = 64, .lds[ISA_ATOMIC_FP].lanes = 4096}).unpriced);
    ck_assert(kernel((struct isa_counts){.waves = 1, .waits[ISA_REACH_HOST] = 100}).unpriced);
    ck_assert(!kernel((struct isa_counts){.waves = 1, .waits[ISA_REACH_DEVICE] = 100}).unpriced);

    struct isa_counts reduction = streaming(ISA_DEVICE, GIB, 0);
    reduction.global[ISA_DEVICE][ISA_ATOMIC_INT] = (struct isa_atomics){1024, 1024, 1024, 0};
    ck_assert_double_eq(seconds_of(kernel(reduction)), seconds_of(hbm_read(GIB)));
    struct rates borrowed = platform_rates(platform_named("mi210"));
    ck_assert(cost_of_move(&borrowed, &(struct paging){.to_host = MIB}).unpriced);
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        transfers_match_across_sizes,           single_figures_match,
        more_bytes_never_take_less_time,        retries_do_not_change_the_time_of_a_cas_loop,
        what_has_no_published_rate_is_unpriced, NULL,
    };
    rates = platform_rates(platform_named("mi250x"));
    return suite_of("cost", tests);
}
