#include "tools/doctor/evidence.h"

#include "tools/doctor/folds.h"
#include "tools/doctor/patterns.h"
#include "tools/doctor/settings.h"

#include <stdlib.h>

static void apply(const struct umx_pattern *pattern, struct umx_evidence *evidence,
                  const struct umx_line *line)
{
    if (!pattern)
        return;
    const char *at = strstr(line->text, pattern->marker);
    if (pattern->shows & UMX_SAW_MISS) /* An earlier launch says nothing of this bundle. */
        evidence->seen &= ~(unsigned)UMX_SAW_LAUNCH;
    evidence->seen |= pattern->shows;
    if (pattern->read)
        pattern->read(&(struct umx_hit){evidence, line, pattern, at, at + strlen(pattern->marker)});
}

static umx_status read_line(const struct umx_line *line, void *context)
{
    struct umx_evidence *evidence = context;
    const struct umx_pattern *message = umx_message_in(line->text);
    evidence->lines++;
    evidence->packages |= umx_packages_in(line->text);
    if (line->level >= 3)
        evidence->seen |= UMX_SAW_DETAIL;
    umx_settings_read(evidence, line->text);
    /* If the message has its own reader, its target ids do not describe the GPUs or the build. */
    if (!message || !message->read || message->is_part)
        apply(umx_fact_in(line->text), evidence, line);
    apply(message, evidence, line);
    return UMX_OK;
}

umx_status umx_evidence_read(struct umx_evidence *evidence, FILE *log)
{
    evidence->failing_gpu = -1;
    return umx_unfolded_visit(log, read_line, evidence);
}

void umx_evidence_free(struct umx_evidence *evidence)
{
    for (size_t i = 0; i < evidence->count; i++) {
        free(evidence->reports[i].holding.offers);
        free((char *)evidence->reports[i].holding.file);
    }
    free(evidence->reports);
}
