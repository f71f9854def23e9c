/* A PETSc file does not state the type of its values, and some types fill the same bytes: n floats
 * are half of n doubles, and n complex floats are all of them. Only the values can tell them apart.
 *
 * Each test takes `count` big-endian words of 32 bits. */
#ifndef NC_IO_PRECISION_H
#define NC_IO_PRECISION_H

#include <stdbool.h>
#include <stdint.h>

/* False unless the words are clearly floats, and not the halves of doubles. */
bool nc_look_like_floats(const char *words, int64_t count);

/* False unless they are far likelier to be real and imaginary parts than doubles. */
bool nc_look_like_complex_floats(const char *words, int64_t count);

#endif
