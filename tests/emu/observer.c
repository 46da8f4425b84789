#include "observer.h"

#include "emu/device/kfd.h"
#include "emu/device/machine.h"

#include <check.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <numaif.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static uint64_t read_counter(unsigned index, const char *name)
{
    char text[128];
    snprintf(text, sizeof text, "/sys/class/kfd/kfd/proc/%d/counters_%u/%s", getpid(),
             MACHINE_FIRST_GPU_ID + index, name);
    FILE *file = fopen(text, "r");
    ck_assert_msg(file, "cannot open %s", text);
    ck_assert_ptr_nonnull(fgets(text, sizeof text, file));
    fclose(file);
    return strtoull(text, NULL, 10);
}

struct counters read_counters_of(unsigned index)
{
    return (struct counters){read_counter(index, "faults"), read_counter(index, "page_in"),
                             read_counter(index, "page_out")};
}

struct counters read_counters(void)
{
    return read_counters_of(0);
}

int page_status(const void *address)
{
    int status;
    ck_assert_int_eq(move_pages(0, 1, &(void *){(void *)address}, NULL, &status, 0), 0);
    return status;
}

void *map_granules(size_t bytes)
{
    char *area = mmap(NULL, bytes + 2 * GRANULE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(area, MAP_FAILED);
    area += GRANULE - (uintptr_t)area % GRANULE;
    ck_assert_int_eq(mprotect(area, bytes, PROT_READ | PROT_WRITE), 0);
    return area;
}

int open_event_stream(void)
{
    struct kfd_smi_events events = {.gpu_id = MACHINE_FIRST_GPU_ID};
    uint64_t mask = 0x7f0;
    int kfd = open("/dev/kfd", O_RDWR);
    ck_assert_int_eq(ioctl(kfd, _IOWR('K', 0x1f, events), &events), 0);
    close(kfd);
    ck_assert_int_eq(write((int)events.descriptor, &mask, sizeof mask), sizeof mask);
    return (int)events.descriptor;
}

const char *read_event_stream(int stream)
{
    static char text[1 << 16];
    size_t length = 0;
    for (ssize_t got; (got = read(stream, text + length, sizeof text - 1 - length)) > 0;)
        length += (size_t)got;
    text[length] = '\0';
    return text;
}

size_t count_occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

uint64_t bytes_read(void)
{
    char line[64] = "";
    FILE *file = fopen("/proc/self/io", "r");
    ck_assert_ptr_nonnull(file);
    ck_assert_ptr_nonnull(fgets(line, sizeof line, file));
    fclose(file);
    return strtoull(line + strlen("rchar:"), NULL, 10);
}

size_t huge_bytes_around(const void *address)
{
    char line[256];
    size_t bytes = 0;
    bool is_around = false;
    FILE *file = fopen("/proc/self/smaps", "r");
    ck_assert_ptr_nonnull(file);
    while (fgets(line, sizeof line, file)) {
        char *rest;
        uintptr_t start = strtoull(line, &rest, 16);
        if (*rest == '-')
            is_around = (uintptr_t)address - start < strtoull(rest + 1, NULL, 16) - start;
        else if (is_around && strstr(line, "AnonHugePages:"))
            bytes = strtoull(strchr(line, ':') + 1, NULL, 10) * KIB;
    }
    fclose(file);
    return bytes;
}

void forbid(unsigned call, unsigned error)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    ck_assert_int_eq(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ck_assert_int_eq(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
}
