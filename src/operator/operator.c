#include "operator/operator.h"

#include <assert.h>
#include <string.h>

static void begin_pass(nc_pass *pass)
{
    pass->direction = NC_LOCAL;
    pass->summed = pass->r = pass->z = pass->p = pass->q = NC_NO_VECTOR;
    pass->update_count = 0;
}

void nc_use_vectors(nc_operator *op, int count)
{
    assert(count <= NC_MOST_VECTORS);
    op->vector_count = count;
    op->unswept = op->unsummed = NC_NO_VECTOR;
    op->failure = NESTCHOL_OK;
    begin_pass(&op->pass);
}

static nestchol_status run_pass(nc_operator *op, nc_sums *sums)
{
    *sums = (nc_sums){0};
    if (op->failure == NESTCHOL_OK)
        op->failure = op->run(op, sums);
    for (int k = 0; k < op->pass.update_count; k++)
        if (op->norm[k])
            memcpy(op->norm[k], sums->yy[k], sizeof(nc_scalars));
    begin_pass(&op->pass);
    return op->failure;
}

/* A pass that goes the other way is run first. */
static void turn(nc_operator *op, nc_direction direction)
{
    if (op->pass.direction != NC_LOCAL && op->pass.direction != direction)
        run_pass(op, &(nc_sums){0});
    op->pass.direction = direction;
}

/* Make the pass begin with what the vector still lacks. */
static void complete(nc_operator *op, int vector)
{
    if (vector == NC_NO_VECTOR)
        return;
    if (vector == op->unswept) {
        turn(op, NC_DOWN);
        op->pass.z = vector;
        op->unswept = NC_NO_VECTOR;
    } else if (vector == op->unsummed) {
        turn(op, NC_UP);
        op->pass.summed = vector;
        op->unsummed = NC_NO_VECTOR;
    }
}

/* A vector that is about to be overwritten lacks nothing any more. */
static void abandon(nc_operator *op, int vector)
{
    if (vector == op->unswept)
        op->unswept = NC_NO_VECTOR;
    if (vector == op->unsummed)
        op->unsummed = NC_NO_VECTOR;
}

static void add_update(nc_operator *op, nc_update update, const double *a, double *yy)
{
    if (op->pass.update_count == NC_MOST_UPDATES)
        run_pass(op, &(nc_sums){0});
    complete(op, update.x);
    complete(op, update.y);
    if (a)
        memcpy(update.a, a, sizeof update.a);
    op->with_halo[update.y] = update.with_halo;
    op->norm[op->pass.update_count] = yy;
    op->pass.update[op->pass.update_count++] = update;
}

void nc_zero(nc_operator *op, int y)
{
    add_update(op, (nc_update){NC_ZERO, y, y, .with_halo = true}, NULL, NULL);
}

void nc_load(nc_operator *op, const nc_arrays *from, int y, nc_scalars yy)
{
    add_update(op, (nc_update){NC_LOAD, y, y, .arrays = from}, NULL, yy);
}

void nc_axpy(nc_operator *op, const nc_scalars a, int x, int y, nc_scalars yy)
{
    const bool with_halo = op->with_halo[x] && op->with_halo[y];
    add_update(op, (nc_update){NC_AXPY, x, y, .with_halo = with_halo}, a, yy);
}

void nc_xpay(nc_operator *op, int x, const nc_scalars a, int y)
{
    const bool with_halo = op->with_halo[x] && op->with_halo[y];
    add_update(op, (nc_update){NC_XPAY, x, y, .with_halo = with_halo}, a, NULL);
}

nestchol_status nc_precondition(nc_operator *op, int r, int z, nc_scalars rz)
{
    nc_sums sums;
    abandon(op, z);
    complete(op, r);
    complete(op, op->unswept); /* since only one vector can wait */
    if (op->pass.summed == z)  /* the sweep would overwrite the halo before it goes up */
        NC_TRY(run_pass(op, &sums));
    turn(op, NC_UP);
    op->pass.r = r;
    op->pass.z = op->unswept = z;
    op->with_halo[z] = true;
    NC_TRY(run_pass(op, &sums));
    memcpy(rz, sums.rz, sizeof sums.rz);
    return NESTCHOL_OK;
}

nestchol_status nc_multiply(nc_operator *op, int p, int q, nc_forms *forms)
{
    nc_sums sums;
    assert(op->with_halo[p]);
    abandon(op, q);
    complete(op, op->unsummed);
    complete(op, p);
    if (op->pass.direction == NC_UP)
        NC_TRY(run_pass(op, &sums));
    op->pass.p = p;
    op->pass.q = op->unsummed = q;
    op->with_halo[q] = false;
    NC_TRY(run_pass(op, &sums));
    *forms = sums.forms;
    return NESTCHOL_OK;
}

nestchol_status nc_unload(nc_operator *op, int y, const nc_arrays *to)
{
    add_update(op, (nc_update){NC_UNLOAD, y, y, op->with_halo[y], .arrays = to}, NULL, NULL);
    return run_pass(op, &(nc_sums){0});
}
