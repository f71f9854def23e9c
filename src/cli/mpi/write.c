#include "cli/mpi/files.h"

#include "base/numbers.h"
#include "io/formats.h"
#include "io/output.h"

enum { PIECE = 1 << 13 };

typedef struct writing {
    nc_comm *comm;
    int64_t n;
    const nestchol_vectors *mine;
} writing;

static void copy_from(const writing *w, int rank, FILE *stream)
{
    double piece[PIECE];
    const nc_range rows = nc_band((int32_t)w->n, rank, w->comm->ranks);
    for (int64_t i = rows.first; i < rows.end; i += PIECE) {
        const int count = (int)NC_MIN(PIECE, rows.end - i);
        MPI_Recv(piece, count, MPI_DOUBLE, rank, 0, w->comm->communicator, MPI_STATUS_IGNORE);
        nc_write_array_values(stream, piece, count);
    }
}

/* Agreeing tells the other ranks that the file is open. */
static nestchol_status receive_and_write(FILE *stream, void *context)
{
    const writing *w = context;
    NC_TRY(nc_agree(&w->comm->reducer, NESTCHOL_OK));
    nc_write_array_header(stream, w->n, w->mine->count);
    for (int64_t k = 0; k < w->mine->count; k++) {
        nc_write_array_values(stream, w->mine->values + k * w->mine->n, w->mine->n);
        for (int rank = 1; rank < w->comm->ranks; rank++)
            copy_from(w, rank, stream);
    }
    return NESTCHOL_OK;
}

/* Synchronous sends, so that the pieces cannot pile up on rank 0. */
static nestchol_status send_pieces(nc_comm *comm, const nestchol_vectors *mine)
{
    NC_TRY(nc_agree(&comm->reducer, NESTCHOL_OK));
    for (int64_t k = 0; k < mine->count; k++)
        for (int64_t i = 0; i < mine->n; i += PIECE)
            MPI_Ssend(mine->values + k * mine->n + i, (int)NC_MIN(PIECE, mine->n - i), MPI_DOUBLE,
                      0, 0, comm->communicator);
    return NESTCHOL_OK;
}

nestchol_status nc_write_my_vectors(nc_comm *comm, const char *path, int64_t n,
                                    const nestchol_vectors *mine)
{
    nestchol_status status = nc_check_output_vectors(mine, NULL);
    if (status == NESTCHOL_OK)
        status = comm->rank > 0
                     ? send_pieces(comm, mine)
                     : nc_write_whole(path, receive_and_write, &(writing){comm, n, mine});
    return nc_conclude(&comm->reducer, status);
}
