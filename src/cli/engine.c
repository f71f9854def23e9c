#include "cli/engine.h"

#include <stddef.h>

#include "cli/vectors.h"

static nestchol_status write_vectors(const char *path, const nestchol_vectors *vectors)
{
    return nestchol_write_file(path, NESTCHOL_MATRIX_MARKET, NULL, vectors);
}

const nc_engine_calls nc_engine = {
    .create = nestchol_create,
    .destroy = nestchol_destroy,
    .analyse = nestchol_analyse,
    .factor = nestchol_factor,
    .solve = nestchol_solve,
    .report_json = nestchol_report_json,
    .read_matrix = nestchol_read_matrix,
    .load_vectors = nc_load_vectors,
    .write_vectors = write_vectors,
};
