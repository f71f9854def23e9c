/* Reading files on a solver's workers. */
#ifndef NC_API_FILES_H
#define NC_API_FILES_H

#include "io/read.h"

/* nc_read_file, on the workers of `solver` or, with NULL, on the calling thread. */
nestchol_status nc_read_on_workers(const nc_reader *reader, nestchol_solver *solver,
                                   const char *path, bool matrix_wanted, nestchol_file **file);

#endif
