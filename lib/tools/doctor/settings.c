#include "tools/doctor/settings.h"

#include "base/util.h"

#include <ctype.h>

#define OVERRIDE "HSA_OVERRIDE_GFX_VERSION"
#define BEFORE_VALUE "=: \"'],"

/* Returns the value after a variable's name, in the syntax of a shell, Python, YAML or a table. */
static const char *value_of(const char *text, const char *name)
{
    const char *end = umx_after(text, name);
    return end ? end + strspn(end, BEFORE_VALUE) : NULL;
}

/* The variable may end in a node's number, and a line may set it for several nodes. */
static void read_overrides(struct umx_overrides *overrides, const char *text)
{
    if (strstr(text, "unset " OVERRIDE))
        overrides->substitutes.count = 0;
    for (const char *at = text; (at = strstr(at, OVERRIDE)); at++) {
        struct umx_target substitute;
        int length = (int)(strlen(OVERRIDE) + strspn(at + strlen(OVERRIDE), "_0123456789"));
        if (!umx_override_scan(at + length + strspn(at + length, BEFORE_VALUE), &substitute))
            continue;
        int number = umx_devices_add(&overrides->substitutes, &substitute);
        if (number >= 0)
            snprintf(overrides->variables[number], sizeof overrides->variables[0], "%.*s", length,
                     at);
    }
}

static void read_xnack(struct umx_evidence *evidence, const char *text)
{
    const char *xnack = value_of(text, "HSA_XNACK");
    if (strstr(text, "run with HSA_XNACK")) /* The OpenMP runtime's advice. */
        return;
    if (xnack && xnack[0] == '1')
        evidence->seen |= UMX_SAW_XNACK_REQUEST;
    else if (xnack)
        evidence->seen &= ~(unsigned)UMX_SAW_XNACK_REQUEST;
}

static void read_code_version(struct umx_evidence *evidence, const char *text)
{
    static const struct {
        const char *name;
        unsigned plus;
    } forms[] = {{"ABI Version", 2},
                 {"ABIVersion", 2},
                 {"-mcode-object-version", 0},
                 {"unsupported code object version", 0}};
    for (size_t i = 0; i < UMX_COUNT(forms); i++) {
        const char *value = value_of(text, forms[i].name);
        unsigned version = value && isdigit((unsigned char)value[0])
                               ? (unsigned)(value[0] - '0') + forms[i].plus
                               : 0;
        if (version > evidence->code_version)
            evidence->code_version = version;
    }
}

/* Reads a release such as 6.2, if it starts within @p distance characters. Returns 0 otherwise, or
 * if it has no minor number. */
static unsigned release_near(const char *text, size_t distance)
{
    size_t gap = text ? strcspn(text, "0123456789") : SIZE_MAX;
    unsigned release = gap <= distance ? umx_release_scan(text + gap) : 0;
    return release % 100 == 99 ? 0 : release;
}

static void read_release(struct umx_evidence *evidence, const char *text)
{
    static const char *const statements[] = {"HIP version", "HIP runtime version", "ROCm version",
                                             "ROCm Version", ".info/version:"};
    static const char *const mentions[] = {"rocm", "ROCm", "libamdhip64.so"};
    const char *last = text + strlen(text);
    while (last > text && !strchr(" :", last[-1]))
        last--;
    unsigned stated = evidence->version_due > 0 ? release_near(last, 1) : 0;
    for (size_t i = 0; i < UMX_COUNT(statements) && !stated; i++)
        stated = release_near(umx_after(text, statements[i]), 3);
    for (size_t i = 0; i < UMX_COUNT(mentions) && !evidence->release_mentioned; i++)
        evidence->release_mentioned = release_near(umx_after(text, mentions[i]), 1);
    if (stated && (evidence->version_due > 0 || !evidence->release))
        evidence->release = stated;
    evidence->version_due = stated || evidence->version_due == 0 ? 0 : evidence->version_due - 1;
    if (!stated && (strstr(text, ".info/version") || strstr(text, "hipconfig")))
        evidence->version_due = 2;
}

static void read_switches(struct umx_evidence *evidence, const char *text)
{
    static const char *const variables[] = {"HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"};
    for (size_t i = 0; i < UMX_COUNT(variables); i++) {
        const char *value = value_of(text, variables[i]);
        if (value && (isdigit((unsigned char)value[0]) || umx_starts_with(value, "GPU-")))
            evidence->seen |= UMX_SAW_HIDING;
    }
    if (strstr(text, "-fgpu-rdc"))
        evidence->seen |= UMX_SAW_RDC;
}

void umx_settings_read(struct umx_evidence *evidence, const char *line)
{
    read_overrides(&evidence->overrides, line);
    read_xnack(evidence, line);
    read_switches(evidence, line);
    read_code_version(evidence, line);
    read_release(evidence, line);
}
