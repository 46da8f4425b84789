#include "gpus/gpu_name.h"

#include "gpus/catalogue.h"
#include "gpus/processors.h"

#include <ctype.h>
#include <string.h>

enum { NAME_BYTES = 128 };

/* Copies a name in lower case and without its blanks. */
static bool squeeze(const char *text, size_t length, char to[NAME_BYTES])
{
    size_t used = 0;
    for (size_t i = 0; i < length && used < NAME_BYTES - 1; i++)
        if (!isspace((unsigned char)text[i]))
            to[used++] = (char)tolower((unsigned char)text[i]);
    to[used] = '\0';
    return used < NAME_BYTES - 1;
}

/* If @p text starts with a word that says nothing about the model, such as "amd", returns its
 * length. Otherwise returns 0. */
static size_t filler_length(const char *text, bool before_model)
{
    static const char *const before[] = {"amd", "instinct", "radeon", "ai", "pro",
                                         "rx",  "(tm)",     "(r)",    NULL};
    static const char *const after[] = {"accelerator", "oam", "vf", "(emulated)", NULL};
    for (const char *const *word = before_model ? before : after; *word; word++)
        if (strncmp(text, *word, strlen(*word)) == 0)
            return strlen(*word);
    return 0;
}

struct model {
    char text[sizeof((struct umx_gpu_name){0}).model];
};

/* The letters and digits that tell a product from others. */
static struct model model_of(const char *product, size_t length)
{
    struct model model = {{0}};
    char text[NAME_BYTES] = "";
    squeeze(product, length, text);
    for (size_t at = 0, used = 0; text[at] && used < sizeof model.text - 1;) {
        size_t filler = filler_length(text + at, used == 0);
        if (!filler && isalnum((unsigned char)text[at]))
            model.text[used++] = text[at];
        at += filler ? filler : 1;
    }
    return model;
}

static bool is_same(const char *optional, const char *text)
{
    return optional && strcmp(optional, text) == 0;
}

/* Looks for a product in the processors' lists of products, and then in the catalogue. */
static const struct umx_processor *processor_of(const char *model)
{
    for (const struct umx_processor *row = umx_processors; row->name; row++)
        for (const char *name = row->products; name; name = strchr(name, ',')) {
            name += *name == ',';
            if (strcmp(model_of(name, strcspn(name, ",")).text, model) == 0)
                return row;
        }
    const struct umx_specs *specs = umx_specs_of(model);
    return specs && specs->processor && !is_same(specs->series, model)
               ? umx_processor_named(specs->processor)
               : NULL;
}

/* The processor of the GPU that stands for a series, or NULL. */
static const struct umx_processor *chief_of(const char *model)
{
    for (const struct umx_platform *row = umx_platforms; row->name; row++)
        if (is_same(row->specs.series, model))
            return umx_processor_named(row->specs.processor);
    return NULL;
}

/* The driver calls one chip "MI250X/MI250". Of such a pair the first name is used, if both have the
 * same processor. */
static const struct umx_processor *read_product(const char *text, size_t length,
                                                struct umx_gpu_name *name)
{
    size_t first = strcspn(text, "/:");
    struct model model = model_of(text, first);
    const struct umx_processor *chief = chief_of(model.text);
    const struct umx_processor *processor = chief ? chief : processor_of(model.text);
    if (first < length && processor_of(model_of(text + first, length - first).text) != processor)
        return NULL;
    if (processor) {
        memcpy(name->model, model.text, sizeof name->model);
        name->is_series = chief;
    }
    return processor;
}

/* A processor's name is "gfx", two or three decimal digits and one hexadecimal digit. Names that
 * only code can have, such as gfx11-generic, are accepted too. */
static bool is_well_formed(const char *processor)
{
    const char *number = processor + strlen("gfx");
    size_t length = strlen(number);
    if (strchr(processor, '-') || strcmp(processor, UMX_SPIRV_TARGET) == 0)
        return true;
    return (length == 3 || length == 4) && strspn(number, "0123456789") >= length - 1 &&
           isxdigit((unsigned char)number[length - 1]);
}

bool umx_gpu_name_parse(const char *text, struct umx_gpu_name *name)
{
    char plain[NAME_BYTES] = "", id[2 * NAME_BYTES];
    *name = (struct umx_gpu_name){0};
    if (!squeeze(text, strlen(text), plain) || strchr(plain, ','))
        return false;
    size_t length = strcspn(plain, ":");
    const struct umx_processor *product = read_product(plain, length, name);
    snprintf(id, sizeof id, "%s%s", product ? product->name : "", plain + (product ? length : 0));
    return umx_target_parse(id, &name->target) && is_well_formed(name->target.processor);
}

bool umx_gpu_choice_offer(struct umx_gpu_choice *choice, const char *known)
{
    struct umx_gpu_name offered;
    if (choice->exact || !umx_gpu_name_parse(known, &offered) ||
        strcmp(offered.target.processor, choice->wanted.target.processor) != 0)
        return false;
    choice->exact = strcmp(offered.model, choice->wanted.model) == 0;
    if (!choice->exact && choice->chosen && strcmp(known, choice->chosen) < 0)
        return false;
    choice->chosen = known;
    return true;
}
