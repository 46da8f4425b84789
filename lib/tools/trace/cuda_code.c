#include "tools/trace/cuda_code.h"

#include "base/json.h"
#include "base/util.h"
#include "tools/launch/child.h"
#include "tools/launch/cuda.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { MOST_SECONDS = 60 };

struct cubin {
    struct map_entry entry;
    json_t *functions; /**< By symbol. Each has `holds`, and `calls`, whose keys are the callees. */
};

/** @param word  Such as "REDG.E.ADD.F32.FTZ.RN.STRONG.GPU". ATOMS is for shared memory. */
static unsigned instruction_holds(const char *word)
{
    static const struct {
        const char *pattern;
        unsigned holds;
    } kinds[] = {
        {"*.F64*", CUDA_HOLDS_F64},
        {"*.F32*", CUDA_HOLDS_F32},
        {"*F16*", CUDA_HOLDS_F32},
        {"*.ADD*", 0},
        {"*.EXCH*", 0},
        {"*.CAS*", 0},
    };
    if (fnmatch("@(RED|REDG|ATOM|ATOMG).*", word, FNM_EXTMATCH) != 0)
        return 0;
    for (size_t i = 0; i < UMX_COUNT(kinds); i++)
        if (fnmatch(kinds[i].pattern, word, 0) == 0)
            return kinds[i].holds;
    return CUDA_HOLDS_INT;
}

static unsigned holds_of(const json_t *function)
{
    return (unsigned)umx_json_get_number(function, "holds");
}

/* A function starts at ".text.NAME:", and a call reads "CALL.ABS.NOINC `(NAME)". */
static json_t *read_listing(FILE *listing)
{
    json_t *functions = json_object(), *function = NULL;
    char *line = NULL, *rest;
    size_t capacity = 0;
    while (getline(&line, &capacity, listing) > 0) {
        const char *callee = strstr(line, " CALL.") ? umx_after(line, "`(") : NULL;
        if (strncmp(line, ".text.", strlen(".text.")) == 0) {
            function = json_pack("{s{}}", "calls");
            line[strcspn(line, ":")] = '\0';
            json_object_set_new_nocheck(functions, line + strlen(".text."), function);
        } else if (function && callee) {
            json_object_setn_new_nocheck(json_object_get(function, "calls"), callee,
                                         strcspn(callee, ")"), json_true());
        } else if (function && (strstr(line, " RED") || strstr(line, " ATOM"))) {
            for (char *word = strtok_r(line, " \t", &rest); word; word = strtok_r(NULL, " ", &rest))
                umx_json_set_count(function, "holds", holds_of(function) | instruction_holds(word));
        }
    }
    free(line);
    return functions;
}

static json_t *disassemble(const struct code *code, uint64_t hash)
{
    struct umx_text program = cuda_program("nvdisasm");
    struct umx_text path = umx_text(JOURNAL_CODE_FILE, code->journal, (unsigned long long)hash);
    const char *const command[] = {program.text, "--print-code", "--no-dataflow", path.text, NULL};
    struct child child;
    child_catch_signals();
    if (child_start(command, MOST_SECONDS, &child))
        return json_object();
    child_finish(&child);
    json_t *functions =
        child.status || child.timed_out ? json_object() : read_listing(child.output);
    fclose(child.output);
    return functions;
}

/** @param visited  Its keys are the functions that have been counted. */
static unsigned gather(const json_t *functions, const char *symbol, json_t *visited)
{
    const json_t *function = json_object_get(functions, symbol);
    unsigned holds = holds_of(function);
    const char *callee;
    json_t *unused;
    json_object_set_new_nocheck(visited, symbol, json_true());
    json_object_foreach (json_object_get(function, "calls"), callee, unused)
        if (!json_object_get(visited, callee))
            holds |= gather(functions, callee, visited);
    return holds;
}

unsigned cuda_code_holds(struct code *code, const struct kernel *kernel)
{
    if (!kernel->code)
        return CUDA_HOLDS_UNKNOWN;
    struct cubin *cubin =
        map_get(&code->objects, (struct key){kernel->code, API_CUDA, 0}, sizeof *cubin);
    if (!cubin->functions)
        cubin->functions = disassemble(code, kernel->code);
    if (!json_object_get(cubin->functions, kernel->symbol->text))
        return CUDA_HOLDS_UNKNOWN;
    json_t *visited = json_object();
    unsigned holds = gather(cubin->functions, kernel->symbol->text, visited);
    json_decref(visited);
    return holds;
}
