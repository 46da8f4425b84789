#include "tools/advise/commands.h"

#include "base/json.h"
#include "base/text.h"
#include "base/util.h"
#include "tools/render/terminal.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* A command has to stay short enough to read, and to fit in a text. */
enum { MOST_TRIED = 16, MOST_NAME_BYTES = 2048 };

/** The sites of one command. */
struct trials {
    struct {
        const char *site, *strategy;
    } items[MOST_TRIED];
    size_t count, name_bytes;
    bool drops_copies; /**< Only the emulator can. */
    bool pins; /**< The advice for some site is to copy from pinned memory, in place of malloc's. */
};

static struct umx_text quoted(const char *word)
{
    return word[0] == '-' && !word[strspn(word, "-_=.,abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQ"
                                                "RSTUVWXYZ0123456789")]
               ? umx_text("%s", word)
               : umx_text_quote(word);
}

/* The emulator is asked for only where it ran the trace, and has the GPU that the advice is for. */
static bool emulates(const struct umx_node *node, const json_t *trace)
{
    return json_is_true(json_object_get(json_object_get(trace, "machine"), "emulated")) &&
           node->platform->specs.is_emulated;
}

static struct umx_text emulator_options(const struct umx_node *node, const json_t *trace)
{
    struct umx_text text = umx_text(" --emulate");
    if (strcasecmp(node->platform->name, "mi250x") != 0)
        umx_text_add(&text, " --platform %s", node->platform->name);
    int gpus = (int)fmin(umx_trace_gpus(trace), node->platform->specs.node_gpus);
    if (gpus > 1)
        umx_text_add(&text, " --gpus %d", gpus);
    if (node->device_bytes && (double)node->device_bytes < umx_node_usual_room(node) - UMX_GIB)
        umx_text_add(&text, " --device-memory %zu", node->device_bytes);
    return text;
}

struct umx_text umx_command_emulator(const struct umx_node *node, const json_t *trace)
{
    return emulates(node, trace) ? emulator_options(node, trace) : umx_text("%s", "");
}

static struct umx_text command_start(const struct trials *trials, const struct umx_node *node,
                                     const json_t *trace)
{
    return umx_text("%sumx try%s",
                    !node->has_xnack ? ""
                    : node->xnack    ? "HSA_XNACK=1 "
                                     : "HSA_XNACK=0 ",
                    trials->drops_copies ? emulator_options(node, trace).text
                                         : umx_command_emulator(node, trace).text);
}

static bool is_gfx942(const char *processor)
{
    return processor && strcmp(processor, "gfx942") == 0;
}

void umx_command_add_needs(json_t *answer, const struct umx_node *node, const json_t *trace)
{
    const struct umx_platform *traced = umx_trace_platform(trace);
    if (json_array_size(json_object_get(answer, "commands")) > 0 && is_gfx942(node->processor) &&
        !(traced && is_gfx942(traced->specs.processor)))
        umx_json_set_text(answer, "commands_need",
                          "This needs ROCm 6 or later, also on the emulator. First build the "
                          "program with --offload-arch=gfx942.");
}

void umx_command_print_needs(const json_t *answer, FILE *stream)
{
    if (json_object_get(answer, "commands_need"))
        umx_paragraph(stream, "  ", umx_json_get_text(answer, "commands_need"));
}

struct umx_text umx_command_program(const json_t *trace)
{
    const json_t *words = json_object_get(json_object_get(trace, "program"), "command"), *word;
    struct umx_text text = {""};
    size_t i;
    json_array_foreach (words, i, word)
        umx_text_list(&text, " ", quoted(json_is_string(word) ? json_string_value(word) : "").text);
    return text.text[0] ? text : umx_text("./app");
}

static void add(struct trials *trials, const struct umx_call_site *site, const char *strategy)
{
    size_t bytes = json_string_length(site->name);
    if (site->variable || bytes == 0 || trials->count == MOST_TRIED ||
        trials->name_bytes + bytes > MOST_NAME_BYTES)
        return;
    trials->items[trials->count].site = json_string_value(site->name);
    trials->items[trials->count++].strategy = strategy;
    trials->name_bytes += bytes;
    trials->drops_copies |= strcmp(strategy, umx_no_copies.name) == 0;
}

static void add_advised(struct trials *trials, const struct umx_call_site *site)
{
    const struct umx_decision *decision = &site->decision;
    if (decision->trial)
        add(trials, site, decision->trial->name);
    trials->pins |= decision->best && umx_strategy_copies(decision->best) && site->seen.pageable;
}

static bool is_host_end(const struct umx_call_site *site)
{
    return !site->seen.used && site->seen.copied && site->seen.kind == UMX_KIND_SYSTEM;
}

bool umx_command_cannot_pin(const struct umx_call_site *const *sites, size_t count,
                            const struct umx_node *node)
{
    struct trials trials = {0};
    for (size_t i = 0; i < count; i++) {
        if (is_host_end(sites[i]) && json_string_length(sites[i]->name) > 0)
            return false;
        if (sites[i]->decision.verdict <= UMX_RULING_CHANGE)
            add_advised(&trials, sites[i]);
    }
    return trials.pins && node->xnack && !umx_node_is_apu(node);
}

static struct umx_text options_of(const struct trials *trials)
{
    struct umx_text alike = {""}, each = {""};
    bool differ = false;
    for (size_t i = 0; i < trials->count; i++) {
        const char *site = trials->items[i].site, *strategy = trials->items[i].strategy;
        umx_text_add(&alike, " --site %s", quoted(site).text);
        umx_text_add(&each, " --set %s", quoted(umx_text("%s=%s", site, strategy).text).text);
        differ |= strcmp(strategy, trials->items[0].strategy) != 0;
    }
    umx_text_add(&alike, " --as %s", trials->items[0].strategy);
    return differ ? each : alike;
}

static json_t *command_of(const struct trials *trials, const struct umx_node *node,
                          const json_t *trace)
{
    return umx_json_text(umx_text("%s%s -- %s", command_start(trials, node, trace).text,
                                  options_of(trials).text, umx_command_program(trace).text)
                             .text);
}

json_t *umx_try_commands(const struct umx_call_site *const *sites, size_t count,
                         const struct umx_node *node, const json_t *trace)
{
    json_t *commands = json_array();
    struct trials trials = {0};
    for (size_t i = 0; i < count && sites[i]->decision.verdict <= UMX_RULING_CHANGE; i++)
        add_advised(&trials, sites[i]);
    /* A trace does not say which host block is copied to which device block, so every host block is
     * pinned. That gains time only with XNACK on, where copies of malloc memory can fault. */
    for (size_t i = 0; i < count && trials.pins && node->xnack; i++)
        if (is_host_end(sites[i]))
            add(&trials, sites[i], "zero-copy");
    size_t sure = trials.count;
    if (sure > 0)
        json_array_append_new(commands, command_of(&trials, node, trace));
    for (size_t i = 0; i < count; i++) {
        const struct umx_decision *decision = &sites[i]->decision;
        if ((decision->verdict == UMX_RULING_UNSURE || decision->sharing) && decision->trial &&
            !(decision->trial_needs_gpu && emulates(node, trace)))
            add(&trials, sites[i], decision->trial->name);
    }
    if (trials.count > sure)
        json_array_append_new(commands, command_of(&trials, node, trace));
    return commands;
}
