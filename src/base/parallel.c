#include "base/parallel.h"

static nestchol_status run_serial(const nc_parallel *self, const char *name, int64_t count,
                                  nc_loop_body body, void *context)
{
    (void)self;
    (void)name;
    nc_arena scratch = {0};
    nestchol_status status = NESTCHOL_OK;
    for (int64_t i = 0; i < count && status == NESTCHOL_OK; i++) {
        status = body(context, i, &scratch);
        nc_arena_rewind(&scratch, (nc_mark){0});
    }
    nc_arena_free(&scratch);
    return status;
}

const nc_parallel nc_serial = {1, run_serial};
