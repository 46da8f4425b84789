#include "emu/memory/checks.h"

#include "emu/memory/symbols.h"
#include "journal/checker.h"

#include <stdlib.h>

void checks_hold(void)
{
    if (&umx_checker)
        umx_checker.hold();
}

void checks_release(void)
{
    if (&umx_checker)
        umx_checker.release();
}

void checks_begin(struct job *job, const struct isa_dispatch *dispatch, struct isa_memory *memory)
{
    if (!&umx_checker)
        return;
    struct interval code = {0};
    char *symbol = symbols_kernel(job->kernel, &code);
    umx_checker.hold();
    job->checked = umx_checker.job_begin(
        &(struct checker_dispatch){.queue = dispatch->queue,
                                   .packet = dispatch->id,
                                   .kernel = symbol ? record_hash(symbol) : 0,
                                   .code = code.start,
                                   .code_end = code.end,
                                   .is_runtimes = symbols_is_runtimes(symbol)});
    memory->observe = job->checked ? umx_checker.observe : NULL;
    memory->expect = job->checked ? umx_checker.expect : NULL;
    free(symbol);
}

void checks_ran(const struct job *job)
{
    if (job->checked)
        umx_checker.job_ran(job->checked);
}

void checks_end(struct job *job, bool has_failed)
{
    if (job->checked)
        umx_checker.job_end(job->checked, has_failed);
    job->checked = NULL;
    checks_release();
}

struct checker_visit *checks_page(const struct job *job, uint64_t address,
                                  const struct mapping *mapping, const struct isa_page *page)
{
    return umx_checker.job_page(
        job->checked,
        &(struct checker_page){.address = interval_block(address, ISA_PAGE_BYTES).start,
                               .bytes = page->host,
                               .is_buffer = mapping->is_buffer,
                               .is_writable = mapping->writable,
                               .is_coarse = !mapping->fine,
                               .is_remote = mapping->holder != job->gpu,
                               .is_over_pcie = mapping_is_over_pcie(mapping, job->gpu)});
}

void checks_migrated(const struct job *job, struct interval at)
{
    if (job->checked)
        umx_checker.migrated(at.start, interval_bytes(at));
}

void checks_copy(uint64_t to, uint64_t from, uint64_t bytes)
{
    if (&umx_checker)
        umx_checker.engine_copies(to, from, bytes);
}

bool checks_want_time_to_wait(void)
{
    return &umx_checker && umx_checker.wants_time_to_wait();
}
