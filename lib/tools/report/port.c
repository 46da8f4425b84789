/* What changes when a program moves from one machine to another. */
#include "base/list.h"
#include "core/platform/kinds.h"
#include "tools/report/draft.h"

#include <stdlib.h>
#include <string.h>

struct move {
    const struct umx_shown *from, *to;
    struct umx_card *card;
};

/* What a kind does in one respect and one mode. */
struct behaviour {
    const char *is; /* Such as "fatal" or "kept"; NULL if it was not surveyed. */
    bool hazard, documented;
};

static struct behaviour access_of(umx_access seen, umx_access documented)
{
    static const char *const words[] = {[UMX_ACCESS_LOCAL] = "local",
                                        [UMX_ACCESS_ZERO_COPY] = "zero-copy",
                                        [UMX_ACCESS_MIGRATE] = "a migration",
                                        [UMX_ACCESS_FAULT] = "fatal"};
    umx_access access = seen ? seen : documented;
    return (struct behaviour){words[access], access == UMX_ACCESS_FAULT, !seen && documented};
}

static struct behaviour gpu_access(struct umx_rows rows)
{
    const struct umx_row *row = umx_rows_last(WHERE(rows, .probe = "placement"));
    return access_of(row->gpu_access, row->documented.gpu_access);
}

static struct behaviour cpu_access(struct umx_rows rows)
{
    const struct umx_row *row = umx_rows_last(WHERE(rows, .probe = "placement"));
    return access_of(row->cpu_access, row->documented.cpu_access);
}

static struct behaviour atomics(struct umx_rows rows)
{
    struct umx_rows global = WHERE(rows, .probe = "atomics", .space = "global");
    if (umx_rows_count(WHERE(global, .correct = UMX_NO)))
        return (struct behaviour){.is = "LOST", .hazard = true};
    return (struct behaviour){.is = umx_rows_count(WHERE(global, .correct = UMX_YES)) ? "kept"
                                                                                      : NULL};
}

static struct behaviour fp_atomics(struct umx_rows rows)
{
    struct behaviour single = atomics(WHERE(rows, .method = "hardware", .type = "f32"));
    struct behaviour twice = atomics(WHERE(rows, .method = "hardware", .type = "f64"));
    return !single.is || twice.hazard ? twice : single;
}

static struct behaviour integer_atomics(struct umx_rows rows)
{
    return atomics(WHERE(rows, .type = "u32"));
}

static const char *const flag_words[] = {[UMX_NO] = "not seen", [UMX_YES] = "seen"};

static struct behaviour flags(struct umx_rows rows)
{
    return (struct behaviour){
        .is = flag_words[umx_rows_last(WHERE(rows, .probe = "coherence"))->coherent]};
}

static const struct respect {
    const char *subject, *is, *was;
    struct behaviour (*look)(struct umx_rows rows);
    bool hazards_apart; /* They get one sentence of their own. */
} respects[] = {
    {"Hardware FP atomics on", "are", "they were", fp_atomics, true},
    {"Integer atomics on", "are", "they were", integer_atomics, false},
    {"A GPU access to", "is", "it was", gpu_access, false},
    {"A CPU access to", "is", "it was", cpu_access, false},
    {"While a kernel runs, flags in", "are", "they were", flags, false},
};

/* All zero if nothing changes. */
struct change {
    struct behaviour before, after;
};

static struct behaviour look(const struct umx_shown *machine, const struct respect *respect,
                             umx_kind kind, bool xnack)
{
    return respect->look(WHERE(machine->rows, .kind = umx_kind_name(kind),
                               .xnack = umx_flag_of(xnack && machine->has_xnack)));
}

/* A hazard is reported even if the first machine was not surveyed for it. */
static struct change change_of(const struct move *move, const struct respect *respect,
                               umx_kind kind, bool xnack)
{
    struct change change = {look(move->from, respect, kind, xnack),
                            look(move->to, respect, kind, xnack)};
    bool told = change.before.is ? change.after.is && strcmp(change.before.is, change.after.is) != 0
                                 : change.after.hazard;
    return told ? change : (struct change){0};
}

static const char *basis_mark(struct behaviour behaviour)
{
    return behaviour.documented ? " [documented]" : "";
}

/* "is fatal; it was local", or "" for no change. */
static struct umx_text change_text(const struct respect *respect, struct change change)
{
    if (!change.after.is)
        return umx_text("%s", "");
    struct umx_text text =
        umx_text("%s %s%s; ", respect->is, change.after.is, basis_mark(change.after));
    if (change.before.is)
        umx_text_add(&text, "%s %s%s", respect->was, change.before.is, basis_mark(change.before));
    else
        umx_text_add(&text, "that was not surveyed before");
    return text;
}

/* The kinds that change in one way. */
struct sentence {
    struct umx_text kinds, ending;
    bool hazard;
};

struct sentences {
    struct sentence *items;
    size_t count;
};

static void add_kind(struct sentences *list, umx_kind kind, struct umx_text ending, bool hazard)
{
    size_t at = 0;
    while (at < list->count && strcmp(list->items[at].ending.text, ending.text) != 0)
        at++;
    if (at == list->count)
        *UMX_APPEND(list->items, list->count) = (struct sentence){{""}, ending, hazard};
    umx_text_list(&list->items[at].kinds, ", ", umx_kind_name(kind));
}

static void gather_kind(struct sentences *list, const struct move *move,
                        const struct respect *respect, umx_kind kind)
{
    struct change changes[] = {change_of(move, respect, kind, false),
                               change_of(move, respect, kind, true)};
    struct umx_text texts[] = {change_text(respect, changes[0]), change_text(respect, changes[1])};
    bool alike = strcmp(texts[0].text, texts[1].text) == 0;
    for (int mode = 0; mode < (alike ? 1 : 2); mode++) {
        bool hazard = changes[mode].after.hazard;
        if (!changes[mode].after.is || (hazard && respect->hazards_apart))
            continue;
        add_kind(list, kind,
                 alike ? texts[mode]
                       : umx_text("with XNACK %s %s", umx_mode_names[mode], texts[mode].text),
                 hazard);
    }
}

/* Kinds that change in one way share a sentence, and so do modes. */
static void add_changes(const struct move *move, const struct respect *respect)
{
    struct sentences list = {0};
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++)
        gather_kind(&list, move, respect, kind);
    for (size_t i = 0; i < list.count; i++) {
        const struct sentence *sentence = &list.items[i];
        struct umx_text text = umx_text("%s %s memory %s.", respect->subject, sentence->kinds.text,
                                        sentence->ending.text);
        umx_card_add(
            move->card,
            (struct umx_remark){.text = text.text, .tone = sentence->hazard ? UMX_BAD : UMX_PLAIN});
    }
    free(list.items);
}

/* These get one sentence, since they have one cause and one cure. */
static void add_lost_fp_atomics(const struct move *move, const struct respect *respect)
{
    struct umx_text lost = {""}, kept = {""};
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++) {
        struct change off = change_of(move, respect, kind, false);
        struct change on = change_of(move, respect, kind, true);
        if (!off.after.hazard && !on.after.hazard)
            continue;
        umx_text_list(&lost, ", ", umx_kind_name(kind));
        if (off.after.hazard != on.after.hazard)
            umx_text_add(&lost, " (XNACK %s)", umx_mode_names[on.after.hazard]);
        if ((on.after.hazard ? on : off).before.is)
            umx_text_list(&kept, ", ", umx_kind_name(kind));
    }
    if (!lost.text[0])
        return;
    struct umx_text text = umx_text("Hardware FP atomics are LOST on %s memory; ", lost.text);
    if (kept.text[0])
        umx_text_add(&text, "they were kept on %s.", kept.text);
    else
        umx_text_add(&text, "that was not surveyed before.");
    umx_text_add(&text, " -munsafe-fp-atomics and unsafeAtomicAdd make such atomics. Build without "
                        "them, or add into coarse-grained memory.");
    if (umx_machine_hip_major(&move->to->survey.machine) >= 7)
        umx_text_add(&text, " With clang 22, that build also needs -fatomic-fine-grained-memory.");
    umx_card_add(move->card, (struct umx_remark){.text = text.text, .tone = UMX_BAD});
}

/* One figure may be measured and the other modelled, so each has its basis and there is no ratio.
 */
static void add_rate(const struct move *move, const char *subject, struct umx_row like)
{
    const struct umx_row *rows[2];
    bool alike = umx_rates_to_compare((struct umx_shown[]){*move->from, *move->to}, 2, &like, rows);
    if (rows[0]->known && rows[1]->known)
        umx_card_say(move->card,
                     umx_text("%s: %s [%s]; it was %s [%s].%s", subject,
                              umx_rate_text(rows[1]).text, move->to->basis,
                              umx_rate_text(rows[0]).text, move->from->basis,
                              alike ? "" : " The surveys share no size, and rates grow with size.")
                         .text);
}

static void add_rates(const struct move *move)
{
    static const struct {
        const char *subject, *name, *kind;
        enum umx_flag xnack;
    } rates[] = {
        {"The GPU reads its own memory", "read", "device", UMX_UNSET},
        {"It reads pinned memory in place", "read", "pinned", UMX_UNSET},
        {"It reads managed memory with XNACK off", "read", "managed", UMX_NO},
        {"It reads managed memory with XNACK on", "read", "managed", UMX_YES},
        {"Its first touch of managed memory with XNACK on", "gpu-first-touch", "managed", UMX_YES},
        {"A copy from pinned memory", "copy-to-device", "pinned", UMX_UNSET},
    };
    for (size_t i = 0; i < UMX_COUNT(rates); i++)
        if (!rates[i].xnack || (move->from->has_xnack && move->to->has_xnack))
            add_rate(move, rates[i].subject,
                     (struct umx_row){
                         .name = rates[i].name, .kind = rates[i].kind, .xnack = rates[i].xnack});
}

static bool has_one_memory(const struct umx_shown *machine)
{
    return machine->survey.machine.gpu.shared_memory == UMX_YES;
}

static void add_memory_model(const struct move *move)
{
    if (has_one_memory(move->to) && !has_one_memory(move->from))
        umx_card_say(move->card,
                     "The CPU and the GPU now share one memory. Nothing migrates, so prefetches "
                     "gain nothing. Copies between host and device blocks still take time, and one "
                     "hipMalloc block that both sides use needs none [documented].");
    if (has_one_memory(move->from) && !has_one_memory(move->to))
        umx_card_say(move->card,
                     "The GPU now has a memory of its own. A block that both sides used in place "
                     "needs copies or prefetches, or one side uses it across the link "
                     "[documented].");
}

static void add_build(const struct move *move)
{
    struct umx_text before = umx_gpu_processor(&move->from->survey.machine.gpu);
    struct umx_text after = umx_gpu_processor(&move->to->survey.machine.gpu);
    if (move->to->has_xnack && !move->from->has_xnack)
        umx_card_say(move->card,
                     "There is now an XNACK mode, set by HSA_XNACK, and the build has to suit it.");
    else if (move->to->has_xnack && strcmp(before.text, after.text) != 0)
        umx_card_say(move->card,
                     umx_text("Kernels have to be built for %s; those for %s do not load.",
                              after.text, before.text)
                         .text);
}

/* A survey can see such a flag by luck, which is no reason to rely on it. */
static void add_lucky_flags(const struct move *move, const struct respect *respect)
{
    bool is_new = false;
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++)
        for (int xnack = 0; xnack < 2 && umx_kinds[kind].grain == UMX_GRAIN_COARSE; xnack++)
            is_new |= change_of(move, respect, kind, xnack).after.is == flag_words[UMX_YES];
    if (is_new)
        umx_card_say(move->card, "HIP does not promise that for coarse-grained memory, so keep "
                                 "flags in fine-grained memory [documented].");
}

static bool ran(const struct umx_shown *machine, umx_kind kind)
{
    return umx_rows_count(WHERE(machine->rows, .kind = umx_kind_name(kind), .status = UMX_ROW_OK));
}

static void add_uncompared(const struct move *move)
{
    struct umx_text kinds = {""};
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++)
        if (ran(move->from, kind) != ran(move->to, kind))
            umx_text_list(&kinds, ", ", umx_kind_name(kind));
    if (kinds.text[0])
        umx_card_add(move->card, (struct umx_remark){
                                     .text = umx_text("Ran on one side only: %s.", kinds.text).text,
                                     .tone = UMX_QUIET});
}

static void add_move(struct umx_page *page, const struct umx_shown *from,
                     const struct umx_shown *to)
{
    struct umx_text title = umx_text("What changes from %s [%s] to %s [%s]", from->name,
                                     from->basis, to->name, to->basis);
    struct move move = {from, to, umx_page_card(page, (struct umx_card){.title = title.text})};
    add_memory_model(&move);
    for (size_t i = 0; i < UMX_COUNT(respects); i++) {
        if (respects[i].hazards_apart)
            add_lost_fp_atomics(&move, &respects[i]);
        add_changes(&move, &respects[i]);
        if (respects[i].look == flags)
            add_lucky_flags(&move, &respects[i]);
    }
    add_build(&move);
    if (move.card->count == 0)
        umx_card_say(move.card, "No behaviour that both surveys cover changes.");
    add_rates(&move);
    add_uncompared(&move);
}

/* The move starts from the NVIDIA machine, or if there is none, from the first file's machine. */
void umx_draft_port(struct umx_draft *draft)
{
    size_t from = 0;
    for (size_t i = draft->count; i-- > 0;)
        if (umx_machine_is_cuda(&draft->machines[i].survey.machine))
            from = i;
    for (size_t to = 0; to < draft->count; to++)
        if (to != from)
            add_move(draft->page, &draft->machines[from], &draft->machines[to]);
}
