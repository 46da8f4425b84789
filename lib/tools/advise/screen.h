/* Prints a umx-advice document. */
#ifndef UMX_ADVISE_SCREEN_H
#define UMX_ADVISE_SCREEN_H

#include "tools/advise/sites.h"

/** What the screen shows in full besides the ranking. */
struct umx_adviser_detail {
    const char *strategy; /**< This one, or the best for NULL. */
    bool all;             /**< The arithmetic of all, and for a trace every site's ranking. */
    bool has_typed_size;  /**< Set by umx_adviser_print_buffer(). */
};

/** A whole document: for one buffer, or for the sites of a trace. */
void umx_adviser_print_buffer(const json_t *document, struct umx_adviser_detail detail,
                              FILE *stream);
void umx_adviser_print_sites(const struct umx_sites *sites, struct umx_adviser_detail detail,
                             FILE *stream);

/* The parts that both have. An advice is the document for one buffer, or one of the sites. */
void umx_adviser_print_target(const json_t *document, FILE *stream);
void umx_adviser_print_workload(const json_t *work, struct umx_adviser_detail detail, FILE *stream);
void umx_adviser_print_verdict(const json_t *advice, FILE *stream);
void umx_adviser_print_reasons(const json_t *advice, struct umx_adviser_detail detail,
                               FILE *stream);
void umx_adviser_print_recipe(const json_t *strategy, FILE *stream);

/** The strategy whose calls are shown, or NULL. */
const json_t *umx_adviser_shown(const json_t *advice, struct umx_adviser_detail detail);

#endif
