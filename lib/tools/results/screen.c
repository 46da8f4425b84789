#include "tools/results/screen.h"

void umx_survey_print(const json_t *survey, FILE *stream)
{
    struct umx_view view = umx_view_of(survey, stream);
    const json_t *machine = json_object_get(survey, "machine");
    umx_screen_versions(machine, json_object_get(machine, "gpu"), stream);
    umx_screen_placement(&view);
    umx_screen_builds(&view);
    umx_screen_migration(&view);
    umx_screen_bandwidth(&view);
    umx_screen_numa(&view);
    umx_screen_atomics(&view);
    umx_screen_coherence(&view);
    json_decref(view.rows);

    size_t i;
    json_t *sentence;
    json_array_foreach (json_object_get(survey, "conclusions"), i, sentence) {
        if (i == 0)
            fprintf(stream, "\nConclusions [%s]\n", view.basis);
        umx_paragraph(stream, "  - ", json_string_value(sentence));
    }
}
