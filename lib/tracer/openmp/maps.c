#include "tracer/openmp/maps.h"

#include "tracer/openmp/libraries.h"
#include "tracer/openmp/present.h"
#include "tracer/small_blocks.h"

#include <sys/param.h>

enum { LONGEST_NAME = 200, MOST_PADDING = 16, LOWEST_ADDRESS = 1 << 16, ADDRESS_BITS = 47 };

/** One map of a directive. */
struct item {
    uint64_t base, start, bytes, type;
    struct variable_name name;
    bool has_mapper;
};

static bool is_path(const char *field)
{
    return field[strcspn(field, ";./")] != ';';
}

/* clang writes ";grid->rows[0:n];file.c;line;column;;", with the name first. flang 19 puts the file
 * first. */
static struct variable_name name_in(const char *text)
{
    const char *second = text && *text++ == ';' ? strchr(text, ';') : NULL;
    if (!second++ || loader_starts_with(text, "unknown;"))
        return (struct variable_name){0};
    if (is_path(text) && !is_path(second))
        text = second;
    size_t length = strcspn(text, ";");
    return (struct variable_name){text, MIN(length, LONGEST_NAME)};
}

static struct item item_of(const struct directive *directive, size_t index)
{
    const struct offload_maps *maps = &directive->maps;
    return (struct item){.base = (uintptr_t)maps->bases[index],
                         .start = (uintptr_t)maps->starts[index],
                         .bytes = (uint64_t)MAX(maps->sizes[index], 0),
                         .type = maps->types[index],
                         .name = name_in(maps->names ? maps->names[index] : NULL),
                         .has_mapper = maps->mappers && maps->mappers[index]};
}

static bool is_map(struct item item)
{
    return !(item.type & (OFFLOAD_LITERAL | OFFLOAD_PRIVATE | OFFLOAD_ATTACH)) && item.start;
}

static bool may_be_address(uint64_t word)
{
    return word >= LOWEST_ADDRESS && !(word >> ADDRESS_BITS);
}

static int device_of(const struct directive *directive)
{
    return directive->call.record.gpu.number;
}

static struct mapping *mapping_of(const struct directive *directive, struct item item)
{
    return present_find(device_of(directive), item.start, item.bytes);
}

static void tell(struct directive *directive, enum map_action action, struct item item,
                 bool is_zero_copy)
{
    bool is_static = action == MAP_ENTER && &umx_checker && item.bytes >= UMX_PAGE_BYTES &&
                     loader_holds((const void *)item.start);
    directive->call.record.map =
        (struct record_map){item.start, item.bytes, action, is_zero_copy, is_static};
    directive_write(directive, RECORD_MAP, item.name.text, item.name.length);
}

static void tell_of_all(struct directive *directive, enum map_action action,
                        const struct mapping *mapping)
{
    tell(directive, action,
         (struct item){.start = mapping->start, .bytes = mapping->end - mapping->start},
         !mapping->copy);
}

static void tell_of_part(struct directive *directive, enum map_action action, struct item item,
                         const struct mapping *mapping)
{
    uint64_t end = MIN(item.start + item.bytes, mapping->end);
    item.start = MAX(item.start, mapping->start);
    item.bytes = end - item.start;
    if (item.bytes)
        tell(directive, action, item, !mapping->copy);
}

/* A map that covers several members of a struct has no name, so it takes the name of a member. */
struct purpose maps_purpose(const struct directive *directive, uint64_t host, uint64_t bytes)
{
    struct purpose purpose = {0};
    for (size_t i = 0; i < directive->maps.count; i++) {
        struct item item = item_of(directive, i);
        if (item.start != host || !item.bytes || item.type & OFFLOAD_LITERAL)
            continue;
        if (!purpose.name.length)
            purpose.name = item.name;
        if (is_map(item) && bytes - item.bytes < MOST_PADDING)
            purpose.mapped_bytes = MAX(purpose.mapped_bytes, item.bytes);
    }
    return purpose;
}

static void add(struct directive *directive, struct mapping mapping, struct variable_name name)
{
    mapping.device = device_of(directive);
    for (struct mapping *old;
         (old = present_find(mapping.device, mapping.start, mapping.end - mapping.start));)
        present_remove(old);
    if (!present_add(mapping)) {
        directive_note_gap(GAP_MANY_MAPS);
        return;
    }
    tell(directive, MAP_ENTER,
         (struct item){.start = mapping.start, .bytes = mapping.end - mapping.start, .name = name},
         !mapping.copy);
}

static void drop(struct directive *directive, struct mapping *mapping)
{
    tell_of_all(directive, MAP_EXIT, mapping);
    present_remove(mapping);
}

void maps_note_entry(struct directive *directive, uint64_t host, uint64_t copy, uint64_t allocation,
                     struct purpose purpose)
{
    present_lock();
    add(directive,
        (struct mapping){.start = host,
                         .end = host + purpose.mapped_bytes,
                         .copy = copy,
                         .allocation = allocation},
        purpose.name);
    present_unlock();
}

void maps_note_copy(struct directive *directive, enum map_action way, uint64_t host, uint64_t copy,
                    uint64_t bytes)
{
    present_lock();
    struct item item = {.start = host, .bytes = bytes};
    const struct mapping *mapping = mapping_of(directive, item);
    if (mapping && mapping->copy && copy - mapping->copy == host - mapping->start)
        tell_of_part(directive, way, item, mapping);
    present_unlock();
}

void maps_note_exit(struct directive *directive, uint64_t allocation)
{
    present_lock();
    struct mapping *mapping = present_find_copy(device_of(directive), allocation);
    if (mapping)
        drop(directive, mapping);
    present_unlock();
}

void maps_expose(struct directive *directive, uint64_t host, bool unmaps)
{
    present_lock();
    struct mapping *mapping = present_find(device_of(directive), host, 0);
    if (mapping)
        tell_of_all(directive, MAP_EXPOSE, mapping);
    if (mapping && unmaps)
        drop(directive, mapping);
    present_unlock();
}

/** Whether a map changes a reference count. A member of a struct shares the struct's count. */
static bool is_counted(struct item item)
{
    return !(item.type & OFFLOAD_MEMBER_OF) || item.type & OFFLOAD_POINTEE;
}

/* A `declare target` variable has its copy from the start. */
static bool has_copy(const struct directive *directive, struct item item)
{
    const struct mapping *mapping = mapping_of(directive, item);
    return mapping ? mapping->copy : libraries_symbol((const void *)item.start) != NULL;
}

/* Handles a map that extends an existing one. A runtime that copies would refuse it. Here the two
 * are merged, and the merged map is not checked. */
static void extend(struct directive *directive, struct item item)
{
    struct mapping sum = {.start = item.start, .end = item.start + item.bytes, .references = 1};
    for (struct mapping *old; (old = mapping_of(directive, item)); present_remove(old)) {
        sum.start = MIN(sum.start, old->start);
        sum.end = MAX(sum.end, old->end);
        sum.references += old->references;
    }
    add(directive, sum, item.name);
    tell_of_all(directive, MAP_EXPOSE, &sum);
}

static void enter_in_place(struct directive *directive, struct item item)
{
    struct mapping *mapping = mapping_of(directive, item);
    bool is_new = !mapping || (!is_counted(item) && mapping->references == 1);
    if (!mapping && !item.bytes) {
        tell(directive, MAP_NAME, item, true);
        return;
    }
    if (!mapping)
        add(directive,
            (struct mapping){.start = item.start, .end = item.start + item.bytes, .references = 1},
            item.name);
    else if (!(item.type & OFFLOAD_IMPLICIT) &&
             (item.start < mapping->start || item.start + item.bytes > mapping->end))
        extend(directive, item);
    else
        mapping->references += is_counted(item);
    mapping = mapping_of(directive, item);
    if (mapping && item.type & OFFLOAD_TO && (is_new || item.type & OFFLOAD_ALWAYS))
        tell_of_part(directive, MAP_TO, item, mapping);
}

/* An attached pointer is marked as exposed. The runtime writes it on the GPU, and restores the
 * host's value after a copy back. */
static void enter(struct directive *directive, struct item item)
{
    if (item.type & (OFFLOAD_POINTEE | OFFLOAD_ATTACH) && !(item.type & OFFLOAD_LITERAL))
        tell(directive, MAP_EXPOSE,
             (struct item){.start = item.base,
                           .bytes = item.type & OFFLOAD_ATTACH ? item.bytes : sizeof(void *)},
             false);
    if (item.type & OFFLOAD_LITERAL && may_be_address(item.start) && item.name.length)
        tell(directive, MAP_NAME, (struct item){.start = item.start, .name = item.name}, false);
    if (!is_map(item))
        return;
    if (!has_copy(directive, item))
        enter_in_place(directive, item);
    const struct mapping *mapping = mapping_of(directive, item);
    if (mapping && item.type & OFFLOAD_RETURNS_ADDRESS)
        tell_of_all(directive, MAP_EXPOSE, mapping);
}

static void leave(struct directive *directive, struct item item)
{
    struct mapping *mapping = is_map(item) ? mapping_of(directive, item) : NULL;
    if (!mapping || mapping->copy)
        return;
    bool is_last = item.type & OFFLOAD_DELETE || mapping->references <= 1;
    if (item.type & OFFLOAD_FROM && (is_last || item.type & OFFLOAD_ALWAYS))
        tell_of_part(directive, MAP_FROM, item, mapping);
    if (is_counted(item))
        mapping->references = is_last ? 0 : mapping->references - 1;
}

static void drop_if_unused(struct directive *directive, struct item item)
{
    struct mapping *mapping = is_map(item) ? mapping_of(directive, item) : NULL;
    if (mapping && !mapping->copy && !mapping->references)
        drop(directive, mapping);
}

/* For a strided section, `start` points to a table of strides and not to the data. */
static void update(struct directive *directive, struct item item)
{
    bool is_strided = item.type & OFFLOAD_STRIDED;
    const struct mapping *mapping =
        is_strided ? present_find(device_of(directive), item.base, 0) : mapping_of(directive, item);
    if (!mapping || mapping->copy || !is_map(item))
        return;
    if (is_strided)
        tell_of_all(directive, MAP_EXPOSE, mapping);
    else if (item.type & (OFFLOAD_TO | OFFLOAD_FROM))
        tell_of_part(directive, item.type & OFFLOAD_TO ? MAP_TO : MAP_FROM, item, mapping);
}

enum direction { FORWARDS, BACKWARDS };

static void go_through(struct directive *directive, enum direction direction,
                       void (*follow)(struct directive *directive, struct item item))
{
    size_t count = directive->has_device ? directive->maps.count : 0;
    present_lock();
    for (size_t i = 0; i < count; i++) {
        struct item item = item_of(directive, direction == FORWARDS ? i : count - 1 - i);
        if (item.has_mapper)
            directive_note_gap(GAP_MAPPERS);
        else
            follow(directive, item);
    }
    present_unlock();
}

void maps_prepare(const struct directive *directive)
{
    for (size_t i = 0; i < directive->maps.count; i++) {
        struct item item = item_of(directive, i);
        if (!is_map(item))
            continue;
        small_blocks_record(item.base);
        small_blocks_record(item.start);
    }
}

void maps_enter(struct directive *directive)
{
    go_through(directive, FORWARDS, enter);
}

void maps_exit(struct directive *directive)
{
    go_through(directive, BACKWARDS, leave);
    go_through(directive, BACKWARDS, drop_if_unused);
}

void maps_update(struct directive *directive)
{
    go_through(directive, FORWARDS, update);
}

static uint64_t address_on_gpu(const struct directive *directive, struct item item)
{
    const struct mapping *mapping = is_map(item) ? mapping_of(directive, item) : NULL;
    if (mapping && mapping->copy)
        return mapping->copy + (MAX(item.start, mapping->start) - mapping->start);
    return item.type & OFFLOAD_PRIVATE ? 0 : item.start;
}

size_t maps_arguments(const struct directive *directive, struct record_argument *arguments,
                      size_t room)
{
    size_t count = 0;
    present_lock();
    for (uint32_t i = 0; i < directive->maps.count && count < room; i++) {
        struct item item = item_of(directive, i);
        uint64_t address = address_on_gpu(directive, item);
        if (may_be_address(address))
            arguments[count++] = (struct record_argument){address, i, is_map(item), false};
    }
    present_unlock();
    return count;
}
