/* Finds the name that a misspelt word was meant to be. */
#ifndef NC_CLI_SUGGEST_H
#define NC_CLI_SUGGEST_H

#include <stddef.h>

enum { NC_LONGEST_NAME = 40 };

/* Start with only `word` set, and offer each name. */
typedef struct nc_suggestion {
    const char *word;
    const char *best; /* NULL while no name is close */
    size_t length, distance;
    char text[NC_LONGEST_NAME + 32];
} nc_suggestion;

void nc_offer(nc_suggestion *suggestion, const char *name, size_t length);

/* Offer each of "name|name|...". */
void nc_offer_choices(nc_suggestion *suggestion, const char *choices);

/* "; did you mean 'PREFIXNAME'?", or nothing. */
const char *nc_suggest(nc_suggestion *suggestion, const char *prefix);

#endif
