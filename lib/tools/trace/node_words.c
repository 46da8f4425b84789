#include "tools/trace/node_words.h"

#include "tools/trace/sites.h"

static struct umx_text why_no_fault(const struct hazard *hazard)
{
    struct gpu_call by = hazard->opened_by;
    struct record_gpu user = hazard->sides[0].gpu;
    if (!by.call)
        return umx_text("the runtime happens to have mapped it");
    struct umx_text call = umx_text("%s at %s", by.call->text, site_text(by.site));
    if (!strstr(by.call->text, "Enable"))
        return umx_text("%s has left it mapped for other GPUs", call.text);
    if (!record_gpus_differ(by.gpu, user))
        return umx_text("it is still mapped after hipDeviceDisablePeerAccess");
    return umx_text("%s, which was for GPU %u, has mapped it for the other GPUs too", call.text,
                    by.gpu.number);
}

static struct umx_text how_to_open(const struct hazard *hazard)
{
    const struct party *kernel = &hazard->sides[0];
    const char *launch = kernel->site ? site_text(kernel->site) : "that use";
    unsigned user = kernel->gpu.number, holder = hazard->holder.number;
    if (hazard->source == BLOCK_MAPPED)
        return umx_text("Call hipMemSetAccess on it for GPU %u before %s.", user, launch);
    if (hazard->source == BLOCK_IMPORTED)
        return umx_text("Call hipSetDevice(%u) before hipIpcOpenMemHandle.", user);
    if (hazard->source == BLOCK_POOLED)
        return umx_text("Call hipMemPoolSetAccess on its pool for GPU %u before %s.", user, launch);
    return umx_text("Call hipSetDevice(%u) and then hipDeviceEnablePeerAccess(%u, 0) before %s. "
                    "Each direction needs its own call.",
                    user, holder, launch);
}

void words_peer_access(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    unsigned user = hazard->sides[0].gpu.number;
    bool is_seen = hazard->cause != CAUSE_PEER_ARGUMENT;
    bool is_copy = !hazard->kernel || hazard->kernel->symbol->is_runtime;
    words->summary = umx_text("A %s %s another GPU's memory, and peer access is not enabled.",
                              is_copy ? "copy" : "kernel", is_seen ? "uses" : "may use");
    if (hazard->cause == CAUSE_PEER_FAULT)
        words->evidence = words_fault(hazard, words_place(hazard).text);
    else
        words->evidence =
            umx_text(is_seen ? "The emulator saw the kernel, on GPU %u, use the page at %s."
                             : "The kernel, on GPU %u, was given %s.",
                     user, words_place(hazard).text);
    if (hazard->cause == CAUSE_PEER_TOUCH || hazard->opened_by.call)
        umx_text_add(&words->evidence, " It %s fault only because %s. HIP does not promise that.",
                     is_seen ? "did not" : "may not", why_no_fault(hazard).text);
    words->fix = umx_text("%s If the %s was meant for GPU %u, call hipSetDevice(%u) before it, "
                          "or give it a stream of that GPU.",
                          how_to_open(hazard).text, is_copy ? "copy" : "kernel",
                          hazard->holder.number, hazard->holder.number);
}

void words_bouncing(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    words->summary = umx_text("The same pages move back and forth between GPUs.");
    words->evidence = umx_text(
        "The driver's events show pages of %s being taken from one GPU for another %s " COUNT
        " times, among GPUs %s. Each move passes through host memory. The driver keeps a "
        "block on one GPU at a time, so this happens even if they use different parts.",
        words_block(hazard).text, hazard->most == UINT8_MAX ? "at least" : "up to", hazard->most,
        words_gpus(hazard->allocation->holders).text);
    words->fix = umx_text(
        "Give each GPU a block of its own, and copy what they share with hipMemcpyPeerAsync. Or "
        "keep the pages where they are: call hipMemAdvise(p, bytes, "
        "hipMemAdviseSetPreferredLocation, owner) on each part, and hipMemAdvise(p, bytes, "
        "hipMemAdviseSetAccessedBy, device) for each other GPU that uses it.");
}

static void tell_both_updates(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    struct umx_text byte = words_byte(hazard, hazard->address);
    words->evidence = umx_text("%s. %s, and nothing orders the two.",
                               words_sentence(words_deed(&hazard->sides[1], byte.text, false)).text,
                               words_sentence(words_deed(&hazard->sides[0], "it", false)).text);
    words->names_sides = true;
}

/* The fix also warns about -munsafe-fp-atomics. Some GPUs would drop hardware FP atomics on the
 * fine-grained memory that it suggests. */
void words_shared_atomics(struct words *words)
{
    static const char *const fine_memory[UMX_FAMILIES + 1] = {
        [UMX_FAMILY_SYSTEM] = "remove its coarse-grain advice with hipMemAdviseUnsetCoarseGrain",
        [UMX_FAMILY_MANAGED] = "remove its coarse-grain advice with hipMemAdviseUnsetCoarseGrain",
        [UMX_FAMILY_REGISTERED] =
            "allocate it with hipHostMalloc(&p, bytes, hipHostMallocCoherent)",
        [UMX_FAMILY_PINNED] = "allocate it with hipHostMalloc(&p, bytes, hipHostMallocCoherent)",
        [UMX_FAMILY_DEVICE] =
            "allocate it with hipExtMallocWithFlags(&p, bytes, hipDeviceMallocFinegrained)",
        [UMX_FAMILIES] = "move it to fine-grained memory",
    };
    bool is_coarse = words->hazard->cause == CAUSE_COARSE_ATOMICS;
    words->summary = umx_text("Two GPUs update the same memory with atomics that are atomic only "
                              "within one GPU.");
    tell_both_updates(words);
    umx_text_add(&words->evidence, " %s The emulator gives the right result even so.",
                 is_coarse ? "On coarse-grained memory, every atomic has device scope."
                           : "An atomic without _system in its name has device scope.");
    words->fix = umx_text("Give each GPU a sum of its own, and add those up afterwards. Or ");
    if (is_coarse)
        umx_text_add(&words->fix, "%s, and ", fine_memory[words->family]);
    umx_text_add(&words->fix, "use atomicAdd_system or the other _system atomics.");
    if (words->process->platform->fine_fp_atomics == UMX_ATOMICS_LOST)
        umx_text_add(&words->fix, " For FP values, that needs a build without -munsafe-fp-atomics. "
                                  "With clang 22, also add -fatomic-fine-grained-memory.");
}

void words_narrowed_atomics(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    words->summary =
        umx_text("A system-scope atomic on host memory is atomic only within its GPU.");
    if (hazard->cause == CAUSE_PCIE_ATOMICS)
        tell_both_updates(words);
    else
        words->evidence = umx_text(
            "The emulator saw %s ask for system scope, one at %s. That matters if the CPU or "
            "another GPU updates it at the same time.",
            umx_text_count(hazard->amount, "update").text, words_place(hazard).text);
    umx_text_add(&words->evidence, " PCIe carries only integer add, exchange and compare-and-swap. "
                                   "Any other atomic crosses it as a load and a store.");
    words->fix =
        umx_text("Write the update as a loop of atomicCAS_system. Or give the GPU a sum of "
                 "its own in memory from hipMalloc, and add that in after the kernel.");
}

static struct umx_text ends_of_copies(const struct hazard *hazard)
{
    const struct staging *staging = &hazard->staging;
    struct umx_text host = umx_text("host memory"), device = words_block(hazard);
    if (staging->twin.call && staging->twin.site)
        host = umx_text("the block from %s at %s", staging->twin.call->text,
                        site_text(staging->twin.site));
    if (!staging->inward)
        return umx_text(", from %s to %s", device.text, host.text);
    if (staging->inward == hazard->count)
        return umx_text(", from %s to %s", host.text, device.text);
    return umx_text(": " COUNT " from %s to %s, and " COUNT " the other way", staging->inward,
                    host.text, device.text, hazard->count - staging->inward);
}

/* This price can differ from the Time table's. The published times are for whole calls, but the
 * emulator's clock stands still while the CPU works. */
static void price_copies(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    umx_text_add(
        &words->evidence,
        " That costs %s, modelled from the rates that are published for such memory on %s.",
        umx_text_seconds((double)hazard->nanoseconds / 1e9).text, words->process->platform->name);
    if (words->process->runtime.emulated[0])
        umx_text_add(&words->evidence, " %s",
                     hazard->staging.has_pageable
                         ? "Those rates include the CPU's copy of pageable memory into a staging "
                           "buffer, which the emulator's Time table leaves out."
                         : "The emulator's Time table has a model of its own, and can differ.");
}

static void remove_copies(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    const struct staging *staging = &hazard->staging;
    words->fix =
        umx_text("Use one block, unless you need both versions of the data. The CPU can "
                 "use memory from %s in place%s. Remove the copy at %s",
                 hazard->allocation->call->text,
                 words->family == UMX_FAMILY_DEVICE ? ", and kernels run fastest on it" : "",
                 site_text(hazard->sides[0].site));
    if (!staging->inward)
        umx_text_add(&words->fix,
                     ", and call hipStreamSynchronize there before the CPU reads that block.");
    else if (staging->inward == hazard->count)
        umx_text_add(&words->fix,
                     ", and let the CPU write that block once earlier kernels have ended.");
    else
        umx_text_add(&words->fix, " in both directions, and call hipStreamSynchronize there before "
                                  "the CPU reads or writes that block.");
    if (staging->is_twin_pinned)
        umx_text_add(&words->fix, " Or keep only the pinned block, which kernels can use too.");
}

void words_staging_copy(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    words->summary = umx_text("A copy goes between two blocks of the one memory that the CPU and "
                              "the GPU share.");
    words->evidence =
        umx_text("%s made %s of %s in all%s.", words_who(&hazard->sides[0], false).text,
                 hazard->count == 1 ? "a copy" : umx_text(COUNT " copies", hazard->count).text,
                 words_size(hazard->amount).text, ends_of_copies(hazard).text);
    if (hazard->nanoseconds)
        price_copies(words);
    remove_copies(words);
    words->names_sides = true;
}
