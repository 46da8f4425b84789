/* Reads lists of GPUs. Each source (enum umx_witness) has its own list, and log_devices.c chooses
 * among them. */
#include "base/util.h"
#include "gpus/processors.h"
#include "tools/doctor/reports.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_PRODUCT = 32 };

/* The longest run of words from @p start that names a product. */
static bool read_product(const char *start, struct umx_target *target)
{
    struct umx_gpu_name name;
    for (size_t length = strnlen(start, LONGEST_PRODUCT); length > 0; length--) {
        bool ends_word =
            isalnum((unsigned char)start[length - 1]) && !isalnum((unsigned char)start[length]);
        if (ends_word && umx_gpu_name_parse(umx_text("%.*s", (int)length, start).text, &name) &&
            name.model[0]) {
            *target = name.target;
            return true;
        }
    }
    return false;
}

static bool find_product(const char *text, struct umx_target *target)
{
    static const char *const brands[] = {"Radeon", "Instinct", "RX "};
    for (size_t i = 0; text && i < UMX_COUNT(brands); i++) {
        const char *start = strstr(text, brands[i]);
        if (start && read_product(start, target))
            return true;
    }
    return false;
}

static bool find_processor(const char *text, struct umx_target *target)
{
    return umx_next_target(text, target) && umx_starts_with(target->processor, "gfx") &&
           !strchr(target->processor, '-');
}

/* A target id is preferred to a product name, because only the id shows the effect of an
 * override. */
static bool find_gpu(const char *text, struct umx_target *target)
{
    return find_processor(text, target) || find_product(text, target);
}

static int number_at(const char *text)
{
    char *end;
    long number = text ? strtol(text, &end, 10) : -1;
    return number >= 0 && number < UMX_MAX_GPUS && end != text && !isalnum((unsigned char)*end)
               ? (int)number
               : -1;
}

static struct umx_gpu_list *list_of(const struct umx_hit *hit)
{
    return &hit->evidence->lists[hit->pattern->witness];
}

/* Adds a GPU to the list. The first pattern that names a GPU adds one for each of its lines. Lines
 * of other patterns usually repeat those GPUs, so they add only a processor that is new.
 * @param number  The GPU's number, or -1 if the line gives none. */
static void add_gpu(const struct umx_hit *hit, const struct umx_target *target, int number)
{
    struct umx_gpu_list *list = list_of(hit);
    bool counts = !list->keeper || list->keeper == hit->pattern;
    if (list->is_final || list->count == UMX_MAX_GPUS ||
        (!counts && umx_lists_processor(list, target->processor)))
        return;
    for (size_t i = 0; i < list->count; i++)
        if (number >= 0 && list->gpus[i].number == number)
            return;
    if (!list->keeper)
        list->keeper = hit->pattern;
    list->gpus[list->count].target = *target;
    list->gpus[list->count].number = number >= 0 ? number : (int)list->count;
    list->count++;
}

/* A paste can hold several runs. The list that counts is the last one before the failure. */
void umx_read_gpu_heading(const struct umx_hit *hit)
{
    struct umx_gpu_list *list = list_of(hit);
    if (list->count && hit->evidence->seen & UMX_SAW_ERROR)
        list->is_final = true;
    else
        *list = (struct umx_gpu_list){.has_heading = true};
}

/* A product's name is kept beside the processor, since it shows the real GPU under an override. */
void umx_read_product(const struct umx_hit *hit)
{
    struct umx_gpu_list *products = &hit->evidence->lists[UMX_BY_MENTION];
    struct umx_target target;
    if (find_product(hit->at, &target) && !umx_lists_processor(products, target.processor) &&
        products->count < UMX_MAX_GPUS)
        products->gpus[products->count++].target = target;
}

void umx_read_gpu(const struct umx_hit *hit)
{
    const struct umx_pattern *pattern = hit->pattern;
    struct umx_target target;
    umx_read_product(hit);
    if (find_gpu(umx_hit_field(hit, pattern->gpu), &target))
        add_gpu(hit, &target,
                pattern->number ? number_at(umx_hit_field(hit, pattern->number)) : -1);
}

/* A command that prints the GPUs. Its output is on the same line, or on those that follow. */
void umx_read_gpu_question(const struct umx_hit *hit)
{
    umx_read_gpu(hit);
    hit->evidence->answer_line = hit->evidence->lines + 1;
}

void umx_read_gpu_answer(const struct umx_hit *hit)
{
    struct umx_evidence *evidence = hit->evidence;
    struct umx_target target;
    const char *rest = umx_next_target(hit->at, &target);
    if (evidence->lines != evidence->answer_line || !rest ||
        isalnum((unsigned char)rest[rest[0] == ' ']))
        return;
    evidence->answer_line++;
    if (strcmp(target.processor, "gfx000") != 0) /* That is the CPU. */
        umx_read_gpu(hit);
}

/* Reads "Device 1: NAME, ...". A GPU that umx does not know is still listed, without a
 * processor. */
void umx_read_numbered_gpu(const struct umx_hit *hit)
{
    struct umx_target target;
    int number = number_at(hit->after);
    umx_read_product(hit);
    if (number < 0 || hit->after[strspn(hit->after, "0123456789")] != ':')
        return;
    if (find_gpu(hit->after, &target))
        add_gpu(hit, &target, number);
    else if (list_of(hit)->has_heading)
        add_gpu(hit, &(struct umx_target){0}, number);
}

/* rocminfo names a GPU's processor, and further down its whole target id. */
void umx_read_gpu_isa(const struct umx_hit *hit)
{
    struct umx_gpu_list *list = list_of(hit);
    struct umx_target target;
    if (!find_processor(hit->after, &target))
        return;
    struct umx_target *last = list->count ? &list->gpus[list->count - 1].target : NULL;
    if (last && list->keeper != hit->pattern && strcmp(last->processor, target.processor) == 0)
        *last = target;
    else
        add_gpu(hit, &target, -1);
}

/* Reads a version such as "9/0/10". Every process of a job prints it, so it does not tell how many
 * GPUs there are. */
void umx_read_gpu_version(const struct umx_hit *hit)
{
    struct umx_gpu_list *list = list_of(hit);
    struct umx_text version = umx_text("%.12s", hit->after + strspn(hit->after, " "));
    struct umx_target target;
    for (char *slash; (slash = strchr(version.text, '/'));)
        *slash = '.';
    if (umx_override_scan(version.text, &target) && umx_processor_named(target.processor) &&
        !umx_lists_processor(list, target.processor)) {
        add_gpu(hit, &target, -1);
        list->lacks_numbers |= list->keeper == hit->pattern;
    }
}

void umx_read_failing_gpu(const struct umx_hit *hit)
{
    if (hit->evidence->failing_gpu < 0)
        hit->evidence->failing_gpu = number_at(hit->after);
}
