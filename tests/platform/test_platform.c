#include "core/platform/behaviour.h"
#include "core/platform/cpus.h"
#include "gpus/published.h"
#include "support/checks.h"

START_TEST(tells_platforms_apart)
{
    static const struct {
        const char *processor;
        const char *name;
        bool coherent;
        umx_atomics on_fine;
    } cases[] = {
        {"gfx90a", "mi250x", true, UMX_ATOMICS_LOST},
        {"gfx90a", "mi210", false, UMX_ATOMICS_LOST},
        {"gfx942", "mi300a", true, UMX_ATOMICS_SAFE},
        {"gfx942", "mi300x", false, UMX_ATOMICS_SAFE},
        {"gfx908", "mi100", false, UMX_ATOMICS_LOST},
        {"gfx1100", "rdna3", false, UMX_ATOMICS_LOST},
        {"gfx1201", "rdna4", false, UMX_ATOMICS_SAFE},
        {"sm_90", "nvidia", false, UMX_ATOMICS_SAFE},
        {"gfx1400", "unknown", true, UMX_ATOMICS_UNKNOWN},
    };
    for (size_t i = 0; i < UMX_COUNT(cases); i++) {
        const char *why;
        const struct umx_platform *found = umx_platform_find(cases[i].processor, cases[i].coherent);
        ck_assert_str_eq(found->name, cases[i].name);
        ck_assert_int_eq(umx_fp_atomics_rule(found, UMX_GRAIN_FINE, &why), cases[i].on_fine);
        ck_assert_int_eq(umx_fp_atomics_rule(found, UMX_GRAIN_COARSE, &why), UMX_ATOMICS_SAFE);
    }
}
END_TEST

START_TEST(nothing_migrates_on_an_apu)
{
    const struct umx_platform *apu = umx_platform_find("gfx942", true);
    umx_device device = {.svm = true, .pageable_access = true, .cpu_access = true};
    const struct umx_circumstances plain = {0};
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++) {
        ck_assert_int_eq(umx_behaviour_of(apu, &device, kind, plain).gpu, UMX_ACCESS_LOCAL);
        ck_assert_int_eq(umx_behaviour_of(apu, &device, kind, plain).cpu, UMX_ACCESS_LOCAL);
    }
    device.pageable_access = false;
    ck_assert_int_eq(umx_behaviour_of(apu, &device, UMX_KIND_SYSTEM, plain).gpu, UMX_ACCESS_FAULT);
}
END_TEST

START_TEST(lists_survive_a_round_trip)
{
    uint64_t random = 3;
    for (int round = 0; round < 300; round++) {
        cpu_set_t cpus, back;
        CPU_ZERO(&cpus);
        for (size_t cpu = 0, density = random_below(&random, 11); cpu < CPU_SETSIZE; cpu++)
            if (random_below(&random, 10) < density)
                CPU_SET(cpu, &cpus);
        umx_cpus_parse(umx_cpus_format(&cpus).text, &back);
        ck_assert(CPU_EQUAL(&cpus, &back));

        umx_kind_set kinds = (umx_kind_set)random_below(&random, UMX_ALL_KINDS + 1), parsed;
        assert_ok(umx_kind_set_parse(umx_kind_set_format(kinds).text, &parsed));
        ck_assert_uint_eq(parsed, kinds);
    }
}
END_TEST

START_TEST(quotes_only_figures_of_a_like_size)
{
    ck_assert_double_eq(umx_published_near("mi250x", "gpu-first-touch", 20 * UMX_MIB)->gb_per_s,
                        5.036);
    ck_assert_ptr_null(umx_published_near("mi250x", "gpu-first-touch", 4096));
    ck_assert_ptr_null(umx_published_near("mi210", "gpu-first-touch", 16 * UMX_MIB));
}
END_TEST

Suite *test_suite(void)
{
    return suite_of("platform", (const TTest *[]){tells_platforms_apart, nothing_migrates_on_an_apu,
                                                  lists_survive_a_round_trip,
                                                  quotes_only_figures_of_a_like_size, NULL});
}
