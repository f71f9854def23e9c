#include "cli/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The fewest insertions, deletions, changes and swaps of neighbours that turn a into b. */
static size_t edit_distance(const char *a, size_t m, const char *b, size_t n)
{
    size_t d[NC_LONGEST_NAME + 1][NC_LONGEST_NAME + 1];
    for (size_t i = 0; i <= m; i++) {
        for (size_t j = 0; j <= n; j++) {
            if (i == 0 || j == 0) {
                d[i][j] = i + j;
                continue;
            }
            const size_t change = tolower((unsigned char)a[i - 1]) != b[j - 1];
            d[i][j] = least(d[i - 1][j - 1] + change, least(d[i - 1][j], d[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                d[i][j] = least(d[i][j], d[i - 2][j - 2] + 1);
        }
    }
    return d[m][n];
}

void nc_offer(nc_suggestion *suggestion, const char *name, size_t length)
{
    const size_t typed = strlen(suggestion->word);
    if (typed > NC_LONGEST_NAME || length > NC_LONGEST_NAME)
        return;
    const size_t close = 1 + length / 4;
    size_t distance = edit_distance(suggestion->word, typed, name, length);
    /* Also "tolerance" for "tol", and "maxiter" for "max-iterations". */
    const size_t shared = least(typed, length), slips = shared > 5 ? 2 : 0;
    if (shared >= 3 && edit_distance(suggestion->word, shared, name, shared) <= slips)
        distance = least(distance, close);
    if (distance <= close && (!suggestion->best || distance < suggestion->distance))
        *suggestion = (nc_suggestion){suggestion->word, name, length, distance, ""};
}

void nc_offer_choices(nc_suggestion *suggestion, const char *choices)
{
    while (*choices) {
        const size_t length = strcspn(choices, "|");
        nc_offer(suggestion, choices, length);
        choices += length + (choices[length] == '|');
    }
}

const char *nc_suggest(nc_suggestion *suggestion, const char *prefix)
{
    if (suggestion->best)
        snprintf(suggestion->text, sizeof suggestion->text, "; did you mean '%s%.*s'?", prefix,
                 (int)suggestion->length, suggestion->best);
    return suggestion->text;
}
