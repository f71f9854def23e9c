/* Conveniences over Jansson. */
#ifndef NC_CLI_JSON_H
#define NC_CLI_JSON_H

#include <jansson.h>

/* Any bytes as a string, such as a file's name. If they are not UTF-8, only ASCII is kept. */
json_t *nc_json_text(const char *text);

/* Print the object on standard output, and release it. */
void nc_print_json(json_t *object);

static inline double nc_number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

#endif
