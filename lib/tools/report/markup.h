/* Text into HTML and SVG. */
#ifndef UMX_REPORT_MARKUP_H
#define UMX_REPORT_MARKUP_H

#include <jansson.h>
#include <stdio.h>

/** Writes markup in which {key} stands for that text of @p object, escaped. */
void umx_html_fill(FILE *stream, const json_t *object, const char *markup);

#endif
