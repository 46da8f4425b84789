#include "tools/advise/omp_words.h"

#include "base/util.h"
#include "tools/advise/words.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name, *summary;
} ways[UMX_WAYS] = {
    [UMX_WAY_MAPS] = {"maps", "maps that copy"},
    [UMX_WAY_AUTOMATIC] = {"automatic", "automatic zero-copy"},
    [UMX_WAY_TARGET_DATA] = {"target-data", "maps that are kept by target data"},
    [UMX_WAY_UNIFIED] = {"unified", "unified shared memory"},
    [UMX_WAY_MAPS_XNACK] = {"maps-xnack", "maps that copy with XNACK on"},
};

const char *umx_way_name(enum umx_way way)
{
    return ways[way].name;
}

const char *umx_way_summary(enum umx_way way)
{
    return ways[way].summary;
}

const char *umx_way_environment(const struct umx_omp_job *job, enum umx_way way)
{
    if (!job->target.has_xnack)
        return "";
    if (way == UMX_WAY_MAPS || way == UMX_WAY_TARGET_DATA)
        return "HSA_XNACK=0";
    return way == UMX_WAY_AUTOMATIC && !umx_node_is_apu(&job->target)
               ? "HSA_XNACK=1 OMPX_APU_MAPS=1"
               : "HSA_XNACK=1";
}

struct umx_text umx_omp_span_words(struct umx_span span)
{
    struct umx_text least = umx_text_seconds(span.least), most = umx_text_seconds(span.most);
    if (!(span.most > 0))
        return umx_text("0 s");
    if (strcmp(least.text, most.text) == 0)
        return most;
    return span.least > 0 ? umx_text("%s to %s", least.text, most.text)
                          : umx_text("up to %s", most.text);
}

/** Such as "automatic zero-copy (HSA_XNACK=1)". */
static struct umx_text way_words(struct umx_omp_advice advice, enum umx_way way)
{
    const char *environment = umx_way_environment(advice.job, way);
    return environment[0] ? umx_text("%s (%s)", ways[way].summary, environment)
                          : umx_text("%s", ways[way].summary);
}

static struct umx_text time_of(struct umx_omp_advice advice, enum umx_way way)
{
    return umx_omp_span_words(advice.decision->ways[way].seconds);
}

static struct umx_text fix_words(struct umx_omp_advice advice)
{
    const struct umx_omp_decision *decision = advice.decision;
    if (decision->facts.has_faulted && decision->best < UMX_WAYS)
        return umx_text("Set HSA_XNACK=1, and trace again. The program requires unified shared "
                        "memory, so with XNACK off it ended in a GPU fault.");
    if (decision->facts.has_faulted)
        return umx_text("Mend the GPU fault that the trace reports, and trace again. The run ended "
                        "there, so no way can be priced.");
    const char *reason = decision->ways[decision->now].reason.text;
    if (decision->best == UMX_WAYS && decision->facts.has_wrong_maps)
        return umx_text("Mend the maps first, as the trace's findings say, and trace again. %s",
                        reason);
    if (decision->best == UMX_WAYS)
        return umx_text("No way is valid, and so neither is the present one, %s. %s",
                        way_words(advice, decision->now).text, reason);
    struct umx_text text = umx_text("Use %s", way_words(advice, decision->best).text);
    if (!decision->ways[decision->best].is_unpriced)
        umx_text_add(&text, ": %s [modelled]", time_of(advice, decision->best).text);
    umx_text_add(&text, ". The present way, %s, is not valid. %s", ways[decision->now].summary,
                 reason);
    return text;
}

static struct umx_text verdict_words(struct umx_omp_advice advice)
{
    const struct umx_omp_decision *decision = advice.decision;
    struct umx_text now = way_words(advice, decision->now);
    switch (decision->verdict) {
    case UMX_RULING_FIX:
        return fix_words(advice);
    case UMX_RULING_CHANGE:
        return umx_text("Use %s in place of %s. That saves %s of %s [modelled].",
                        way_words(advice, decision->best).text, ways[decision->now].summary,
                        umx_omp_span_words(decision->ways[decision->best].saved).text,
                        time_of(advice, decision->now).text);
    case UMX_RULING_UNSURE:
        return umx_text("The trace cannot tell whether to keep %s, which takes %s [modelled].",
                        now.text, time_of(advice, decision->now).text);
    case UMX_RULING_UNPRICED:
        return umx_text("The adviser cannot price %s, so it advises no change. %s", now.text,
                        decision->ways[decision->now].reason.text);
    default:
        return umx_text("Keep %s: %s [modelled]. No other way that can be priced gains 10%%.",
                        now.text, time_of(advice, decision->now).text);
    }
}

struct umx_text umx_omp_headline(struct umx_omp_advice advice)
{
    enum umx_way rival = advice.decision->rival;
    struct umx_text text = verdict_words(advice);
    if (advice.decision->verdict == UMX_RULING_CHANGE && umx_node_is_apu(&advice.job->target) &&
        !umx_way_copies(advice.decision->now))
        umx_text_add(
            &text,
            " That rests on one published rate of faults, so time both ways on the machine.");
    if (rival < UMX_WAYS)
        umx_text_add(&text, " It may be faster with %s, which takes %s.",
                     way_words(advice, rival).text, time_of(advice, rival).text);
    return text;
}

static void say(json_t *list, bool applies, const char *sentence)
{
    if (applies)
        json_array_append_new(list, umx_json_text(sentence));
}

json_t *umx_omp_steps(struct umx_omp_advice advice, enum umx_way way)
{
    const struct umx_omp_facts *facts = &advice.decision->facts;
    const char *environment = umx_way_environment(advice.job, way);
    bool needs_maps = facts->unmapped || facts->has_wrong_maps;
    json_t *steps = json_array();
    say(steps, facts->requires_unified && way != UMX_WAY_UNIFIED,
        "Remove `omp requires unified_shared_memory` from every file, and any compiler flag that "
        "forces it.");
    say(steps, !facts->requires_unified && way == UMX_WAY_UNIFIED,
        "Put `omp requires unified_shared_memory` in every file that has a target directive. The "
        "maps can stay.");
    say(steps, way == UMX_WAY_TARGET_DATA && needs_maps,
        "Map every array that kernels use, with `target data` around all its kernels or with "
        "`target enter data` and `target exit data`. A pointer that is kept inside a mapped array "
        "or struct needs a map of its own.");
    say(steps, way == UMX_WAY_TARGET_DATA && !needs_maps,
        "Keep each array that is listed below mapped from its first kernel to its last, with "
        "`target data` or "
        "with `target enter data` and `target exit data`. The maps inside can stay, and then copy "
        "nothing.");
    say(steps, way == UMX_WAY_TARGET_DATA,
        "Between kernels, put `target update from` before the CPU reads such an array, and `target "
        "update to` after it writes one. Name only the part that it uses.");
    if (environment[0])
        say(steps, true,
            umx_text("Run with %s. The build's --offload-arch must not end in :xnack%c.",
                     environment, umx_way_copies(way) ? '+' : '-')
                .text);
    return steps;
}

json_t *umx_omp_caveats(struct umx_omp_advice advice)
{
    const struct umx_omp_decision *decision = advice.decision;
    const struct umx_omp_facts *facts = &decision->facts;
    const struct umx_node *node = &advice.job->target;
    enum umx_way next = decision->best < UMX_WAYS ? decision->best : decision->now;
    bool switches = umx_way_copies(next) != umx_way_copies(decision->now);
    bool loses = node->platform->fine_fp_atomics != UMX_ATOMICS_SAFE && node->has_xnack;
    const char *cause = decision->ways[UMX_WAY_UNIFIED].cause;
    json_t *list = json_array();
    if (facts->has_faulted)
        return list;
    say(list, switches && facts->is_unchecked,
        "This trace did not check the maps, and a wrong one gives other results in the other mode. "
        "Trace a small run with --emulate and its checks before you switch.");
    say(list, loses && !umx_way_copies(next) && facts->is_unwitnessed,
        "This trace does not show atomics. Under zero-copy this GPU silently loses hardware FP "
        "atomics, such as those that -munsafe-fp-atomics gives [documented].");
    say(list,
        (next == UMX_WAY_UNIFIED) != facts->requires_unified &&
            (facts->has_declared || facts->requires_unified),
        "Under unified shared memory, kernels use the host's own `declare target` variables. In "
        "every other way the GPU has its own copy of each, which needs `target update`. Kernels' "
        "use of them is not priced.");
    say(list, loses && (!umx_way_copies(next) || (cause && strcmp(cause, "lost-atomics") == 0)),
        "This is for LLVM's runtime, which leaves the host's memory fine-grained. Under unified "
        "shared memory on an MI200, AMD's compilers make mapped memory coarse-grained, so that FP "
        "atomics on it work and the GPU can cache it [documented]. That depends on their release, "
        "and on OMPX_DISABLE_USM_MAPS.");
    say(list, umx_node_is_apu(node),
        "The GPU's first touch of each page is priced at the one published rate of faults. It is "
        "cheaper where the CPU has touched the page first, and allocating a map's copy is not "
        "priced. Both favour copies here.");
    say(list, advice.job->borrows_rates,
        "Where this GPU has no published rate, the times use an MI250X's.");
    say(list, advice.job->traced.platform != node->platform && !facts->is_unwitnessed,
        "Kernels' arithmetic is taken to be as fast as on the traced GPU.");
    say(list, facts->is_unwitnessed, "The times leave out kernels' arithmetic.");
    say(list, advice.job->has_others && umx_way_copies(next) == node->xnack,
        "HSA_XNACK also changes how HIP's managed memory behaves. The advice for HIP's allocations "
        "is for the present mode; add --xnack to see the other.");
    say(list, advice.job->given->stated & ~(unsigned)UMX_STATED_ATOMICS,
        "Of the options that describe a buffer, only --atomics and --shared apply to OpenMP.");
    return list;
}

json_t *umx_omp_doubt_words(unsigned doubts)
{
    static const struct {
        enum umx_omp_doubt doubt;
        const char *sentence;
    } rows[] = {
        {UMX_OMP_DOUBT_CPU,
         "The trace does not show whether the CPU touches some arrays between kernels, or how much "
         "of them. An emulated MI250X shows that for large arrays under zero-copy: trace with "
         "HSA_XNACK=1 OMPX_APU_MAPS=1 and --emulate."},
        {UMX_OMP_DOUBT_TRAFFIC,
         "The trace does not show the bytes that kernels move. The range is from a tenth of a pass "
         "to 100 passes in each kernel. Trace a small run with --emulate, and use --scale."},
        {UMX_OMP_DOUBT_HEAP,
         "Between 128 KiB and 32 MiB, malloc can put an array in the heap, whose pages stay on the "
         "host, or give it pages that migrate. A trace at the real size shows which."},
        {UMX_OMP_DOUBT_GRANULES,
         "A fault takes up to 2 MiB, whatever lies there, and addresses differ from run to run. "
         "That matters less with larger arrays; try --scale."},
        {UMX_OMP_DOUBT_COMPUTE,
         "A small run may not fill the GPU, so its kernels' arithmetic may take no longer when it "
         "grows. A larger trace narrows that."},
        {UMX_OMP_DOUBT_LOCKS,
         "With XNACK on, some ROCm releases take a fault for each copy of 1 MiB or more. An "
         "emulated trace of this GPU at the real size shows whether yours does."},
        {UMX_OMP_DOUBT_ROOM,
         "The arrays do not fit in the GPU together. The range is from no eviction to one for "
         "every kernel. To settle it, trace a small run with --emulate, and reduce --device-memory "
         "by the same factor as the arrays."},
    };
    json_t *list = json_array();
    for (size_t i = 0; i < UMX_COUNT(rows); i++)
        say(list, doubts & rows[i].doubt, rows[i].sentence);
    return list;
}

static struct umx_text copies_words(struct umx_omp_case at, const struct umx_omp_array *array)
{
    struct umx_omp_copies copies = umx_omp_copies_of(at, array);
    return umx_text("%s (%s)",
                    umx_words_counted(copies.in.count + copies.out.count, "copy", "copies").text,
                    umx_text_bytes(copies.in.bytes + copies.out.bytes).text);
}

static struct umx_text edit_words(struct umx_omp_case at, const struct umx_omp_array *array)
{
    const char *type = array->written.count == 0                         ? "to"
                       : array->copies_in.count > 0 || array->needs_maps ? "tofrom"
                                                                         : "from";
    if (!array->needs_maps && array->written.count > 0 && array->copies_out.count == 0)
        type = array->copies_in.count > 0 ? "to" : "alloc";
    bool stays_remapped =
        !array->needs_maps && !array->needless_in.known && !array->doubtful_in.known;
    if (stays_remapped && array->written.count == 0)
        return umx_text("No kernel writes it, so give it map(to:). That saves %s back.",
                        umx_words_counted(array->needless_out.count, "copy", "copies").text);
    struct umx_text text = umx_text("Map it once with map(%s:)", type);
    if (array->remapped_at[0] && !array->needs_maps)
        umx_text_add(&text, ", around the loop or the calls that reach %.100s", array->remapped_at);
    struct umx_omp_case low = at;
    low.ends = 0;
    if (umx_omp_turns_of(low, array) > 0)
        umx_text_add(&text, ", and update it for the CPU's %s",
                     umx_words_counted(umx_omp_turns_of(low, array), "turn", "turns").text);
    else if (umx_omp_turns_of(at, array) > 0)
        umx_text_add(&text, ", and update it only if the CPU uses it between kernels");
    struct umx_omp_case written = at;
    written.way = UMX_WAY_MAPS;
    if (!array->needs_maps)
        umx_text_add(&text, ". As written, its maps make %s", copies_words(written, array).text);
    umx_text_add(&text, ".");
    return text;
}

static struct umx_text in_place_words(struct umx_omp_case at, const struct umx_omp_array *array)
{
    double turns = umx_omp_turns_of(at, array);
    if (umx_node_is_apu(&at.job->target))
        return umx_text("Under zero-copy its pages fault at the GPU's first touch, and kernels "
                        "stream it more slowly than a copy.");
    if (!umx_omp_migrates(at, array))
        return umx_text("Under zero-copy it stays on the host, as %s does, and every kernel "
                        "reaches it over the link.",
                        strcmp(array->place, "fixed") == 0    ? "the stack or static data"
                        : strcmp(array->place, "pinned") == 0 ? "pinned memory"
                                                              : "the heap");
    if (turns == 0)
        return umx_text("Under zero-copy faults bring it to the GPU, far more slowly than a copy.");
    return umx_text("Under zero-copy the CPU takes pages of it back up to %s, and faults fetch "
                    "them again.",
                    umx_words_counted(turns, "time", "times").text);
}

struct umx_text umx_omp_array_words(struct umx_omp_advice advice, const struct umx_omp_array *array,
                                    enum umx_way faster, enum umx_way slower)
{
    struct umx_omp_case at = {advice.job, advice.decision->busiest, slower, UMX_OMP_DOUBTS};
    struct umx_text text = {""};
    if (!umx_way_copies(slower))
        text = in_place_words(at, array);
    else if (faster != UMX_WAY_TARGET_DATA)
        text = umx_text("Its maps make %s.", copies_words(at, array).text);
    at.way = UMX_WAY_TARGET_DATA;
    bool is_edited = array->needs_maps || array->needless_in.known || array->needless_out.known ||
                     array->doubtful_in.known || array->doubtful_out.known;
    if (faster == UMX_WAY_TARGET_DATA && is_edited)
        umx_text_list(&text, " ", edit_words(at, array).text);
    return text;
}
