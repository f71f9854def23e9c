/* Numbers to and from text, exactly, in any locale, and several times as fast as the C library. */
#ifndef NC_IO_NUMBER_H
#define NC_IO_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

enum {
    NC_READ_AHEAD = 8,   /* bytes that must be readable past the character that ends a number */
    NC_NUMBER_BYTES = 32 /* room for any printed number */
};

static inline bool nc_is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

/* Read [sign] digits [. digits] [e|E|d|D [sign] digits] to the same bits as strtod, overflow to
 * infinity included. Returns the end of the number, or NULL if `text` starts with none. */
const char *nc_parse_real(const char *text, double *value);

/* Print a finite number in at most 17 digits that read back to the same bits, and in its own digits
 * if it came from 15 or fewer. Returns the end of the text, which is not terminated. */
char *nc_print_real(char *text, double value);
char *nc_print_integer(char *text, uint64_t value);

#endif
