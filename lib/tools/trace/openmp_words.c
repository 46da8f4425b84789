#include "tools/trace/openmp_words.h"

#include "tools/trace/map_words.h"
#include "tools/trace/regions.h"
#include "tools/trace/sites.h"

static bool is_copy(const struct hazard *hazard)
{
    return hazard->allocation && hazard->allocation->role == ROLE_COPY;
}

/** How to have the hazard's variable in the GPU's own memory, which is coarse-grained. */
static struct umx_text way_to_device_memory(const struct words *words)
{
    if (words->process->runtime.requires_unified)
        return umx_text("give it a copy on the GPU with map(close, tofrom: %s)",
                        words_variable(words->hazard));
    return umx_text("%s", words->family == UMX_FAMILY_PINNED
                              ? "allocate it with omp_target_alloc"
                              : "map it and run with HSA_XNACK=0, so that the map makes a copy on "
                                "the GPU");
}

static void lost_atomics(struct words *words)
{
    words->fix = umx_text("Use a reduction clause, or `omp atomic` in a build without "
                          "-munsafe-fp-atomics. Or %s.",
                          way_to_device_memory(words).text);
}

static void lost_integers(struct words *words)
{
    words->fix = umx_text("Use a reduction clause. Or %s.", way_to_device_memory(words).text);
}

static void shared_atomics(struct words *words)
{
    words->fix = umx_text("Map a separate variable to each device, and combine the variables on "
                          "the host after a `taskwait`.");
}

static void slow_atomics(struct words *words)
{
    words->fix =
        umx_text("Where all threads add to the same few sums, use a reduction clause. With "
                 "AMD's compilers, -munsafe-fp-atomics makes `omp atomic` a hardware add.");
}

static void pageable(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    if (words->process->runtime.requires_unified)
        words->fix =
            umx_text("The program requires unified_shared_memory, which needs XNACK. Run it "
                     "with HSA_XNACK=1.");
    else
        words->fix = umx_text("%s Or declare `omp requires unified_shared_memory`, and run with "
                              "HSA_XNACK=1.",
                              words_map_all(hazard).text);
}

static void use_after_free(struct words *words)
{
    if (is_copy(words->hazard))
        words->fix =
            umx_text("Keep the data mapped until their last use. An address from use_device_ptr or "
                     "omp_get_mapped_ptr is valid only until the map ends.");
}

static void overrun(struct words *words)
{
    words->fix =
        umx_text("%s", is_copy(words->hazard)
                           ? "Check the region's indices, and that the map's array section covers "
                             "all the elements that the region uses. In C and C++, the number "
                             "after the colon in a[first:count] is a count, not the last index."
                           : "Check the region's indices, and that the size is in bytes.");
}

static void long_copy(struct words *words)
{
    if (!model_is_directive(words->hazard->call))
        return;
    words->summary = umx_text("A map is longer than its array.");
    words->evidence =
        umx_text("%s maps %s past the end of %s.", words_who(&words->hazard->sides[0], false).text,
                 umx_text_count(words->hazard->part, "byte").text, words_block(words->hazard).text);
    words->fix =
        umx_text("Check the section at %s against the size at %s. In C and C++, "
                 "a[first:count] counts elements, and not bytes.",
                 site_text(words->hazard->site), site_text(words->hazard->allocation->site));
}

static void other_fault(struct words *words)
{
    words->fix =
        umx_text("Check the region's pointers and indices, and that each pointer which the region "
                 "uses is mapped with an array section, as in map(to: p[0:n]).");
}

static void cpu_race(struct words *words)
{
    const struct party *cpu = &words->hazard->sides[0], *gpu = &words->hazard->sides[1];
    words->summary = umx_text("The CPU uses memory without waiting for the directive with nowait "
                              "that uses it too.");
    words->fix = umx_text("Add `taskwait` after %s and before %s, or remove `nowait`. To wait for "
                          "that directive alone, give it depend(out: %s) and use `taskwait "
                          "depend(in: %s)`.",
                          site_text(gpu->site), site_text(cpu->site),
                          words_bare_variable(words->hazard), words_bare_variable(words->hazard));
}

/* Whether a directive can take a depend clause. `target data` cannot, and any call without nowait
 * that begins or ends a map could be `target data`. */
static bool takes_depend(const struct party *party)
{
    return party->stream.handle != OPENMP_WAITING_STREAM ||
           (model_is_directive(party->call) && !strstr(party->call->text, "data"));
}

static void directive_race(struct words *words)
{
    const struct party *later = &words->hazard->sides[0], *earlier = &words->hazard->sides[1];
    if (words_is_openmp(later) && words_is_openmp(earlier)) {
        words->summary = umx_text("%s", later->kind == PARTY_FREE || earlier->kind == PARTY_FREE
                                            ? "Memory on the GPU is unmapped or freed while a "
                                              "directive with nowait may still use it."
                                            : "Two directives use the same memory, and nothing "
                                              "orders them.");
        words->fix = umx_text("Add `taskwait` after %s and before %s.",
                              words_who(earlier, false).text, words_who(later, false).text);
        if (takes_depend(earlier) && takes_depend(later))
            umx_text_add(&words->fix, " Or give both a depend(inout: %s) clause.",
                         words_bare_variable(words->hazard));
        return;
    }
    words->summary = umx_text("OpenMP and HIP use the same memory, and nothing orders them.");
    words->fix = umx_text("Neither waits for the other's work. Put %s between %s and %s.",
                          words_is_openmp(earlier) ? "`taskwait`" : "hipDeviceSynchronize()",
                          site_text(earlier->site), site_text(later->site));
}

static void unset_read(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    if (is_copy(hazard))
        words->fix =
            umx_text("The map at %s does not copy these bytes to the GPU. Use map(to: %s) or "
                     "map(tofrom: %s) there, or add `target update to(%s)` before the region.",
                     site_text(hazard->allocation->site), words_variable(hazard),
                     words_variable(hazard), words_variable(hazard));
    else
        words->fix = umx_text("Memory from %s is not cleared. Set it in a target region, or with "
                              "omp_target_memcpy, before %s.",
                              hazard->allocation->call->text, site_text(hazard->sides[0].site));
}

static struct umx_text release_of(const struct words *words)
{
    static const char *const releases[UMX_FAMILIES + 1] = {
        [UMX_FAMILY_SYSTEM] = "free",
        [UMX_FAMILY_REGISTERED] = "llvm_omp_target_unlock_mem",
        [UMX_FAMILY_PINNED] = "omp_free, or the llvm_omp_target_free routine of its kind",
        [UMX_FAMILY_DEVICE] = "omp_target_free",
        [UMX_FAMILY_MANAGED] = "hipFree",
        [UMX_FAMILIES] = "the routine that matches its allocator"};
    return is_copy(words->hazard)
               ? umx_text("`target exit data map(delete: %s)`", words_variable(words->hazard))
               : umx_text("%s", releases[words->family]);
}

static void wrong_call(struct words *words)
{
    words->fix = umx_text("Release it with %s.", release_of(words).text);
}

static void unknown_free(struct words *words)
{
    words->summary = umx_text("OpenMP was asked to release a pointer that is not its own.");
}

static void still_registered(struct words *words)
{
    words->fix = umx_text("Call llvm_omp_target_unlock_mem first.");
}

static void leak(struct words *words)
{
    words->fix = umx_text("Release it with %s after the last use.", release_of(words).text);
    if (!is_copy(words->hazard))
        return;
    words->summary = umx_text("Data were mapped to the GPU and never unmapped.");
    words->evidence = umx_text("At exit, %s was still there.", words_block(words->hazard).text);
}

static void thrashing(struct words *words)
{
    words->fix =
        umx_text("Move the CPU's work on this memory into a target region. If the CPU and the GPU "
                 "both need it in each step, %s, and move what has changed with `target update`.",
                 way_to_device_memory(words).text);
}

static void evictions(struct words *words)
{
    words->fix = umx_text("The GPU's memory is full. Work on a part of the data at a time.");
}

static void bouncing(struct words *words)
{
    words->fix = umx_text("Give each device an array of its own for its part, or %s.",
                          way_to_device_memory(words).text);
}

static void false_sharing(struct words *words)
{
    words->fix = umx_text("Give the bytes that the CPU uses an allocation of their own. Make it at "
                          "least 2 MiB, so that it shares no pages with the GPU's data. Or %s.",
                          way_to_device_memory(words).text);
}

static void repeated_copy(struct words *words)
{
    const struct party *copy = &words->hazard->sides[0];
    if (strstr(copy->call->text, "update"))
        words->fix = umx_text("Run the `target update` at %s only when the data have changed.",
                              site_text(copy->site));
    else if (is_copy(words->hazard) && words->hazard->sides[1].call &&
             strstr(words->hazard->sides[1].call->text, "update"))
        words->fix =
            umx_text("The `target update` at %s has already copied it. Remove that, or take "
                     "the copy out of the map at %s.",
                     site_text(words->hazard->sides[1].site), site_text(copy->site));
    else if (is_copy(words->hazard) && copy->way == PARTY_READS)
        words->fix = umx_text("The GPU does not change it. At %s, use map(to: %s) in place of "
                              "`tofrom`, which is also the default for an array.",
                              site_text(copy->site), words_variable(words->hazard));
    else if (is_copy(words->hazard))
        words->fix = umx_text("Take `always` out of the map at %s, and use `target update to(%s)` "
                              "when the data have changed.",
                              site_text(copy->site), words_variable(words->hazard));
}

static void unread_copy(struct words *words)
{
    const struct party *copy = &words->hazard->sides[0];
    if (is_copy(words->hazard) && !strstr(copy->call->text, "update"))
        words->fix = umx_text("At %s, use map(from: %s) in place of `tofrom`, or map(alloc: %s) in "
                              "place of `to`.",
                              site_text(copy->site), words_variable(words->hazard),
                              words_variable(words->hazard));
}

static void staging_copy(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    if (is_copy(hazard) && words->process->runtime.xnack != UMX_XNACK_ON)
        words->fix = umx_text(
            "Run with HSA_XNACK=1. On this GPU, maps then copy nothing, and target regions use the "
            "host's arrays in place. The GPU's first touch of those arrays can cost more than the "
            "copies did: `umx advise --trace` compares the two.");
    else if (is_copy(hazard))
        words->fix = umx_text("Take `close` out of the map at %s, so that it copies nothing.",
                              site_text(hazard->allocation->site));
    else
        words->fix = umx_text("Use one block, unless you need both versions of the data. With "
                              "HSA_XNACK=1, target regions use the host's memory in place. Then "
                              "remove the copy at %s.",
                              site_text(hazard->sides[0].site));
}

/** What decides whether a cause is worded for OpenMP: the work that is at fault, or the call that
 *  allocated the block. */
enum speaker { BY_WORK, BY_ALLOCATOR };

static const struct {
    void (*reword)(struct words *words);
    enum speaker speaker;
} rewordings[CAUSES] = {
    [CAUSE_LOST_ATOMICS] = {lost_atomics, BY_WORK},
    [CAUSE_GIVEN_FINE] = {lost_atomics, BY_WORK},
    [CAUSE_FINE_VARIABLE] = {lost_atomics, BY_WORK},
    [CAUSE_LOST_INTEGERS] = {lost_integers, BY_WORK},
    [CAUSE_NARROWED_ATOMICS] = {lost_integers, BY_WORK},
    [CAUSE_PCIE_ATOMICS] = {lost_integers, BY_WORK},
    [CAUSE_COARSE_ATOMICS] = {shared_atomics, BY_WORK},
    [CAUSE_DEVICE_ATOMICS] = {shared_atomics, BY_WORK},
    [CAUSE_SWAPS_ON_COARSE] = {slow_atomics, BY_WORK},
    [CAUSE_SWAPS_ON_FINE] = {slow_atomics, BY_WORK},
    [CAUSE_GIVEN_COARSE] = {slow_atomics, BY_WORK},
    [CAUSE_PAGEABLE] = {pageable, BY_WORK},
    [CAUSE_PAGEABLE_TOUCH] = {pageable, BY_WORK},
    [CAUSE_FREED_FAULT] = {use_after_free, BY_ALLOCATOR},
    [CAUSE_FREED_CRASH] = {use_after_free, BY_ALLOCATOR},
    [CAUSE_FREED_TOUCH] = {use_after_free, BY_ALLOCATOR},
    [CAUSE_FREED_COPY] = {use_after_free, BY_ALLOCATOR},
    [CAUSE_FREED_MAYBE_COPY] = {use_after_free, BY_ALLOCATOR},
    [CAUSE_FREED_ARGUMENT] = {use_after_free, BY_ALLOCATOR},
    [CAUSE_FREE_RACE] = {directive_race, BY_WORK},
    [CAUSE_MAYBE_FREE_RACE] = {directive_race, BY_WORK},
    [CAUSE_STREAM_RACE] = {directive_race, BY_WORK},
    [CAUSE_MAYBE_STREAM_RACE] = {directive_race, BY_WORK},
    [CAUSE_CPU_RACE] = {cpu_race, BY_WORK},
    [CAUSE_MAYBE_CPU_RACE] = {cpu_race, BY_WORK},
    [CAUSE_OVERRUN] = {overrun, BY_WORK},
    [CAUSE_OUT_OF_BOUNDS] = {overrun, BY_WORK},
    [CAUSE_LONG_COPY] = {long_copy, BY_WORK},
    [CAUSE_MAYBE_LONG_COPY] = {long_copy, BY_WORK},
    [CAUSE_FAULT] = {other_fault, BY_WORK},
    [CAUSE_UNSET_READ] = {unset_read, BY_ALLOCATOR},
    [CAUSE_MAYBE_UNSET_READ] = {unset_read, BY_ALLOCATOR},
    [CAUSE_WRONG_CALL] = {wrong_call, BY_ALLOCATOR},
    [CAUSE_TOLERATED_CALL] = {wrong_call, BY_ALLOCATOR},
    [CAUSE_UNKNOWN_FREE] = {unknown_free, BY_WORK},
    [CAUSE_STILL_REGISTERED] = {still_registered, BY_ALLOCATOR},
    [CAUSE_LEAK] = {leak, BY_ALLOCATOR},
    [CAUSE_THRASHING] = {thrashing, BY_WORK},
    [CAUSE_EVICTIONS] = {evictions, BY_WORK},
    [CAUSE_BOUNCING] = {bouncing, BY_WORK},
    [CAUSE_FALSE_SHARING] = {false_sharing, BY_WORK},
    [CAUSE_REPEATED_COPY] = {repeated_copy, BY_WORK},
    [CAUSE_UNREAD_COPY] = {unread_copy, BY_WORK},
    [CAUSE_STAGING_COPY] = {staging_copy, BY_WORK},
};

static bool is_openmps_work(const struct hazard *hazard)
{
    if (hazard->sides[0].kind)
        return words_is_openmp(&hazard->sides[0]) || words_is_openmp(&hazard->sides[1]);
    if (hazard->call)
        return hazard->call->api == API_OPENMP;
    return hazard->kernel && regions_is_kernel(hazard->kernel);
}

void openmp_reword(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    const struct name *allocator = hazard->allocation ? hazard->allocation->call : NULL;
    bool applies = rewordings[hazard->cause].speaker == BY_ALLOCATOR
                       ? allocator && allocator->api == API_OPENMP
                       : is_openmps_work(hazard);
    if (applies && rewordings[hazard->cause].reword)
        rewordings[hazard->cause].reword(words);
}
