#include "base/shape.h"

#include "base/error.h"

/* Returns NULL if the value has the right type, and otherwise a description of that type. */
static const char *misfit(const json_t *value, enum umx_shape_type type)
{
    double number = json_number_value(value);
    bool in_range = number == 0 || (number >= 1e-30 && number <= 1e18);
    switch (type) {
    case UMX_TEXT:
    case UMX_WORD:
        return json_is_string(value) ? NULL : "a string";
    case UMX_FLAG:
        return json_is_boolean(value) ? NULL : "true or false";
    case UMX_OBJECT:
        return json_is_object(value) ? NULL : "an object";
    case UMX_LIST:
        return json_is_array(value) ? NULL : "an array";
    default:
        return json_is_number(value) && in_range ? NULL : "a number from 0 to 1e18";
    }
}

/* On failure, the message gives the path to the bad value. Each level puts its own key or index in
 * front. */
static umx_status check_value(json_t *value, const struct umx_shape *field)
{
    const char *expected = misfit(value, field->type);
    if (expected)
        return umx_fail(UMX_ERR_INVALID, "\": expected %s", expected);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (check_value(json_array_get(value, i), field->parts))
            return umx_fail(UMX_ERR_INVALID, "[%zu]%s", i, umx_last_error());
    for (const struct umx_shape *part = field->parts; field->type == UMX_OBJECT && part->name;
         part++) {
        json_t *inner = json_object_get(value, part->name);
        if (json_is_null(inner) && !part->required)
            json_object_del(value, part->name);
        else if ((inner || part->required) && check_value(inner, part))
            return umx_fail(UMX_ERR_INVALID, ".%s%s", part->name, umx_last_error());
    }
    return UMX_OK;
}

umx_status umx_shape_check(json_t *document, const struct umx_shape *keys, const char *path)
{
    if (check_value(document, &(struct umx_shape)OBJECT_AT("", keys)))
        return umx_fail(UMX_ERR_INVALID, "%.400s: key \"%s", path, umx_last_error() + strlen("."));
    return UMX_OK;
}
