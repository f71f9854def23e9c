#include "api/files.h"

#include "api/call.h"

nestchol_status nc_read_on_workers(const nc_reader *reader, nestchol_solver *solver,
                                   const char *path, bool matrix_wanted, nestchol_file **file)
{
    const nc_parallel *parallel;
    if (file)
        *file = NULL;
    const nestchol_status borrowed = nc_borrow_workers(solver, &parallel);
    nestchol_status status = nc_agree(reader->reducer, borrowed);
    if (status == NESTCHOL_OK)
        status = nc_read_file(reader, parallel, path, matrix_wanted, file);
    if (borrowed == NESTCHOL_OK)
        nc_return_workers(solver);
    return status;
}

nestchol_status nestchol_read_matrix(nestchol_solver *solver, const char *path,
                                     nestchol_file **file)
{
    return nc_read_on_workers(&nc_whole_file, solver, path, true, file);
}

nestchol_status nestchol_read_vectors(nestchol_solver *solver, const char *path,
                                      nestchol_file **file)
{
    return nc_read_on_workers(&nc_whole_file, solver, path, false, file);
}
