#include "tools/trace/code.h"

#include "base/demangle.h"
#include "base/json.h"
#include "base/text.h"
#include "base/util.h"
#include "tools/disassemble/atomics.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

struct object {
    struct map_entry entry;
    json_t *kernels; /**< The CODE_ bits of each kernel, by symbol. */
};

/** A function of a code object. Its key is the address of its code while the file is open. */
struct function {
    struct map_entry entry;
    unsigned holds;
    json_t *kernel, *callees;
};

static void add_function(const struct umx_function *visited, const struct umx_atomics_held *held,
                         void *functions)
{
    struct function *function =
        map_get(functions, (struct key){.a = (uintptr_t)visited->code}, sizeof *function);
    if (function->callees || function->kernel)
        return;
    function->holds =
        (held->hardware ? CODE_FP_ATOMICS : 0u) | (held->fp_loops ? CODE_FP_LOOPS : 0u);
    function->kernel = visited->kernel ? umx_json_text(visited->symbol) : NULL;
    function->callees = json_incref(held->callees);
}

/** Gives each function the bits of the functions that it calls. @return whether any changed. */
static bool inherit(const struct map *functions)
{
    bool gained = false;
    MAP_FOREACH (struct function, function, functions) {
        json_t *offset;
        size_t i;
        json_array_foreach (function->callees, i, offset) {
            struct key at = {.a = function->entry.key.a + (uint64_t)json_integer_value(offset)};
            const struct function *callee = map_find(functions, at);
            gained |= callee && callee->holds & ~function->holds;
            function->holds |= callee ? callee->holds : 0;
        }
    }
    return gained;
}

static umx_status find_functions(const char *path, struct map *functions)
{
    umx_binary *binary;
    size_t undecoded = 0;
    umx_status status = umx_binary_open(path, &binary);
    if (status)
        return status;
    if (umx_binary_code_object(binary, 0))
        status = umx_atomics_visit(binary, 0, add_function, functions, &undecoded);
    umx_binary_close(binary);
    return status;
}

static struct umx_text path_of(const struct code *code, uint64_t hash)
{
    return umx_text(JOURNAL_CODE_FILE, code->journal, (unsigned long long)hash);
}

static json_t *read_object(struct code *code, uint64_t hash)
{
    struct map functions = {0};
    json_t *kernels = json_object();
    umx_status status = find_functions(path_of(code, hash).text, &functions);
    if (status == UMX_ERR_NO_MEMORY)
        model_out_of_memory();
    if (status && !code->failure)
        code->failure = umx_json_text(umx_last_error());
    while (inherit(&functions))
        continue;
    MAP_FOREACH (struct function, function, &functions) {
        if (function->kernel && function->holds)
            json_object_set_new(kernels, json_string_value(function->kernel),
                                json_integer(function->holds));
        json_decref(function->kernel);
        json_decref(function->callees);
    }
    map_free(&functions);
    return kernels;
}

unsigned code_holds(struct code *code, const struct kernel *kernel)
{
    if (!kernel || !kernel->code)
        return 0;
    struct object *object =
        map_get(&code->objects, (struct key){.a = kernel->code}, sizeof *object);
    if (!object->kernels)
        object->kernels = read_object(code, kernel->code);
    return (unsigned)json_integer_value(json_object_get(object->kernels, kernel->symbol->text));
}

/* Each compiler writes its version into the .comment section. The device libraries may have been
 * built by an older one, so the newest version counts. */
int code_clang(const struct code *code, const struct kernel *kernel)
{
    FILE *file = kernel && kernel->code ? fopen(path_of(code, kernel->code).text, "re") : NULL;
    char *string = NULL;
    size_t capacity = 0;
    long newest = 0;
    if (!file)
        return 0;
    while (getdelim(&string, &capacity, '\0', file) > 0) {
        const char *version = umx_after(string, "clang version ");
        long major = version ? strtol(version, NULL, 10) : 0;
        newest = MAX(newest, major);
    }
    free(string);
    fclose(file);
    return (int)newest;
}

json_t *code_name(struct name *symbol)
{
    if (!symbol->json) {
        char *plain = umx_demangle(symbol->text);
        symbol->json = umx_json_text(plain ? plain : symbol->text);
        free(plain);
    }
    return symbol->json;
}

/* Examples: _QMgridPrelax is `relax` in the module `grid`, and _QQmain is the main program. */
const char *code_fortran_name(const char *symbol)
{
    const char *name = symbol + strlen(symbol);
    if (strncmp(symbol, "_Q", strlen("_Q")) != 0)
        return symbol;
    while (name[-1] < 'A' || name[-1] > 'Z')
        name--;
    return name;
}

static int nesting(char letter)
{
    return strchr("(<[{", letter) ? 1 : strchr(")>]}", letter) ? -1 : 0;
}

/** What follows the bracket that opens the parameters, or NULL if the name has none. */
static const char *parameters_of(const char *name)
{
    const char *at = name + strlen(name);
    if (at == name || at[-1] != ')')
        return NULL;
    for (int depth = 0; at-- > name;)
        if ((depth += nesting(*at)) == 0)
            return at + 1;
    return NULL;
}

/** @param never Patterns of the types that do not count. The array ends with NULL. */
static bool is_any_but(const char *type, int length, const char *const *never)
{
    struct umx_text text = umx_text("%.*s", length, type);
    while (*never && fnmatch(*never, text.text, 0) != 0)
        never++;
    return !*never;
}

static bool has_any_but(const struct kernel *kernel, uint64_t arguments, const char *const *never)
{
    const char *type = parameters_of(json_string_value(code_name(kernel->symbol)));
    int depth = 0, index = 0;
    for (const char *at = type; at && *at && index < 63; at++) {
        depth += nesting(*at);
        if (depth > 0 || (*at != ',' && at[1]))
            continue;
        if (!is_any_but(type, (int)(at - type), never))
            arguments &= ~(UINT64_C(1) << index);
        type = at + 2;
        index++;
    }
    return arguments;
}

#define POINTER_TO_CONST "*[^*] const[*]"

bool code_could_add_to(const struct kernel *kernel, uint64_t arguments)
{
    static const char *const never[] = {POINTER_TO_CONST, "int[*]",           "unsigned int[*]",
                                        "long[*]",        "unsigned long[*]", "*long long[*]",
                                        "*short[*]",      "bool[*]",          NULL};
    return has_any_but(kernel, arguments, never);
}

bool code_could_be_address(const struct kernel *kernel, uint64_t arguments)
{
    return has_any_but(kernel, arguments, (const char *const[]){"*long", "double", NULL});
}

bool code_could_write_to(const struct kernel *kernel, uint64_t arguments)
{
    return has_any_but(kernel, arguments, (const char *const[]){POINTER_TO_CONST, NULL});
}
