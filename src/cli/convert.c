/* nestchol convert */
#include "cli/arguments.h"
#include "cli/paths.h"
#include "cli/progress.h"
#include "cli/vectors.h"

typedef struct request {
    const char *input, *output, *format, *rhs;
    bool vectors;
} request;

enum { FORMAT = NC_FIRST_KEY, RHS, VECTORS };

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "The file to write, if it is not given as OUTPUT", 0},
    NC_FORMAT_OPTION(FORMAT),
    {"rhs", RHS, "FILE", 0, "Right-hand sides to store with the matrix (PETSc binary only)", 0},
    {"vectors", VECTORS, NULL, 0, "Convert vectors, or a matrix's stored right-hand sides", 0},
    {0}};

static const char help[] =
    "Write any readable file as Matrix Market or PETSc binary, to the same bits.\v"
    "Examples:\n"
    "  nestchol convert bcsstk18.rsa A.mtx\n"
    "  nestchol convert A.mtx --rhs b.mtx -o system.petsc\n"
    "  nestchol convert system.petsc --vectors -o b.mtx";

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    request *r = state->input;
    if (key == 'o' || (key == ARGP_KEY_ARG && r->input && !r->output))
        r->output = argument;
    else if (key == FORMAT)
        r->format = argument;
    else if (key == RHS)
        r->rhs = argument;
    else if (key == VECTORS)
        r->vectors = true;
    else
        return nc_positional(key, argument, state, &r->input, 1, "INPUT and OUTPUT");
    return 0;
}

static void convert_vectors(nestchol_solver *solver, const request *r, nestchol_format format)
{
    nestchol_file *file = NULL;
    nc_require(nestchol_read_vectors(solver, r->input, &file));
    nc_progress_clear();
    nc_require(nestchol_write_file(r->output, format, NULL, &file->vectors));
    nestchol_free_file(file);
}

static void convert_matrix(nestchol_solver *solver, const request *r, nestchol_format format)
{
    nestchol_file *file = NULL;
    nc_require(nestchol_read_matrix(solver, r->input, &file));
    nestchol_file *rhs = r->rhs ? nc_load_vectors(solver, r->rhs, file->matrix.n) : NULL;
    const nestchol_vectors *sides = &(rhs ? rhs : file)->vectors;
    const bool both = format == NESTCHOL_PETSC_BINARY;
    nc_progress_clear();
    nc_require(nestchol_write_file(r->output, format, &file->matrix, both ? sides : NULL));
    if (sides->count > 0 && !both)
        fputs("nestchol: Matrix Market has no room for the stored right-hand sides; --vectors "
              "converts those\n",
              stderr);
    nestchol_free_file(rhs);
    nestchol_free_file(file);
}

static int run(int argc, char **argv)
{
    request r = {0};
    const struct argp parser = {options, parse_option, "INPUT [OUTPUT]", .doc = help};
    nc_parse_arguments(&parser, argc, argv, &r);
    if (!r.output)
        nc_die(NESTCHOL_BAD_INPUT, "expected OUTPUT or -o FILE; '-' is standard output");
    const nestchol_format format = nc_output_format(r.format, r.output);
    if (r.rhs && (r.vectors || format != NESTCHOL_PETSC_BINARY))
        nc_die(NESTCHOL_BAD_INPUT, "--rhs goes only with a matrix, in PETSc's format");
    nc_check_paths((nc_path[]){{NC_READS, "INPUT", r.input},
                               {NC_READS, "--rhs", r.rhs},
                               {NC_WRITES, "OUTPUT", r.output},
                               {0}});

    nestchol_solver *solver = NULL;
    nc_require(nestchol_create(&solver));
    nc_progress("reading");
    (r.vectors ? convert_vectors : convert_matrix)(solver, &r, format);
    nestchol_destroy(solver);
    return NC_EXIT_OK;
}

const nc_command nc_convert_command = {"convert", "Write a file in another format", run};
