#include "io/quote.h"

#include <stdio.h>
#include <string.h>

nc_quote nc_quote_text(const char *begin, const char *end)
{
    nc_quote quote = {""};
    char *out = quote.text;
    const char *const full = quote.text + sizeof quote.text - sizeof "\\xff...";
    for (; begin < end && out < full; begin++) {
        const unsigned char c = (unsigned char)*begin;
        out += snprintf(out, sizeof "\\xff", c >= ' ' && c <= '~' ? "%c" : "\\x%02x", c);
    }
    if (begin < end)
        memcpy(out, "...", sizeof "...");
    return quote;
}
