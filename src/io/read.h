/* The frame of the public readers, for one that makes other arrays of a file's entries. */
#ifndef NC_IO_READ_H
#define NC_IO_READ_H

#include "io/assemble.h"
#include "io/contents.h"

typedef struct nc_reader {
    nc_peers *peers; /* with whom the file is shared; NULL for none */
    /* Set the file's matrix and vectors. */
    nestchol_status (*assemble)(const struct nc_reader *self, const nc_assembly *to,
                                nc_contents *contents, nestchol_file *file);
} nc_reader;

/* Among peers it is collective. */
nestchol_status nc_read_file(const nc_reader *reader, nestchol_solver *solver, const char *path,
                             bool matrix_wanted, nestchol_file **file);

#endif
