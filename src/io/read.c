#include "io/read.h"

#include <string.h>

#include "io/numbering.h"

/* It lives in its own `result` arena. */
typedef struct owned_file {
    nestchol_file file;
    nc_arena result, unsorted;
} owned_file;

typedef struct reading {
    const nc_reader *reader;
    const char *path;
    bool matrix_wanted;
    nc_arena scratch;
    owned_file owned;
} reading;

static nestchol_status read_and_assemble(const nc_parallel *parallel, reading *job)
{
    nc_input in;
    nc_contents contents = {0};
    nestchol_status status = nc_input_open(&in, job->path, parallel, &job->scratch);
    in.reducer =
        job->reader->reducer && job->reader->reducer->parts > 1 ? job->reader->reducer : NULL;
    if (status == NESTCHOL_OK)
        status = nc_read_contents(&in, job->matrix_wanted, &contents);
    nc_input_close(&in);
    NC_TRY(status);

    const nc_assembly to = {parallel, &job->scratch, &job->owned.result, &job->owned.unsorted};
    job->owned.file.format = contents.format;
    return job->reader->assemble(job->reader, &to, &contents, &job->owned.file);
}

static void free_arenas(owned_file owned)
{
    nc_arena_free(&owned.unsorted);
    nc_arena_free(&owned.result);
}

nestchol_status nc_read_file(const nc_reader *reader, const nc_parallel *parallel, const char *path,
                             bool matrix_wanted, nestchol_file **file)
{
    if (file)
        *file = NULL;
    if (!path || !file)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the argument %s is NULL", path ? "file" : "path");
    reading job = {reader, .path = path, .matrix_wanted = matrix_wanted};
    const nestchol_status status = nc_conclude(reader->reducer, read_and_assemble(parallel, &job));
    nc_arena_free(&job.scratch);
    owned_file *owned = status == NESTCHOL_OK ? NC_NEW(&job.owned.result, owned_file, 1) : NULL;
    if (!owned) {
        if (job.owned.file.format)
            nc_renumber_message(&job.owned.file);
        free_arenas(job.owned);
        enum { SHOWN = NC_MESSAGE_BYTES / 2 }; /* a long path must not crowd out the cause */
        const size_t hidden = strlen(path) > SHOWN ? strlen(path) - SHOWN : 0;
        return NC_FAIL(status == NESTCHOL_OK ? NESTCHOL_OUT_OF_MEMORY : status, "%s%s: %s",
                       hidden ? "..." : "", strcmp(path, "-") ? path + hidden : "standard input",
                       nestchol_message());
    }
    *owned = job.owned;
    *file = &owned->file;
    return NESTCHOL_OK;
}

static nestchol_status assemble_whole(const nc_reader *self, const nc_assembly *to,
                                      nc_contents *contents, nestchol_file *file)
{
    (void)self;
    if (contents->matrix.present) {
        nc_csr a;
        NC_TRY(nc_assemble_matrix(to, &contents->matrix, &a));
        file->matrix =
            (nestchol_matrix){a.n, a.start, a.index, a.value, .offset_bits = 64, .index_bits = 32};
    }
    return contents->vectors.present ? nc_assemble_vectors(to, &contents->vectors, &file->vectors)
                                     : NESTCHOL_OK;
}

const nc_reader nc_whole_file = {.assemble = assemble_whole};

void nestchol_free_file(nestchol_file *file)
{
    if (file)
        free_arenas(*(owned_file *)file);
}
