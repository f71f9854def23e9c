/* Finds what is wanted in a file, or among the members of an archive, and has it parsed. */
#ifndef NC_IO_CONTENTS_H
#define NC_IO_CONTENTS_H

#include "io/input.h"
#include "io/table.h"

typedef struct nc_contents {
    const char *format;
    nc_table matrix, vectors;
} nc_contents;

/* Read a matrix with any right-hand sides that come with it, or else vectors. */
nestchol_status nc_read_contents(nc_input *in, bool matrix_wanted, nc_contents *contents);

#endif
