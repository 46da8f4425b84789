/* Describes the keys of a JSON object in one table. The same table is used to check the object, to
 * read it into a struct, and to write it from that struct. */
#ifndef UMX_BASE_SHAPE_H
#define UMX_BASE_SHAPE_H

#include <umx.h>

#include <jansson.h>
#include <stddef.h>

enum umx_flag { UMX_UNSET, UMX_NO, UMX_YES };

static inline enum umx_flag umx_flag_of(bool yes)
{
    return yes ? UMX_YES : UMX_NO;
}

/** A number that can really be 0, so that 0 cannot mean "absent". */
struct umx_number {
    bool known;
    double value;
};

static inline struct umx_number umx_known(double value)
{
    return (struct umx_number){true, value};
}

/** The type of a JSON value, and of the struct member that holds it. In the struct, zero always
 *  means that the key is absent. A number must be 0, or from 10^-30 to 10^18, so that sums and
 *  ratios stay finite. */
enum umx_shape_type {
    UMX_TEXT,    /**< const char *. Reading gives "" for an absent one, never NULL. */
    UMX_WORD,    /**< An enum. A word that this release does not know is read as absent. */
    UMX_AMOUNT,  /**< double */
    UMX_WHOLE,   /**< double, written as an integer. */
    UMX_MEASURE, /**< struct umx_number */
    UMX_TALLY,   /**< struct umx_number, written as an integer. */
    UMX_FLAG,    /**< enum umx_flag */
    UMX_OBJECT,  /**< A struct whose first member is `bool known`. */
    UMX_LIST,    /**< const json_t * */
};

/** One key. For an object, @c parts lists its keys, and ends with an entry whose name is NULL. For
 *  a list, @c parts is one entry that describes the elements. */
struct umx_shape {
    const char *name;
    const struct umx_shape *parts;
    /** For UMX_WORD: returns the word for each value of the enum, and "unknown" after the last. */
    const char *(*word)(int value);
    size_t offset;
    enum umx_shape_type type;
    bool required;
};

/* clang-format off */
#define FIELDS(...) ((const struct umx_shape[]){__VA_ARGS__, {0}})

/* Keys that are only checked. */
#define TEXT_AT(key) {.name = (key), .type = UMX_TEXT}
#define AMOUNT_AT(key) {.name = (key), .type = UMX_AMOUNT}
#define FLAG_AT(key) {.name = (key), .type = UMX_FLAG}
#define OBJECT_AT(key, fields) {.name = (key), .type = UMX_OBJECT, .parts = (fields)}
#define LIST_AT(key, ...) {.name = (key), .type = UMX_LIST, .parts = FIELDS(__VA_ARGS__)}
#define REQUIRED(key, its_type, fields) \
    {.name = (key), .type = (its_type), .parts = (fields), .required = true}

/* The fields for a key that a struct keeps in the member of the same name. */
#define MEMBER(record, member, its_type) \
    .name = #member, .type = (its_type), .offset = offsetof(struct record, member)
/* clang-format on */

/** Checks the object @p document against @p keys, and removes the optional ones that are null.
 *  @retval UMX_ERR_INVALID  The message names the file at @p path, and the key. */
umx_status umx_shape_check(json_t *document, const struct umx_shape *keys, const char *path);

/** Reads an object into the struct @p record. A value of the wrong type counts as absent. If
 *  @p object is NULL, all keys are absent. The struct's texts and lists point into the object, so
 *  keep the object alive. */
void umx_shape_read(const json_t *object, const struct umx_shape *keys, void *record);

/** A new object of the members that are not absent, in the order of @p keys. */
json_t *umx_shape_write(const void *record, const struct umx_shape *keys);

#endif
