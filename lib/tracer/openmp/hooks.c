/* Hooks of the calls that a compiler makes for OpenMP's directives, and of its device routines. */
#include "tracer/allocations.h"
#include "tracer/openmp/maps.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
/** @p set_up and @p after are expressions that can use the variable `directive`. @p after can also
 *  use `result`. */
#define OPENMP_HOOK(type, function, spelling, parameters, arguments, set_up, after)    \
    EXPORTED type function parameters;                                                 \
    type function parameters                                                           \
    {                                                                                  \
        LISTED_HOOK(function);                                                         \
        static struct hook name = {.name = spelling, .api = API_OPENMP};               \
        struct directive directive = {.call.caller = CALLER, .kind = UMX_KIND_DEVICE}; \
        if (!hook_next(&hook))                                                         \
            return (type)0;                                                            \
        set_up;                                                                        \
        directive_begin(&directive, &name);                                            \
        type result = ((type(*) parameters)hook.next)arguments;                        \
        if (directive.call.traced) {                                                   \
            after;                                                                     \
            directive_end(&directive);                                                 \
        }                                                                              \
        return result;                                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* A function that returns nothing is declared with an int here, which its callers ignore. */
#define ROUTINE(type, function, parameters, arguments, set_up, after) \
    OPENMP_HOOK(type, function, #function, parameters, arguments, set_up, after)

/* A result other than 0 means that the runtime did not run the region, so the program runs it on
 * the CPU. */
static void end_target(struct directive *directive, int result, int64_t device)
{
    static struct hook host = {.name = "omp_get_initial_device"};
    int hosts_number = hook_next(&host) ? ((int (*)(void))host.next)() : 0;
    maps_exit(directive);
    if (result && (!hosts_number || device != hosts_number))
        directive_note_gap(GAP_ON_HOST);
}

static void locked(struct directive *directive, void *pointer, size_t bytes, void *on_gpu,
                   int device)
{
    struct record *record = directive_proceed(directive, device);
    if (!on_gpu)
        return;
    record->allocate = (struct record_allocate){.bytes = bytes, .holder = record->gpu};
    allocations_describe(&record->allocate, pointer, UMX_KIND_REGISTERED);
    directive_write(directive, RECORD_ALLOCATE, NULL, 0);
}

static void unlocked(struct directive *directive, void *pointer, int device)
{
    directive_proceed(directive, device)->release =
        (struct record_release){.address = (uintptr_t)pointer, .way = RELEASE_REGISTRATION};
    directive_write(directive, RECORD_RELEASE, NULL, 0);
    directive_write(directive, RECORD_RELEASED, NULL, 0);
}

static void exposed(struct directive *directive, const void *pointer, int device)
{
    directive_proceed(directive, device);
    maps_expose(directive, (uintptr_t)pointer, false);
}

/* clang-format off */
#define MAPS                                                                                       \
    const struct offload_place *place, int64_t device, int32_t count, void **bases, void **starts, \
    const int64_t *sizes, const uint64_t *types, const char **names, void **mappers
#define GIVEN_MAPS place, device, count, bases, starts, sizes, types, names, mappers
#define KEEP_MAPS                                                                                  \
    (directive.place = place, directive.maps =                                                     \
         (struct offload_maps){0, (uint32_t)count, bases, starts, sizes, types, names, mappers})

#define DATA_DIRECTIVE(stem, spelling, follow)                                                     \
    OPENMP_HOOK(int, stem##_mapper, spelling, (MAPS), (GIVEN_MAPS), KEEP_MAPS, follow(&directive)) \
    OPENMP_HOOK(int, stem##_nowait_mapper, spelling,                                               \
                (MAPS, int32_t needed, void *needs, int32_t apart, void *others),                  \
                (GIVEN_MAPS, needed, needs, apart, others), KEEP_MAPS, follow(&directive))

/* These make __tgt_target_data_begin_mapper, __tgt_target_data_begin_nowait_mapper and so on. */
DATA_DIRECTIVE(__tgt_target_data_begin, "omp target data", maps_enter)
DATA_DIRECTIVE(__tgt_target_data_end, "omp end target data", maps_exit)
DATA_DIRECTIVE(__tgt_target_data_update, "omp target update", maps_update)

/* The runtime changes the count in `maps`, so that is copied first. */
OPENMP_HOOK(int, __tgt_target_kernel, "omp target",
            (const struct offload_place *place, int64_t device, int32_t teams, int32_t threads,
             const void *region, const struct offload_maps *maps),
            (place, device, teams, threads, region, maps),
            (directive.place = place, directive.maps = *maps, directive.region = region),
            end_target(&directive, result, device))

#define ALLOCATES(function, memory)                                                                \
    ROUTINE(void *, function, (size_t bytes, int device), (bytes, device),                         \
            directive.kind = (memory), NOTHING)
#define FREES(function, memory)                                                                    \
    ROUTINE(int, function, (void *pointer, int device), (pointer, device),                         \
            directive.kind = (memory), NOTHING)

ALLOCATES(omp_target_alloc, UMX_KIND_DEVICE)
ALLOCATES(llvm_omp_target_alloc_device, UMX_KIND_DEVICE)
ALLOCATES(llvm_omp_target_alloc_host, UMX_KIND_PINNED)
ALLOCATES(llvm_omp_target_alloc_shared, UMX_KIND_PINNED)
FREES(omp_target_free, UMX_KIND_DEVICE)
FREES(llvm_omp_target_free_device, UMX_KIND_DEVICE)
FREES(llvm_omp_target_free_host, UMX_KIND_PINNED)
FREES(llvm_omp_target_free_shared, UMX_KIND_PINNED)

ROUTINE(int, omp_target_memcpy,
        (void *to, const void *from, size_t bytes, size_t to_offset, size_t from_offset,
         int to_device, int from_device),
        (to, from, bytes, to_offset, from_offset, to_device, from_device), NOTHING, NOTHING)
ROUTINE(int, omp_target_memcpy_rect,
        (void *to, const void *from, size_t item_bytes, int rank, const size_t *volume,
         const size_t *to_offsets, const size_t *from_offsets, const size_t *to_sizes,
         const size_t *from_sizes, int to_device, int from_device),
        (to, from, item_bytes, rank, volume, to_offsets, from_offsets, to_sizes, from_sizes,
         to_device, from_device), NOTHING, NOTHING)
ROUTINE(int, omp_target_memcpy_async,
        (void *to, const void *from, size_t bytes, size_t to_offset, size_t from_offset,
         int to_device, int from_device, int count, void *dependences),
        (to, from, bytes, to_offset, from_offset, to_device, from_device, count, dependences),
        NOTHING, NOTHING)
ROUTINE(int, omp_target_memcpy_rect_async,
        (void *to, const void *from, size_t item_bytes, int rank, const size_t *volume,
         const size_t *to_offsets, const size_t *from_offsets, const size_t *to_sizes,
         const size_t *from_sizes, int to_device, int from_device, int count, void *dependences),
        (to, from, item_bytes, rank, volume, to_offsets, from_offsets, to_sizes, from_sizes,
         to_device, from_device, count, dependences), NOTHING, NOTHING)
ROUTINE(void *, omp_target_memset_async,
        (void *to, int value, size_t bytes, int device, int count, void *dependences),
        (to, value, bytes, device, count, dependences), NOTHING, NOTHING)
ROUTINE(void *, omp_target_memset, (void *to, int value, size_t bytes, int device),
        (to, value, bytes, device), NOTHING, NOTHING)
ROUTINE(void *, omp_get_mapped_ptr, (const void *pointer, int device), (pointer, device), NOTHING,
        exposed(&directive, pointer, device))
ROUTINE(void *, llvm_omp_target_lock_mem, (void *pointer, size_t bytes, int device),
        (pointer, bytes, device), NOTHING, locked(&directive, pointer, bytes, result, device))
ROUTINE(int, llvm_omp_target_unlock_mem, (void *pointer, int device), (pointer, device), NOTHING,
        unlocked(&directive, pointer, device))
/* clang-format on */
