#include "cli/json.h"

#include <limits.h>

json_t *nc_json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char ascii[PATH_MAX];
    snprintf(ascii, sizeof ascii, "%s", text);
    for (char *p = ascii; *p; p++)
        if ((unsigned char)*p > '~')
            *p = '?';
    return json_string(ascii);
}

void nc_print_json(json_t *object)
{
    json_dumpf(object, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(object);
}
