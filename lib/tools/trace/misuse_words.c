#include "tools/trace/misuse_words.h"

#include "tools/trace/sites.h"

#include <sys/param.h>

static const char *work_of(const struct party *party)
{
    static const char *const names[] = {[PARTY_KERNEL] = "kernel",
                                        [PARTY_COPY] = "copy",
                                        [PARTY_FILL] = "fill",
                                        [PARTY_FREE] = "free"};
    return names[party->kind];
}

/** How a fix names a side's stream. */
static const char *stream_of(const struct party *party, const char *created)
{
    if (party->stream.kind == STREAM_PER_THREAD)
        return "hipStreamPerThread";
    return party->stream.kind == STREAM_DEFAULT ? "0" : created;
}

/** Describes both accesses, in the order of their calls. If only a call or an argument is known, it
 *  names the whole block and not a byte. */
static void tell_both(struct words *words, bool with_streams)
{
    const struct hazard *hazard = words->hazard;
    const struct party *later = &hazard->sides[0], *earlier = &hazard->sides[1];
    bool is_whole = earlier->argument || earlier->kind == PARTY_FREE;
    struct umx_text what = is_whole ? words_block(hazard) : words_byte(hazard, hazard->address);
    bool frees = later->kind == PARTY_FREE || (later->kind == PARTY_CPU && later->call);
    words->evidence =
        umx_text("%s. %s", words_sentence(words_deed(earlier, what.text, with_streams)).text,
                 words_sentence(words_deed(later, frees || later->argument ? "that block" : "it",
                                           with_streams))
                     .text);
    words->names_sides = true;
}

void words_cpu_race(struct words *words)
{
    const struct party *cpu = &words->hazard->sides[0], *gpu = &words->hazard->sides[1];
    words->summary =
        umx_text("The CPU uses memory without waiting for the %s that uses it too.", work_of(gpu));
    tell_both(words, false);
    umx_text_add(&words->evidence, ", and no call in between waits for the %s.", work_of(gpu));
    words->fix = umx_text(
        "Call hipStreamSynchronize(%s)%s, or hipDeviceSynchronize(), after %s and "
        "before %s.",
        stream_of(gpu, "stream"),
        gpu->stream.kind == STREAM_CREATED ? umx_text(" on the %s's stream", work_of(gpu)).text
                                           : "",
        site_text_beside(gpu->site, cpu->site), site_text_beside(cpu->site, gpu->site));
    if (gpu->gpu.is_known)
        umx_text_add(&words->fix,
                     " Call hipSetDevice(%u) first: hipDeviceSynchronize and the default stream "
                     "belong to the current GPU alone.",
                     gpu->gpu.number);
    if (words_is_kokkos(gpu))
        umx_text_add(&words->fix, " In Kokkos, that call is Kokkos::fence().");
    if (site_is_under(cpu->site, "libamdhip64"))
        words->fix = umx_text("The CPU's access is in a callback. Add that callback to the stream "
                              "of the %s at %s, after it.",
                              work_of(gpu), site_text(gpu->site));
}

static void order_two_gpus(struct words *words)
{
    const struct party *later = &words->hazard->sides[0], *earlier = &words->hazard->sides[1];
    words->fix = umx_text(
        "With GPU %u current, create an event and call hipEventRecord(done, %s) after %s. With GPU "
        "%u current, call hipStreamWaitEvent(%s, done, 0) before %s. Or, between the two, call "
        "hipSetDevice(%u) and hipDeviceSynchronize().",
        earlier->gpu.number, stream_of(earlier, "its_stream"),
        site_text_beside(earlier->site, later->site), later->gpu.number,
        stream_of(later, "other_stream"), site_text_beside(later->site, earlier->site),
        earlier->gpu.number);
}

static void order_by_event(struct words *words)
{
    const struct party *later = &words->hazard->sides[0], *earlier = &words->hazard->sides[1];
    if (record_gpus_differ(later->gpu, earlier->gpu)) {
        order_two_gpus(words);
        return;
    }
    words->fix =
        umx_text("Give both the same stream. Or call hipEventRecord(done, %s) after %s, and "
                 "hipStreamWaitEvent(%s, done, 0) before %s.",
                 stream_of(earlier, "its_stream"), site_text_beside(earlier->site, later->site),
                 stream_of(later, "other_stream"), site_text_beside(later->site, earlier->site));
}

static void tell_of_nodes(struct words *words)
{
    words->summary = umx_text("Two nodes of a graph use the same memory, and no edge orders them.");
    tell_both(words, false);
    umx_text_add(&words->evidence, ".");
    words->fix = umx_text(
        "Call hipGraphAddDependencies for the two nodes of the graph at %s. If the graph was "
        "captured from streams, order those streams with hipEventRecord and hipStreamWaitEvent.",
        site_text(words->hazard->sides[0].site));
}

static bool is_call(const struct party *party, const char *name)
{
    return party->call && strcmp(party->call->text, name) == 0;
}

/** A sentence on what the programmer may wrongly expect to order the two sides, or "". */
static const char *false_hope(const struct party *sides)
{
    bool has_default =
        sides[0].stream.kind == STREAM_DEFAULT || sides[1].stream.kind == STREAM_DEFAULT;
    if (!record_gpus_differ(sides[0].gpu, sides[1].gpu))
        return has_default ? " The default stream and a hipStreamNonBlocking stream do not wait "
                             "for each other."
                           : "";
    if (is_call(&sides[0], "hipMemcpyPeer"))
        return " hipMemcpyPeer waits only for the work of the current GPU.";
    if (is_call(&sides[1], "hipMemcpyPeer"))
        return " From ROCm 6 on, hipMemcpyPeer returns before its copy has ended.";
    return has_default
               ? " Each GPU has a default stream of its own, and hipDeviceSynchronize waits "
                 "only for the current GPU."
               : "";
}

void words_stream_race(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    const struct party *sides = hazard->sides;
    bool is_across = record_gpus_differ(sides[0].gpu, sides[1].gpu);
    if (!is_across && sides[0].site == sides[1].site &&
        sides[0].stream.handle == sides[1].stream.handle && sides[0].call &&
        strstr(sides[0].call->text, "Graph")) {
        tell_of_nodes(words);
        return;
    }
    words->summary = umx_text("Two %s %s the same memory, and nothing orders them.",
                              is_across ? "GPUs" : "streams",
                              hazard->cause == CAUSE_STREAM_RACE ? "use" : "may use");
    tell_both(words, true);
    umx_text_add(&words->evidence, ".");
    if (hazard->part > 1)
        umx_text_add(
            &words->evidence, " They have %s in common.",
            words_size(MIN(hazard->part, hazard->bytes ? hazard->bytes : hazard->part)).text);
    umx_text_add(&words->evidence, "%s", false_hope(sides));
    order_by_event(words);
}

static void tell_of_early_free(struct words *words)
{
    const struct party *release = &words->hazard->sides[0], *user = &words->hazard->sides[1];
    words->summary = umx_text("Memory is freed while another GPU may still use it.");
    tell_both(words, false);
    umx_text_add(&words->evidence,
                 ". That call waits only for GPU %u, for which the block was allocated.",
                 release->gpu.number);
    words->fix = umx_text("Call hipSetDevice(%u) and hipDeviceSynchronize() before %s. Where GPUs "
                          "use each other's blocks, wait for all of them before the first free.",
                          user->gpu.number, site_text_beside(release->site, user->site));
}

void words_free_race(struct words *words)
{
    const struct party *sides = words->hazard->sides;
    if (party_is_waiting_free(&sides[0])) {
        tell_of_early_free(words);
        return;
    }
    words->summary = umx_text("Memory is freed in one stream while another may still use it.");
    tell_both(words, true);
    umx_text_add(&words->evidence, ". Nothing orders the two%s.",
                 words_is_openmp(&sides[0]) ? "" : " streams");
    order_by_event(words);
    if (sides[1].kind == PARTY_FREE)
        words->fix = umx_text("Move the free from %s to after %s, and give it the same stream.",
                              site_text(sides[1].site), site_text(sides[0].site));
}

void words_out_of_bounds(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    const struct party *kernel = &hazard->sides[0];
    bool is_before = hazard->address < hazard->base;
    uint64_t distance =
        is_before ? hazard->base - hazard->address : hazard->address - hazard->base - hazard->bytes;
    struct umx_text what =
        umx_text("%s %s %s", umx_text_count(hazard->part, "byte").text,
                 is_before ? "before the start of" : "past the end of", words_block(hazard).text);
    words->summary = umx_text("A kernel accesses memory outside a block, and no fault stops it.");
    words->evidence = umx_text("%s. ", words_sentence(words_deed(kernel, what.text, false)).text);
    if (is_before)
        umx_text_add(&words->evidence, "The first is byte -" COUNT ".", distance);
    else
        umx_text_add(&words->evidence,
                     "The block has " COUNT " bytes, and the first outside is byte " COUNT ".",
                     hazard->bytes, hazard->bytes + distance);
    if (words_is_kokkos(kernel))
        umx_text_add(&words->evidence, " Those numbers include the header before a View's data.");
    words->fix = umx_text("Test the index%s, for example with `if (%s)`.",
                          *words_where(kernel).text ? words_where(kernel).text : " in the kernel",
                          is_before ? "i > 0" : "i < n");
    if (!is_before && hazard->allocation)
        umx_text_add(&words->fix, " Or check the size at %s%s.",
                     site_text(hazard->allocation->site),
                     words_is_kokkos(kernel) ? "" : ", which is in bytes: n * sizeof *p");
    words->names_sides = true;
}

void words_long_copy(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    struct umx_text what =
        umx_text("%s past the end of %s", umx_text_count(hazard->part, "byte").text,
                 words_block(hazard).text);
    words->summary = umx_text("A copy or a fill is longer than its block.");
    words->evidence = umx_text("%s.", words_deed(&hazard->sides[0], what.text, false).text);
    words->fix = umx_text("Check the size at %s against that at %s.", site_text(hazard->site),
                          site_text(hazard->allocation->site));
    words->names_sides = true;
}

void words_unset_read(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    const struct party *kernel = &hazard->sides[0];
    bool is_seen = hazard->cause == CAUSE_UNSET_READ;
    words->summary = umx_text("A kernel %s device memory that nothing has written.",
                              is_seen ? "reads" : "may read");
    if (is_seen)
        words->evidence = words_sentence(umx_text(
            "%s. The first is %s.",
            words_deed(kernel, umx_text_count(hazard->part, "unset byte").text, false).text,
            words_byte(hazard, hazard->address).text));
    else
        words->evidence = words_sentence(
            umx_text("%s as a pointer to const. No copy, fill or other kernel has been given it.",
                     words_deed(kernel, words_block(hazard).text, false).text));
    words->fix = umx_text("Device memory is not cleared when it is allocated. Call hipMemset(p, 0, "
                          "bytes), or copy all of the data in, before %s.",
                          kernel->site ? site_text(kernel->site) : "the launch");
    if (words_is_kokkos(kernel))
        umx_text_add(
            &words->fix,
            " In Kokkos, make the View without WithoutInitializing, or call Kokkos::deep_copy.");
    words->names_sides = true;
}

void words_refused(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    const struct party *call = &hazard->sides[0];
    bool is_system = words->family == UMX_FAMILY_SYSTEM || words->family == UMX_FAMILIES;
    struct umx_text memory =
        hazard->allocation ? words_block(hazard) : umx_text("ordinary host memory");
    words->summary = umx_text("A call failed because of the kind of memory that it was given.");
    words->evidence = umx_text("%s at %s returned error " COUNT " for %s.", hazard->call->text,
                               site_text(hazard->site), hazard->most, memory.text);
    words->names_sides = true;
    if (hazard->cause == CAUSE_REFUSED_HINT && process_has_one_memory(words->process))
        words->fix = umx_text("Remove the call. The CPU and the GPU have one memory here.");
    else if (hazard->cause == CAUSE_REFUSED_HINT)
        words->fix =
            umx_text("%s", is_system ? "Allocate it with hipMallocManaged, or run with HSA_XNACK=1."
                                     : "Only managed memory can be prefetched or advised. Remove "
                                       "the call, or allocate it with hipMallocManaged.");
    else if (call->kind == PARTY_FILL)
        words->fix = umx_text(
            "This call can fill only memory that HIP has allocated or registered, even with XNACK "
            "on. At %s, call memset or a kernel instead; or allocate with hipMallocManaged.",
            site_text(hazard->site));
    else
        words->fix = umx_text(
            "The call's arguments say that this is device memory, and it is not. At %s, give "
            "hipMemcpy the kind hipMemcpyDefault; or allocate with hipMalloc or hipMallocManaged.",
            site_text(hazard->site));
}

static struct umx_text bytes_used(const struct hazard *hazard, const struct party *party)
{
    uint64_t first = party->address, last = first + party->bytes - 1;
    if (first - hazard->base >= hazard->bytes || !hazard->allocation || !hazard->allocation->call)
        return umx_text("the addresses from " ADDRESS " to " ADDRESS, first, last);
    first -= hazard->base;
    last = MIN(last - hazard->base, hazard->bytes - 1);
    return first == last ? umx_text("byte " COUNT, first)
                         : umx_text("bytes from " COUNT " to " COUNT, first, last);
}

void words_false_sharing(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    const struct party *cpu = &hazard->sides[0], *gpu = &hazard->sides[1];
    words->summary = umx_text("Pages move back and forth, although the CPU and the GPU use "
                              "different bytes of them.");
    words->evidence =
        umx_text("In %s, %s uses %s%s. The CPU uses %s%s. No byte is used by both, but the "
                 "driver moves the %s around them as one piece.",
                 words_block(hazard).text, words_who(gpu, false).text, bytes_used(hazard, gpu).text,
                 words_where(gpu).text, bytes_used(hazard, cpu).text,
                 cpu->site ? umx_text(", first at %s", site_text(cpu->site)).text : "",
                 words_size(hazard->part).text);
    words->fix = umx_text("Move the bytes that the CPU uses out of the block from %s. Give them an "
                          "allocation of their own, for example from malloc or hipHostMalloc.",
                          site_text(hazard->allocation ? hazard->allocation->site : NULL));
    words->names_sides = true;
}

void words_redundant_copy(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    const struct party *copy = &hazard->sides[0], *other = &hazard->sides[1];
    bool repeats = hazard->cause == CAUSE_REPEATED_COPY;
    words->summary = umx_text("%s", repeats ? "A copy repeats data that has not changed."
                                            : "A copy is overwritten before anything reads it.");
    words->evidence =
        umx_text("%s made %s of %s in all. The first went %s %s. ", words_who(copy, false).text,
                 hazard->count == 1 ? "a needless copy"
                                    : umx_text(COUNT " needless copies", hazard->count).text,
                 words_size(hazard->amount).text, copy->way == PARTY_WRITES ? "to" : "from",
                 words_block(hazard).text);
    if (repeats)
        umx_text_add(&words->evidence, "Its source and its destination had been equal since %s.",
                     words_who(other, false).text);
    else
        umx_text_add(&words->evidence, "%s.",
                     words_sentence(words_deed(other, "all of it", false)).text);
    if (hazard->nanoseconds)
        umx_text_add(&words->evidence, " That costs %s, modelled at the rate of pinned memory.",
                     umx_text_seconds((double)hazard->nanoseconds / 1e9).text);
    words->fix = umx_text(repeats ? "Make the copy at %s only when the data have changed. For "
                                    "example, move it out of its loop."
                                  : "Remove the copy at %s.",
                          site_text(copy->site));
    words->names_sides = true;
}
