/* The conclusions, for a terminal. */
#include "tools/report/page.h"

static void print_card(const json_t *card, FILE *stream)
{
    struct umx_text title = umx_text("%s", umx_json_get_text(card, "text"));
    if (json_object_get(card, "badge"))
        umx_text_add(&title, ", %s", umx_json_get_text(card, "badge"));
    if (json_object_get(card, "basis"))
        umx_text_add(&title, " [%s]", umx_json_get_text(card, "basis"));
    fputc('\n', stream);
    umx_paragraph(stream, "", umx_page_safe(title.text).text);
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(card, "items"), i, item) {
        struct umx_text line = umx_text("%s", umx_json_get_text(item, "lead"));
        umx_text_list(&line, ": ", umx_json_get_text(item, "text"));
        umx_paragraph(stream, "  - ", umx_page_safe(line.text).text);
    }
}

void umx_report_print(const json_t *report, FILE *stream)
{
    json_t *blocks = umx_page_blocks(report, false), *block;
    fprintf(stream, "Read %s.\n", umx_report_sources(report).text);
    size_t i;
    json_array_foreach (blocks, i, block) /* The errors have gone to standard error. */
        if (!umx_row_matches(block, "block=section") && !umx_row_matches(block, "id=errors"))
            print_card(block, stream);
    json_decref(blocks);
}
