#include "tools/advise/workload.h"

#include "base/util.h"
#include "core/choose/rank.h"

#include <math.h>
#include <string.h>

/* Where nothing counted them, a kernel is taken to make between so many passes. */
#define FEWEST_PASSES 0.1
#define MOST_PASSES 100

/* From this share of evicted bytes on, a block is priced as one that does not fit. */
#define THRASHING 0.25

#define MOST_BYTES 1e18

static void assume(struct umx_case *out, const char *what)
{
    out->assumed[out->assumptions++] = what;
}

static double count_of(umx_copies copies)
{
    return copies.whole + copies.parts;
}

static bool has_copies(const struct umx_seen *seen)
{
    return count_of(seen->in) + count_of(seen->out) > 0;
}

/* The CPU's use of a device block shows as copies. A copy before or after all steps is no step. */
static void take_copies_as_cpu(struct umx_seen *seen, struct umx_case *out)
{
    double ins = count_of(seen->in), outs = count_of(seen->out), most = fmax(ins, outs);
    bool writes = ins > 0 && 2 * ins >= most, reads = outs > 0 && 2 * outs >= most;
    seen->work.cpu = (writes ? UMX_USE_WRITE : 0) | (reads ? UMX_USE_READ : 0);
    if (seen->copies_are_rough)
        seen->work.steps = (uint64_t)fmax((double)seen->work.steps, round(most));
    seen->known |= UMX_STATED_CPU | (most > 0 ? UMX_STATED_STEPS : 0u);
    assume(out, most > 0 ? "the CPU's use is what the copies show" : "the CPU does not use it");
}

/* One copy of the whole block brings in the initial data, or takes out the results. Each further
 * copy counts as a turn of the CPU. */
static double bytes_between_steps(umx_copies copies, double block_bytes)
{
    return fmax(copies.whole - 1, 0) * block_bytes + copies.parts * copies.part_bytes;
}

static double fraction_copied(const struct umx_seen *seen)
{
    double bytes = fmax(bytes_between_steps(seen->in, seen->lead_bytes),
                        bytes_between_steps(seen->out, seen->lead_bytes));
    return seen->work.steps > 1 ? fmin(bytes / (double)(seen->work.steps - 1) / seen->lead_bytes, 1)
                                : 0;
}

/* Scalar loads and atomics are not counted, and move next to nothing. */
static void take_counts(struct umx_seen *seen, bool on_device)
{
    umx_workload *work = &seen->work;
    if (seen->swept > 0) {
        work->read_bytes = fmin(seen->read / seen->swept * (double)work->bytes, MOST_BYTES);
        work->written_bytes = fmin(seen->written / seen->swept * (double)work->bytes, MOST_BYTES);
        work->read_bytes += work->read_bytes + work->written_bytes == 0;
    }
    if (has_copies(seen))
        work->cpu_fraction = fmax(work->cpu_fraction, fraction_copied(seen));
    /* Kernels may touch only a part of the block while the CPU touches all of it. */
    if (work->cpu_fraction == 0 && work->fraction > 0 && work->fraction < 1)
        work->cpu_fraction = 1;
    if (on_device) {
        work->copies_in = seen->in;
        work->copies_out = seen->out;
    }
}

double umx_scale_of(const struct umx_given *given, double bytes)
{
    return bytes < UMX_PAGE_BYTES ? 1 : given->scale;
}

/* A part that is a scalar, or the one page that holds it, does not grow with its array. */
static double grown_part(double bytes, double factor, double limit)
{
    return fmin(bytes <= UMX_PAGE_BYTES ? bytes : bytes * factor, limit);
}

static void resize(umx_workload *work, double bytes)
{
    double before = fmax((double)work->bytes, 1), factor = bytes / before;
    if (bytes == (double)work->bytes)
        return;
    work->bytes = (size_t)bytes;
    work->read_bytes = fmin(work->read_bytes * factor, MOST_BYTES);
    work->written_bytes = fmin(work->written_bytes * factor, MOST_BYTES);
    work->cpu_fraction = work->cpu_fraction < 1
                             ? grown_part(round(work->cpu_fraction * before), factor, bytes) / bytes
                             : 1;
    work->copies_in.part_bytes = grown_part(work->copies_in.part_bytes, factor, bytes);
    work->copies_out.part_bytes = grown_part(work->copies_out.part_bytes, factor, bytes);
}

static void take_size(umx_workload *work, const struct umx_given *given)
{
    double bytes = (double)work->bytes;
    resize(work, given->stated & UMX_STATED_BYTES
                     ? (double)given->work.bytes
                     : fmin(ceil(bytes * umx_scale_of(given, bytes)), MOST_BYTES));
}

#define STATES_KERNELS (UMX_STATED_GPU | UMX_STATED_PASSES | UMX_STATED_FRACTION)

/* If the user states how the CPU or the GPU uses the block, that replaces what the trace
 * counted. */
static void take_stated(struct umx_seen *seen, const umx_workload *given, unsigned stated)
{
    umx_workload *work = &seen->work;
    work->steps = stated & UMX_STATED_STEPS ? given->steps : work->steps;
    work->cpu = stated & UMX_STATED_CPU ? given->cpu : work->cpu;
    work->gpu = stated & UMX_STATED_GPU ? given->gpu : work->gpu;
    work->passes = stated & UMX_STATED_PASSES ? given->passes : work->passes;
    work->fraction = stated & UMX_STATED_FRACTION ? given->fraction : work->fraction;
    work->atomics = stated & UMX_STATED_ATOMICS ? given->atomics : work->atomics;
    if (stated & STATES_KERNELS)
        work->read_bytes = work->written_bytes = 0;
    if (stated & (UMX_STATED_STEPS | UMX_STATED_CPU))
        work->copies_in = work->copies_out = (umx_copies){0};
    seen->known |= stated;
}

static void fill_gaps(struct umx_seen *seen, struct umx_case *out)
{
    static const struct {
        unsigned part;
        const char *assumption;
    } gaps[] = {
        {UMX_STATED_STEPS,
         "the CPU uses it only once, before all the kernels (--steps gives more)"},
        {UMX_STATED_CPU, "the CPU reads and writes it"},
        {UMX_STATED_GPU, "the GPU reads and writes it"},
        {UMX_STATED_FRACTION, "a pass touches all of it"},
    };
    for (size_t i = 0; i < UMX_COUNT(gaps); i++)
        if (!(seen->known & gaps[i].part))
            assume(out, gaps[i].assumption);
    umx_workload *work = &seen->work;
    work->cpu = seen->known & UMX_STATED_CPU ? work->cpu : UMX_USE_READWRITE;
    work->gpu = seen->known & UMX_STATED_GPU ? work->gpu : UMX_USE_READWRITE;
    work->fraction = seen->known & UMX_STATED_FRACTION ? work->fraction : 1;
}

/* If the trace shows no steps, --steps N spreads its kernels evenly over N steps. Otherwise --steps
 * changes the length of the run. */
static double passes_of(const struct umx_seen *seen, const struct umx_given *given)
{
    double all = seen->all_passes > 0 ? seen->all_passes : seen->launches;
    if (!(seen->known & UMX_STATED_STEPS) && (given->stated & UMX_STATED_STEPS))
        return fmax(all / (double)given->work.steps, 1);
    return all > 0 ? all / (double)seen->work.steps : 1;
}

static void find_doubts(const struct umx_seen *seen, unsigned stated, struct umx_case *out)
{
    const umx_workload *work = &seen->work;
    bool counted = work->read_bytes + work->written_bytes > 0;
    out->least_traffic = out->most_traffic = 1;
    out->most_steps = seen->known & UMX_STATED_STEPS ? 0 : seen->most_steps;
    if (!(stated & UMX_STATED_STEPS))
        out->most_steps = fmax(out->most_steps, seen->unwatched_steps);
    if (counted || (stated & UMX_STATED_PASSES))
        return;
    assume(out, "each kernel makes one pass");
    out->least_traffic = seen->known & UMX_STATED_FRACTION ? 1 : FEWEST_PASSES;
    out->most_traffic = MOST_PASSES;
}

/* The evictions of a run say nothing of another size, or of another GPU. */
static void allow_for_evictions(const struct umx_seen *seen, const struct umx_given *given,
                                struct umx_case *out)
{
    const umx_workload *asked = &given->work;
    if (!(seen->evictions > 0) || asked->target || asked->profile || asked->device_memory ||
        (given->stated & UMX_STATED_BYTES) || given->scale < 1)
        return;
    out->is_crowded = seen->evictions < THRASHING;
    if (out->is_crowded)
        return;
    assume(out, "it does not fit in the GPU beside the other buffers, since it was evicted again "
                "and again");
    out->node.device_bytes = (size_t)fmax(floor((double)seen->work.bytes * seen->work.fraction), 1);
}

static const struct umx_strategy *current_strategy(const struct umx_seen *seen)
{
    enum umx_family family = umx_kinds[seen->kind].family;
    if (family == UMX_FAMILY_DEVICE)
        return umx_strategy_named(!has_copies(seen) ? "device"
                                  : seen->pageable  ? "copy-pageable"
                                                    : "copy-pinned");
    return umx_strategy_of(seen->kind, seen->prefetched && family == UMX_FAMILY_MANAGED);
}

/* A trace from a real GPU does not show atomics. So the advised strategy has to be safe for every
 * atomic that is safe with the present one. */
static unsigned safe_now(const struct umx_case *out)
{
    umx_workload work = out->work;
    unsigned safe = 0;
    for (unsigned update = UMX_UPDATE_INT; update <= UMX_UPDATE_F64; update <<= 1) {
        work.possible_atomics = update;
        struct umx_route route = umx_route_of(&out->node, &work, out->now);
        const char *cause = umx_rules_apply(&route).cause;
        safe |= cause && strcmp(cause, "lost-atomics") == 0 ? 0 : update;
    }
    return safe;
}

/* No memory that the CPU can use during a kernel is safe for every atomic. So a block with --shared
 * is assumed to have no atomics. */
static void allow_for_atomics(struct umx_case *out)
{
    if (!out->work.shared)
        out->work.possible_atomics = safe_now(out);
    assume(out, out->work.shared ? "it takes no atomics"
                                 : "kernels might use any atomic operation that is safe on it now "
                                   "(--atomics none rules them out)");
}

static void complete(struct umx_seen *seen, const struct umx_given *given, struct umx_case *out)
{
    umx_workload *work = &seen->work;
    enum umx_family family = umx_kinds[seen->kind].family;
    bool on_device = family == UMX_FAMILY_DEVICE;
    if (on_device && !work->cpu && (has_copies(seen) || !(seen->known & UMX_STATED_CPU)))
        take_copies_as_cpu(seen, out);
    if (on_device && seen->copies_are_rough && has_copies(seen))
        assume(out, "its copies have the average size, because the trace gives only their totals");
    work->steps += work->steps == 0;
    work->passes = passes_of(seen, given);
    take_counts(seen, on_device);
    take_size(work, given);
    take_stated(seen, &given->work, given->stated);
    fill_gaps(seen, out);
    if (seen->suspected && !(given->stated & UMX_STATED_ATOMICS))
        assume(out,
               "kernels use hardware FP atomics on it, because the trace warns that they might");
    work->shared = given->work.shared && work->cpu && work->gpu;
    work->keep_allocator = given->work.keep_allocator &&
                           (family == UMX_FAMILY_SYSTEM || family == UMX_FAMILY_REGISTERED);
}

/* As in a port that changed only the allocator. The CPU may touch the block directly as well, in
 * the same turns, which a trace cannot tell. */
static bool has_own_copies(const struct umx_seen *seen)
{
    const umx_workload *work = &seen->work;
    return umx_kinds[seen->kind].family != UMX_FAMILY_DEVICE && has_copies(seen) &&
           (seen->is_filled || !(work->cpu & UMX_USE_WRITE)) &&
           (seen->is_fetched || !(work->cpu & UMX_USE_READ)) &&
           count_of(seen->in) + count_of(seen->out) + 1 >= (double)work->steps;
}

/* HIP can leave to the CPU the copies of a block on the host. The GPU could fault on them. */
static bool copies_may_start_to_fault(const struct umx_seen *seen, const struct umx_node *node)
{
    return node->xnack && seen->pageable && !seen->malloc_faults;
}

umx_status umx_case_of(struct umx_case *out, const struct umx_seen *seen,
                       const struct umx_given *given, const struct umx_node *node)
{
    struct umx_seen whole = *seen;
    *out = (struct umx_case){.node = *node,
                             .kind = seen->kind,
                             .now = current_strategy(seen),
                             .kernel_seconds = seen->kernel_seconds *
                                               umx_scale_of(given, (double)seen->work.bytes),
                             .users = seen->users,
                             .has_copies = has_copies(seen),
                             .weight = umx_seen_weight(seen)};
    complete(&whole, given, out);
    find_doubts(&whole, given->stated, out);
    allow_for_evictions(&whole, given, out);
    out->work = whole.work;
    out->keeps_copies = has_own_copies(&whole) && !copies_may_start_to_fault(&whole, node);
    umx_status status = umx_workload_settle(&out->work);
    if (!status && !(whole.known & UMX_STATED_ATOMICS))
        allow_for_atomics(out);
    out->node.has_peers = seen->users.is_shared;
    return status;
}
