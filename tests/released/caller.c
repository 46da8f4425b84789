/* Built with the released header. Each struct ends where an unreadable page begins, so the library
 * crashes it by reading or writing a field that it does not have. */
#include <umx.h>

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define AT_EDGE(type, initial) ((type *)at_edge(&(type)initial, sizeof(type)))

static void *at_edge(const void *initial, size_t bytes)
{
    const size_t page = UMX_PAGE_BYTES;
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0)
        exit(2);
    return memcpy(pages + page - bytes, initial, bytes);
}

static void say(const char *call, umx_status status)
{
    printf("%s: %s\n", call, umx_status_name(status));
}

static void use_a_block(void)
{
    umx_options *options = AT_EDGE(umx_options, UMX_OPTIONS_INIT);
    umx_info *info = AT_EDGE(umx_info, UMX_INFO_INIT);
    void *block = NULL;
    options->tag = "grid";
    options->alignment = 1 << 16;
    say("alloc", umx_alloc_with(&block, 5000, UMX_KIND_SYSTEM, options));
    say("query", umx_query(block, info));
    say("observe", umx_observe(block, info));
    printf("%s %zu %d %d\n", info->tag, info->bytes, (uintptr_t)info->base % (1 << 16) == 0,
           info->size == sizeof *info);
}

static void describe_the_machine(void)
{
    umx_machine *machine = AT_EDGE(umx_machine, UMX_MACHINE_INIT);
    umx_device *device = AT_EDGE(umx_device, UMX_DEVICE_INIT);
    say("machine", umx_machine_query(machine));
    say("device", umx_device_query(0, device));
    say("counters", umx_counters_query(AT_EDGE(umx_counters, UMX_COUNTERS_INIT)));
    printf("%s %d %s %d\n", machine->backend, machine->emulated, device->platform,
           device->cpu_access);
}

static void choose(void)
{
    umx_workload *work = AT_EDGE(umx_workload, UMX_WORKLOAD_INIT);
    umx_choice *choice = AT_EDGE(umx_choice, UMX_CHOICE_INIT);
    work->target = "mi250x";
    work->bytes = 1 << 26;
    work->possible_atomics = UMX_UPDATE_F64;
    say("choose", umx_choose(work, choice));
    printf("%d %d\n", choice->valid, choice->seconds > 0);
}

int main(void)
{
    use_a_block();
    describe_the_machine();
    choose();
    return 0;
}
