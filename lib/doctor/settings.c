#include "doctor/settings.h"

#include "base/util.h"

#include <ctype.h>

/* The value after a name, as a shell, Python, YAML or a table spells that. */
static const char *value_of(const char *text, const char *name)
{
    const char *end = umx_after(text, name);
    return end ? end + strspn(end, "=: \"'],") : NULL;
}

static void read_variables(struct umx_evidence *evidence, const char *text)
{
    const char *override = value_of(text, "HSA_OVERRIDE_GFX_VERSION"),
               *xnack = value_of(text, "HSA_XNACK");
    if (override && override[0] == '_') /* For one node. */
        override += strcspn(override, "=") + (strchr(override, '=') != NULL);
    if (override && strstr(text, "unset HSA_OVERRIDE"))
        evidence->override.processor[0] = '\0';
    else if (override)
        umx_override_scan(override, &evidence->override);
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

/* A release with its minor number, at the text's first digit if that is near enough. */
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

void umx_settings_read(struct umx_evidence *evidence, const char *line)
{
    read_variables(evidence, line);
    read_code_version(evidence, line);
    read_release(evidence, line);
}
