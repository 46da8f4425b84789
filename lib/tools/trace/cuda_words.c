#include "tools/trace/cuda_words.h"

#include "base/json.h"
#include "base/util.h"
#include "tools/trace/sites.h"
#include "tools/trace/words.h"

#include <ctype.h>

/** Each HIP name that a finding can contain, with its name in CUDA's runtime API and driver API. */
static const struct term {
    const char *hip, *runtime, *driver;
} terms[] = {
    {"HIP", "CUDA", "CUDA"},
    {"hipFree", "cudaFree", "cuMemFree"},
    {"hipHostFree", "cudaFreeHost", "cuMemFreeHost"},
    {"hipHostUnregister", "cudaHostUnregister", "cuMemHostUnregister"},
    {"hipMalloc", "cudaMalloc", "cuMemAlloc"},
    {"hipMallocManaged", "cudaMallocManaged", "cuMemAllocManaged"},
    {"hipMemset", "cudaMemset", "cuMemsetD8"},
    {"hipMemcpy", "cudaMemcpy", "cuMemcpy"},
    {"hipSetDevice", "cudaSetDevice", "cudaSetDevice"},
    {"hipDeviceEnablePeerAccess", "cudaDeviceEnablePeerAccess", "cuCtxEnablePeerAccess"},
    {"hipMemPoolSetAccess", "cudaMemPoolSetAccess", "cuMemPoolSetAccess"},
    {"hipDeviceSynchronize", "cudaDeviceSynchronize", "cuCtxSynchronize"},
    {"hipStreamSynchronize", "cudaStreamSynchronize", "cuStreamSynchronize"},
    {"hipEventRecord", "cudaEventRecord", "cuEventRecord"},
    {"hipStreamWaitEvent", "cudaStreamWaitEvent", "cuStreamWaitEvent"},
    {"hipStreamPerThread", "cudaStreamPerThread", "CU_STREAM_PER_THREAD"},
    {"hipStreamNonBlocking", "cudaStreamNonBlocking", "CU_STREAM_NON_BLOCKING"},
    {"hipGraphAddDependencies", "cudaGraphAddDependencies", "cuGraphAddDependencies"},
};

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* A word that is followed by a slash or an extension is part of a file name, and is not
 * translated. */
static const struct term *term_at(const char *word, size_t length)
{
    if (word[length] == '/' || (word[length] == '.' && is_in_name(word[length + 1])))
        return NULL;
    for (const struct term *term = terms; term < terms + UMX_COUNT(terms); term++)
        if (strlen(term->hip) == length && strncmp(term->hip, word, length) == 0)
            return term;
    return NULL;
}

static void translate(json_t *finding, const char *key, bool for_driver)
{
    struct umx_text text = {""};
    for (const char *word = umx_json_get_text(finding, key); *word;) {
        size_t length = 1;
        while (is_in_name(*word) && is_in_name(word[length]))
            length++;
        const struct term *term = term_at(word, length);
        if (term)
            umx_text_add(&text, "%s", for_driver ? term->driver : term->runtime);
        else
            umx_text_add(&text, "%.*s", (int)length, word);
        word += length;
    }
    umx_json_set_text(finding, key, text.text);
}

static bool calls_driver(const struct hazard *hazard)
{
    const struct name *call = hazard->call ? hazard->call : hazard->sides[0].call;
    if (!call || strncmp(call->text, "cu", strlen("cu")) != 0)
        call = hazard->sides[1].call;
    if (!call && hazard->allocation)
        call = hazard->allocation->call;
    return call && strncmp(call->text, "cu", strlen("cu")) == 0 &&
           isupper((unsigned char)call->text[2]);
}

/* The next two functions also use HIP's names. translate() then picks the runtime's or the driver's
 * name. */

static void peer_access(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    unsigned user = hazard->sides[0].gpu.number;
    words->summary =
        umx_text("A kernel may use another GPU's memory, and peer access is not enabled.");
    words->evidence =
        umx_text("The kernel, on GPU %u, was given %s.", user, words_place(hazard).text);
    words->fix = umx_text("With GPU %u current, call hipDeviceEnablePeerAccess for GPU %u before "
                          "the launch. Or launch the "
                          "kernel on GPU %u.",
                          user, hazard->holder.number, hazard->holder.number);
    if (hazard->source == BLOCK_POOLED)
        words->fix = umx_text("Call hipMemPoolSetAccess on its pool for GPU %u, before the launch. "
                              "Or launch the kernel on GPU %u.",
                              user, hazard->holder.number);
}

static void refused(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    words->summary = umx_text("A call failed because of the kind of memory that it was given.");
    words->evidence = umx_text(
        "%s at %s returned error " COUNT " for %s.", hazard->call->text, site_text(hazard->site),
        hazard->most, hazard->allocation ? words_block(hazard).text : "ordinary host memory");
    words->names_sides = true;
    if (hazard->cause == CAUSE_REFUSED_HINT)
        words->fix = umx_text("This kind of memory cannot be prefetched or advised. Remove the "
                              "call, or allocate with hipMallocManaged.");
    else if (hazard->sides[0].kind == PARTY_FILL)
        words->fix = umx_text("Call memset instead, or allocate with hipMalloc.");
    else
        words->fix =
            umx_text("The call's arguments say that this is device memory, and it is not. Check "
                     "its direction and the order of its pointers, or allocate with hipMalloc.");
}

/* Many programmers think that cudaMemcpy and cudaMemset always wait, so the evidence explains. */
static void explain_staging(json_t *finding, const struct hazard *hazard)
{
    const struct party *earlier = &hazard->sides[1];
    if (earlier->kind != PARTY_COPY && earlier->kind != PARTY_FILL)
        return;
    if (strstr(earlier->call->text, "Async"))
        return;
    struct umx_text text = umx_text("%s %s", umx_json_get_text(finding, "evidence"),
                                    earlier->kind == PARTY_FILL
                                        ? "A fill of device memory can return before it has ended."
                                        : "A copy from pageable or device memory to device memory "
                                          "can return before it has ended.");
    umx_json_set_text(finding, "evidence", text.text);
}

/** The causes that apply to CUDA. A cause without a function here keeps the text for HIP. */
static const struct {
    bool holds;
    void (*write)(struct words *words);
} causes[CAUSES] = {
    [CAUSE_PEER_ARGUMENT] = {true, peer_access},
    [CAUSE_REFUSED_COPY] = {true, refused},
    [CAUSE_REFUSED_HINT] = {true, refused},
    [CAUSE_FREED_COPY].holds = true,
    [CAUSE_FREED_MAYBE_COPY].holds = true,
    [CAUSE_FREED_ARGUMENT].holds = true,
    [CAUSE_MAYBE_FREE_RACE].holds = true,
    [CAUSE_MAYBE_CPU_RACE].holds = true,
    [CAUSE_MAYBE_STREAM_RACE].holds = true,
    [CAUSE_MAYBE_UNSET_READ].holds = true,
    [CAUSE_MAYBE_LONG_COPY].holds = true,
    [CAUSE_WRONG_CALL].holds = true,
    [CAUSE_TOLERATED_CALL].holds = true,
    [CAUSE_INTERIOR_FREE].holds = true,
    [CAUSE_SECOND_FREE].holds = true,
    [CAUSE_STILL_REGISTERED].holds = true,
    [CAUSE_UNKNOWN_FREE].holds = true,
    [CAUSE_LEAK].holds = true,
};

bool cuda_has_cause(enum cause cause)
{
    return causes[cause].holds;
}

void cuda_describe(json_t *finding, const struct cause_rule *rule, const struct hazard *hazard,
                   const struct process *process, const struct code *code)
{
    static const char *const keys[] = {"summary", "evidence", "fix"};
    struct cause_rule own = *rule;
    if (causes[rule->cause].write)
        own.write = causes[rule->cause].write;
    cause_describe(finding, &own, hazard, process, code);
    if (rule->cause == CAUSE_MAYBE_STREAM_RACE)
        explain_staging(finding, hazard);
    for (size_t i = 0; i < UMX_COUNT(keys); i++)
        translate(finding, keys[i], calls_driver(hazard));
}
