#include "emu/memory/fault.h"

#include "emu/device/device.h"
#include "emu/device/events.h"
#include "emu/host/report.h"
#include "emu/memory/buffers.h"
#include "emu/memory/lock.h"
#include "emu/memory/spans.h"
#include "emu/memory/stats.h"
#include "emu/memory/symbols.h"
#include "emu/memory/witness.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { NEARBY_BYTES = 2 << 20, TEXT_BYTES = 200 };

struct finding {
    char text[TEXT_BYTES];
    bool read_only;
};

static _Thread_local const struct job *guarded;
static atomic_bool thread_lost;

static const char *buffer_kind(const struct buffer *buffer)
{
    return buffer->flags & KFD_BUFFER_VRAM ? "device memory" : "pinned host memory";
}

static void describe_buffer(struct finding *finding, const char *relation,
                            const struct buffer *buffer)
{
    snprintf(finding->text, sizeof finding->text, "%s %s (%" PRIu64 " bytes at 0x%" PRIx64 ")",
             relation, buffer_kind(buffer), interval_bytes(buffer->at), buffer->at.start);
}

static bool is_closed_to(const struct buffer *buffer, const struct gpu *gpu)
{
    return buffer->flags & KFD_BUFFER_VRAM && buffer->gpu != gpu && !(buffer->mapped & gpu->bit);
}

static void describe_peer(struct finding *finding, const struct buffer *buffer,
                          const struct gpu *gpu)
{
    snprintf(finding->text, sizeof finding->text,
             "in the memory of the node's GPU %u, to which GPU %u has no peer access",
             buffer->gpu->index, gpu->index);
}

static void describe_ordinary(struct finding *finding, const struct vma *vma, bool write)
{
    static const char *const kinds[] = {
        [VMA_ANONYMOUS] = "pageable host memory (malloc or mmap)",
        [VMA_HEAP] = "pageable host memory (the malloc heap)",
        [VMA_STACK] = "the host's stack",
        [VMA_FILE] = "a mapped file or the program's static data",
        [VMA_DEVICE] = "a device mapping",
    };
    const char *reason = "that the GPU has no access to";
    finding->read_only = write && !vma->writable;
    if (finding->read_only)
        reason = "that is read-only";
    else if (!device_xnack())
        reason = "that the GPU cannot reach with XNACK off";
    snprintf(finding->text, sizeof finding->text, "in %s %s", kinds[vma->kind], reason);
}

static const struct buffer *buffer_just_below(uint64_t address)
{
    for (uint64_t back = 0; back <= NEARBY_BYTES && back < address; back += KFD_PAGE_BYTES)
        if (buffers_find(address - back))
            return buffers_find(address - back);
    return NULL;
}

static struct finding investigate(const struct gpu *gpu, uint64_t address, bool write)
{
    struct finding finding = {.text = "where nothing is mapped"};
    const struct buffer *buffer;
    struct vma vma;
    if (address < KFD_PAGE_BYTES) {
        finding = (struct finding){.text = "through a null pointer"};
    } else if (address - ISA_SCRATCH_APERTURE < ISA_APERTURE_BYTES) {
        finding = (struct finding){
            .text = "outside a work-item's private memory: a stack overflow, or a local array's "
                    "index is out of range"};
    } else if ((buffer = buffers_find(address)) && is_closed_to(buffer, gpu)) {
        describe_peer(&finding, buffer, gpu);
    } else if (buffer) {
        finding.read_only = buffer->mapped & gpu->bit && write;
        describe_buffer(&finding, finding.read_only ? "in read-only" : "in unmapped", buffer);
    } else if (vma_find(address, false, &vma) && vma.readable) {
        describe_ordinary(&finding, &vma, write);
    } else if (spans_find(address)) {
        finding = (struct finding){.text = "in host memory that is protected"};
    } else if ((buffer = buffers_find_freed(address))) {
        describe_buffer(&finding, "in freed", buffer);
    } else if ((buffer = buffer_just_below(address))) {
        describe_buffer(&finding, "past the end of", buffer);
    }
    return finding;
}

static void report_job(const struct job *job, const char *what)
{
    char name[SYMBOL_BYTES];
    if (job->kernel) {
        symbols_kernel_name(job->kernel, name);
        report("kernel %s %s", name, what);
    } else {
        report("a copy %s", what);
    }
    stats_print();
}

static void hand_over(const struct job *job, const char *verb, uint64_t address,
                      const struct finding *finding)
{
    char what[2 * TEXT_BYTES];
    snprintf(what, sizeof what, "%s 0x%" PRIx64 ", %s", verb, address, finding->text);
    report_job(job, what);
    witness_fault(job, address);
    if (!events_signal_fault(job->gpu->id, interval_block(address, KFD_PAGE_BYTES).start,
                             finding->read_only))
        report_stop("the runtime has not noticed the fault, so the emulator ends the program");
}

void fault_raise(const struct job *job, uint64_t address, bool write)
{
    memory_lock();
    struct finding finding = investigate(job->gpu, address, write);
    memory_unlock();
    hand_over(job, write ? "wrote to" : "read from", address, &finding);
}

void fault_note_trap(const struct job *job)
{
    report_job(job, "trapped, as a failed assert() or abort() does");
    witness_trap();
}

void fault_stop_unsupported(const struct job *job, const char *what)
{
    char text[TEXT_BYTES];
    snprintf(text, sizeof text, "cannot be emulated: %s", what);
    report_job(job, text);
    abort();
}

static void on_host_fault(int number, siginfo_t *info, void *context)
{
    static const struct finding vanished = {.text = "which the host took away while it was in use"};
    const struct job *job = guarded;
    (void)context;
    if (job && info->si_code > 0) {
        memory_abandon();
        if (!atomic_exchange(&thread_lost, true))
            hand_over(job, "used", (uint64_t)info->si_addr, &vanished);
        for (;;)
            pause();
    }
    /* The signal is the program's own. After a fault, the instruction runs again and ends the
     * program. A signal that was sent has to be raised again. */
    signal(number, SIG_DFL);
    if (info->si_code <= 0)
        raise(number);
}

bool fault_has_lost_thread(void)
{
    return thread_lost;
}

static const int host_faults[] = {SIGSEGV, SIGBUS};

/** If the program installs its own handler, earlier or later, that one is used. */
static void install_handlers(void)
{
    struct sigaction ours = {.sa_sigaction = on_host_fault, .sa_flags = SA_SIGINFO};
    for (size_t i = 0; i < sizeof host_faults / sizeof *host_faults; i++) {
        struct sigaction before;
        if (sigaction(host_faults[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(host_faults[i], &ours, NULL);
    }
}

void fault_guard_thread(const struct job *job)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Thread_local bool unblocked;
    guarded = job;
    if (unblocked)
        return;
    pthread_once(&once, install_handlers);
    sigset_t faults;
    sigemptyset(&faults);
    for (size_t i = 0; i < sizeof host_faults / sizeof *host_faults; i++)
        sigaddset(&faults, host_faults[i]);
    pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
    unblocked = true;
}
