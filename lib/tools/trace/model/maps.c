/* OpenMP's maps, which give blocks the names of their variables. */
#include "base/text.h"
#include "tools/trace/model/blocks.h"

/** The length of @p text without the subscripts at its end, in C or in Fortran. */
static size_t length_before_sections(const char *text)
{
    size_t length = strlen(text);
    for (int depth = 0; length && (depth || strchr("])", text[length - 1])); length--)
        depth += !!strchr("])", text[length - 1]) - !!strchr("[(", text[length - 1]);
    return length ? length : strlen(text);
}

/* Makes the name of a record's variable. Its text holds the bare name, and after that the clause's
 * spelling. A pointer that no map covers gets the section [0:n]. */
static struct name *variable_of(const struct step *step)
{
    const struct record *record = step->record;
    if (!record->payload_bytes)
        return NULL;
    struct umx_text clause =
        umx_text("%.*s", (int)record->payload_bytes, (const char *)step->payload);
    size_t length = length_before_sections(clause.text);
    bool is_pointer = record->type == RECORD_MAP && record->map.action == MAP_NAME;
    struct umx_text both = umx_text("%.*s;%s%s", (int)length, clause.text, clause.text,
                                    is_pointer && !clause.text[length] ? "[0:n]" : "");
    struct name *name = model_name_of(step->model, both.text, strlen(both.text));
    name->text[length] = '\0';
    name->clause = name->text + length + 1;
    name->api = API_OPENMP;
    return name;
}

/* OpenMP's runtime makes its memory accessible to every GPU, so the block needs no peer access. */
void maps_describe_block(const struct step *step, struct block *block)
{
    const struct record_allocate *made = &step->record->allocate;
    const struct block *host =
        blocks_live(step->process, range_of(made->mirrors + made->bytes / 2, 1));
    block->is_open = true;
    block->mirrors = made->mirrors;
    block->label = variable_of(step);
    if (model_is_directive(block->call))
        block->role = ROLE_COPY;
    /* These are not leaks. The runtime keeps its copy of a global pointer, and LLVM 19 keeps some
     * of what a mapper maps. */
    block->is_unowned =
        block->role && (!made->mirrors || strcmp(block->call->text, "omp target") == 0);
    if (made->mirrors && host && !host->role)
        block->origin = (struct gpu_call){.call = host->call, .site = host->site};
}

/** Whether some of @p range is in a block that a call has allocated. */
static bool is_allocated(const struct process *process, struct range range)
{
    for (const struct block *block; (block = blocks_live(process, range));
         range.start = block->at.end)
        if (block->role != ROLE_VARIABLE)
            return true;
    return false;
}

/* On the stack, another variable can have the same addresses later. So the name must match too. */
static bool is_same_variable(const struct block *block, struct range range, const struct name *name)
{
    bool holds = block->at.start <= range.start && range.end <= block->at.end;
    return holds && (!name || (block->label && strcmp(block->label->text, name->text) == 0));
}

static void add_variable(const struct step *step, struct range range, struct name *name)
{
    const struct block *old = blocks_live(step->process, range);
    if (old && is_same_variable(old, range, name))
        return;
    blocks_add(step->process, (struct block){.at = range,
                                             .base = range.start,
                                             .bytes = range_bytes(range),
                                             .device_base = range.start,
                                             .layer = LAYER_SYSTEM,
                                             .role = ROLE_VARIABLE,
                                             .kind = UMX_KIND_SYSTEM,
                                             .grain = UMX_GRAIN_FINE,
                                             .is_unowned = true,
                                             .call = model_name(step->model, step->record->call),
                                             .site = model_name(step->model, step->record->site),
                                             .label = name});
}

/* An array has many names in the functions that it is passed to. It keeps the first. */
static void give_name(struct block *block, struct name *name)
{
    if (!block || block->label || block->role)
        return;
    block->label = name;
    if (block->allocation && block->allocation->count == 1)
        block->allocation->label = name;
}

void apply_map(const struct step *step)
{
    const struct record_map *map = &step->record->map;
    struct range range = range_of(map->address, map->bytes);
    if (map->action == MAP_ENTER && !is_allocated(step->process, range))
        add_variable(step, range, variable_of(step));
    else if (map->action == MAP_ENTER || map->action == MAP_NAME)
        give_name(blocks_live(step->process, range_of(map->address, 1)), variable_of(step));
}
