#include "io/numbering.h"

#include <stdlib.h>
#include <string.h>

#include "io/formats.h"
#include "io/number.h"

int nc_first_row_of(const nestchol_file *file)
{
    return file->format != nc_petsc_binary.name;
}

/* The end of the "(i, j)" that the text starts with, or NULL. */
static const char *read_entry(const char *text, long long *i, long long *j)
{
    char *end = NULL;
    if (!nc_is_digit(text[1]))
        return NULL;
    *i = strtoll(text + 1, &end, 10);
    if (strncmp(end, ", ", 2) != 0 || !nc_is_digit(end[2]))
        return NULL;
    *j = strtoll(end + 2, &end, 10);
    return *end == ')' ? end + 1 : NULL;
}

void nc_renumber_message(const nestchol_file *file)
{
    const char *message = nestchol_message();
    const int first = nc_first_row_of(file);
    for (const char *p = strchr(message, '('); p; p = strchr(p + 1, '(')) {
        long long i = 0, j = 0;
        const char *rest = read_entry(p, &i, &j);
        if (rest)
            nc_explain("%.*s(%lld, %lld)%s", (int)(p - message), message, i + first, j + first,
                       rest);
    }
}
