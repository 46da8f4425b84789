#include "tools/trace/words.h"

#include "tools/trace/regions.h"
#include "tools/trace/sites.h"

enum { NAME_COLUMNS = 60 };

struct umx_text words_size(uint64_t bytes)
{
    return umx_text_bytes((double)bytes);
}

struct umx_text words_gpus(gpu_bits gpus)
{
    struct umx_text list = {""};
    for (unsigned first = 0, last; first < MOST_GPUS; first = last + 1) {
        last = first;
        if (!(gpus >> first & 1))
            continue;
        while (last + 1 < MOST_GPUS && gpus >> (last + 1) & 1)
            last++;
        last = last == first + 1 ? first : last;
        umx_text_list(&list, ", ",
                      (last > first ? umx_text("%u-%u", first, last) : umx_text("%u", first)).text);
    }
    return list;
}

struct umx_text words_on_gpu(struct record_gpu gpu)
{
    return gpu.is_known ? umx_text(" on GPU %u", gpu.number) : (struct umx_text){""};
}

static struct umx_text name_of_mapped(const struct hazard *hazard)
{
    struct umx_text size = words_size(hazard->bytes);
    struct umx_text name =
        hazard->label ? umx_text("\"%s\"", hazard->label->text) : umx_text("without a name");
    if (hazard->allocation->role == ROLE_VARIABLE)
        return umx_text("the %s variable %s", size.text, name.text);
    return umx_text("the %s copy of %s%s%s", size.text, hazard->label ? "" : "a variable ",
                    name.text,
                    hazard->holder.is_known ? words_on_gpu(hazard->holder).text : " on the GPU");
}

struct umx_text words_block(const struct hazard *hazard)
{
    const struct allocation *allocation = hazard->allocation;
    if (!allocation)
        return umx_text("memory that no traced call allocated");
    if (!allocation->call)
        return umx_text("system memory");
    if (allocation->variable)
        return umx_text("the __managed__ variable %s", allocation->variable);
    if (allocation->role)
        return name_of_mapped(hazard);
    return umx_text("the %s block%s from %s%s", words_size(hazard->bytes).text,
                    hazard->label ? umx_text(" \"%s\"", hazard->label->text).text : "",
                    allocation->call->text, words_on_gpu(hazard->holder).text);
}

struct umx_text words_place(const struct hazard *hazard)
{
    if (!hazard->allocation || !hazard->allocation->call)
        return umx_text(ADDRESS ", in %s", hazard->address, words_block(hazard).text);
    return umx_text(ADDRESS ", byte " COUNT " of %s", hazard->address,
                    hazard->address > hazard->base ? hazard->address - hazard->base : 0,
                    words_block(hazard).text);
}

struct umx_text words_byte(const struct hazard *hazard, uint64_t address)
{
    if (!hazard->allocation || !hazard->allocation->call || address - hazard->base >= hazard->bytes)
        return umx_text("the address " ADDRESS, address);
    return umx_text("byte " COUNT " of %s", address - hazard->base, words_block(hazard).text);
}

/** The kernel's name without its return type, template arguments and parameters. */
static struct umx_text short_name(const struct kernel *kernel)
{
    static const char anonymous[] = "(anonymous namespace)::";
    const char *name = json_string_value(code_name(kernel->symbol));
    if (strncmp(name, "void ", strlen("void ")) == 0)
        name += strlen("void ");
    if (strncmp(name, anonymous, strlen(anonymous)) == 0)
        name += strlen(anonymous);
    return umx_text_shortened(umx_text("%.*s", (int)strcspn(name, "<("), name).text, NAME_COLUMNS);
}

static const char *name_of_stream(struct record_stream stream)
{
    if (stream.kind == STREAM_CREATED)
        return stream.is_non_blocking ? "a non-blocking stream" : "a created stream";
    return stream.kind == STREAM_PER_THREAD ? "its thread's own stream" : "the default stream";
}

bool words_is_kokkos(const struct party *party)
{
    return party->kernel &&
           strncmp(short_name(party->kernel).text, "Kokkos::", strlen("Kokkos::")) == 0;
}

bool words_is_openmp(const struct party *party)
{
    return party->kernel ? regions_is_kernel(party->kernel)
                         : party->call && party->call->api == API_OPENMP;
}

static struct umx_text name_of(const struct party *party, bool is_graph)
{
    if (words_is_kokkos(party) && party->range)
        return umx_text("the Kokkos kernel \"%s\"", party->range->text);
    if (party->kind == PARTY_KERNEL && party->kernel && words_is_openmp(party))
        return umx_text("the target region at %s", regions_place(party->kernel).text);
    if (party->kind == PARTY_KERNEL && party->kernel)
        return umx_text("the kernel %s", short_name(party->kernel).text);
    if (party->kind == PARTY_KERNEL)
        return umx_text("%s", is_graph ? "a copy or a fill" : "a kernel");
    if (party->call && party->site)
        return umx_text("%s at %s", party->call->text, site_text(party->site));
    return umx_text("%s", party->call ? party->call->text : "the CPU");
}

struct umx_text words_who(const struct party *party, bool with_stream)
{
    bool is_graph = party->call && strstr(party->call->text, "Graph");
    struct umx_text who = name_of(party, is_graph), aside = {""};
    if (party->range && !words_is_kokkos(party))
        umx_text_list(&aside, ", ", umx_text("in \"%s\"", party->range->text).text);
    if (party->site && party->kind == PARTY_KERNEL && !words_is_openmp(party))
        umx_text_list(
            &aside, ", ",
            umx_text("%slaunched at %s", is_graph ? "in the graph " : "", site_text(party->site))
                .text);
    bool names_stream = with_stream && party->stream.kind != STREAM_NONE && !words_is_openmp(party);
    if (with_stream && words_is_openmp(party) && party->stream.handle != OPENMP_WAITING_STREAM)
        umx_text_list(&aside, ", ", "with nowait");
    if (names_stream)
        umx_text_list(&aside, ", ", umx_text("on %s", name_of_stream(party->stream)).text);
    if (names_stream && party->gpu.is_known)
        umx_text_add(&aside, " of GPU %u", party->gpu.number);
    else if (party->gpu.is_known && !party_is_waiting_free(party))
        umx_text_list(&aside, ", ", umx_text("on GPU %u", party->gpu.number).text);
    if (*aside.text)
        umx_text_add(&who, " (%s)", aside.text);
    return who;
}

struct umx_text words_where(const struct party *party)
{
    if (party->kind == PARTY_CPU && party->site && !party->call)
        return umx_text(" at %s", site_text(party->site));
    if (json_object_get(site_json(party->line), "line"))
        return umx_text(" at %s", site_text(party->line));
    return (struct umx_text){""};
}

struct umx_text words_deed(const struct party *party, const char *what, bool with_stream)
{
    static const char *const verbs[] = {[PARTY_READS] = "reads",
                                        [PARTY_WRITES] = "writes",
                                        [PARTY_UPDATES] = "atomically updates",
                                        [PARTY_USES] = "uses"};
    bool frees = party->kind == PARTY_FREE || (party->kind == PARTY_CPU && party->call);
    const char *verb = party->argument ? "is given" : frees ? "releases" : verbs[party->way];
    struct umx_text where = words_where(party);
    return umx_text("%s%s%s %s %s", *where.text ? where.text + 1 : "", *where.text ? ", " : "",
                    words_who(party, with_stream).text, verb, what);
}

struct umx_text words_fault(const struct hazard *hazard, const char *place)
{
    struct record_gpu gpu = hazard->sides[0].gpu;
    return umx_text(
        "%s faulted %s %s.%s", gpu.is_known ? umx_text("GPU %u", gpu.number).text : "The GPU",
        hazard->most ? "at" : "in the page at", place,
        hazard->most
            ? ""
            : " The driver does not say which kernel faulted, so umx names the most likely one.");
}

struct umx_text words_sentence(struct umx_text text)
{
    if (strncmp(text.text, "the ", strlen("the ")) == 0)
        text.text[0] = 'T';
    else if (strncmp(text.text, "a ", strlen("a ")) == 0 ||
             strncmp(text.text, "at ", strlen("at ")) == 0)
        text.text[0] = 'A';
    return text;
}
