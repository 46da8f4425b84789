/* Advice as JSON (docs/reference/advise.md). */
#ifndef UMX_ADVISE_ANSWER_H
#define UMX_ADVISE_ANSWER_H

#include "core/choose/node.h"

#include <jansson.h>

/** The umx_use that a word names; the umx_update bit, or 0 for "none". Else -1. */
int umx_use_parse(const char *word);
int umx_update_parse(const char *word);

/** A new umx-advice document for one buffer. It fails as umx_choose_list() does. */
umx_status umx_adviser_of_buffer(umx_workload work, json_t **document);

/** A new umx-advice document, with its `target` and `notes`. */
json_t *umx_adviser_new(const struct umx_node *node, const umx_workload *work);

/** Adds `workload`, `strategies` and either `best` or `conflict` to a document or to one of its
 *  sites. @p work is settled. */
void umx_adviser_add(json_t *object, const struct umx_node *node, const umx_workload *work);

/** The entry of that name in an object's `strategies`, or NULL. */
const json_t *umx_adviser_strategy(const json_t *object, const char *name);

/** Adds a sentence to an array of them in @p object. */
void umx_adviser_say(json_t *object, const char *key, const char *sentence);

#endif
