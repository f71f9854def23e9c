/* Reading a file, from its path to the arrays that the caller gets. */
#ifndef NC_IO_READ_H
#define NC_IO_READ_H

#include "io/assemble.h"
#include "io/contents.h"

typedef struct nc_reader {
    nc_reducer *reducer; /* over the processes that share the file; or NULL */
    /* Set the file's matrix and vectors. */
    nestchol_status (*assemble)(const struct nc_reader *self, const nc_assembly *to,
                                nc_contents *contents, nestchol_file *file);
} nc_reader;

extern const nc_reader nc_whole_file;

/* Collective, if the reader has a reducer. */
nestchol_status nc_read_file(const nc_reader *reader, const nc_parallel *parallel, const char *path,
                             bool matrix_wanted, nestchol_file **file);

#endif
