/* nestchol generate */
#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/problems.h"
#include "cli/progress.h"

#define FAMILIES "lap2d|lap3d|jump2d|contrast3d|powerlaw"

/* In the order of FAMILIES, with the defaults. */
static const nc_grid grids[] = {
    {.dimensions = 2, .patch = 50, .decades = 0, .anisotropy = 1},
    {.dimensions = 3, .patch = 4, .decades = 0, .anisotropy = 1},
    {.dimensions = 2, .patch = 50, .decades = 6, .anisotropy = 1},
    {.dimensions = 3, .patch = 4, .decades = 6, .anisotropy = 100},
};

/* The largest sizes within the library's limit on unknowns. */
enum { LONGEST_2D = 46329, LONGEST_3D = 1289, MOST_VERTICES = INT32_MAX - (1 << 20) + 1 };

enum { FORMAT = NC_FIRST_KEY, SEED, ANISOTROPY, DECADES, PATCH, EDGES, SHIFT, PAST_LAST_KEY };

typedef struct request {
    const char *words[2]; /* the family and the size */
    const char *output;
    const char *given[PAST_LAST_KEY - NC_FIRST_KEY];
} request;

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "The file to write; '-' is standard output", 0},
    NC_FORMAT_OPTION(FORMAT),
    {"seed", SEED, "N", 0, "Seed of the coefficients or the graph (default: 0)", 0},
    {.doc = "Grids:", .group = 1},
    {"anisotropy", ANISOTROPY, "X", 0, "Strength of the last direction (default: 1 or 100)", 0},
    {"decades", DECADES, "X", 0, "Decades that the coefficient spans (default: 0 or 6)", 0},
    {"patch", PATCH, "N", 0, "Width of a patch in cells (default: 50 in 2D, 4 in 3D)", 0},
    {.doc = "powerlaw:", .group = 2},
    {"edges", EDGES, "N", 0, "Edges that each new vertex brings (default: 4)", 0},
    {"shift", SHIFT, "X", 0, "What is added to the diagonal (default: 1e-3)", 0},
    {0}};

static const char help[] =
    "Write a model problem's matrix.\v"
    "SIZE is a grid's side, or the number of vertices for powerlaw.\n\n"
    "Families:\n"
    "  lap2d, lap3d  5- and 7-point Laplacians with Dirichlet walls\n"
    "  jump2d        diffusion whose coefficient jumps from patch to patch\n"
    "  contrast3d    the same in 3D, with one direction 100 times as strong\n"
    "  powerlaw      a preferential-attachment graph's Laplacian, shifted\n\n"
    "Examples:\n"
    "  nestchol generate lap3d 100 -o A.mtx\n"
    "  nestchol generate jump2d 1000 --decades 10 --seed 7 -o A.petsc";

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    request *r = state->input;
    if (key == 'o')
        r->output = argument;
    else if (key >= NC_FIRST_KEY && key < PAST_LAST_KEY)
        r->given[key - NC_FIRST_KEY] = argument;
    else
        return nc_positional(key, argument, state, r->words, 2, "FAMILY and SIZE");
    return 0;
}

static const char *given(const request *r, int key)
{
    return r->given[key - NC_FIRST_KEY];
}

static nc_problem make_grid(const request *r, nc_grid grid, uint64_t seed)
{
    if (given(r, EDGES) || given(r, SHIFT))
        nc_die(NESTCHOL_BAD_INPUT, "--edges and --shift are for powerlaw only");
    grid.seed = seed;
    grid.side = nc_integer("SIZE", r->words[1], 1, grid.dimensions == 2 ? LONGEST_2D : LONGEST_3D);
    if (given(r, ANISOTROPY))
        grid.anisotropy = nc_real("--anisotropy", given(r, ANISOTROPY), 1e-100, 1e100);
    if (given(r, DECADES))
        grid.decades = nc_real("--decades", given(r, DECADES), 0, 100);
    if (given(r, PATCH))
        grid.patch = nc_integer("--patch", given(r, PATCH), 1, INT32_MAX);
    return nc_grid_problem(&grid);
}

static nc_problem make_network(const request *r, uint64_t seed)
{
    if (given(r, ANISOTROPY) || given(r, DECADES) || given(r, PATCH))
        nc_die(NESTCHOL_BAD_INPUT, "--anisotropy, --decades and --patch are for grids only");
    const nc_network network = {
        .vertices = nc_integer("SIZE", r->words[1], 1, MOST_VERTICES),
        .edges = given(r, EDGES) ? nc_integer("--edges", given(r, EDGES), 1, 1000) : 4,
        .shift = given(r, SHIFT) ? nc_real("--shift", given(r, SHIFT), 0, 1e100) : 1e-3,
        .seed = seed};
    return nc_network_problem(&network);
}

static int run(int argc, char **argv)
{
    request r = {0};
    const struct argp parser = {options, parse_option, "FAMILY SIZE -o FILE", .doc = help};
    nc_parse_arguments(&parser, argc, argv, &r);
    const size_t family = (size_t)nc_choice("FAMILY", r.words[0], FAMILIES);
    if (!r.output)
        nc_die(NESTCHOL_BAD_INPUT, "expected -o FILE; '-' is standard output");
    const nestchol_format format = nc_output_format(given(&r, FORMAT), r.output);
    const int64_t seed = given(&r, SEED) ? nc_integer("--seed", given(&r, SEED), 0, UINT32_MAX) : 0;

    nc_progress("generating");
    const nc_problem problem = family < sizeof grids / sizeof *grids
                                   ? make_grid(&r, grids[family], (uint64_t)seed)
                                   : make_network(&r, (uint64_t)seed);
    nc_progress_clear();
    const nestchol_matrix a = {problem.n,     problem.start,     problem.index,
                               problem.value, .offset_bits = 64, .storage = NESTCHOL_ONE_TRIANGLE};
    nc_require(nestchol_write_file(r.output, format, &a, NULL));
    free(problem.start);
    free(problem.index);
    free(problem.value);
    return NC_EXIT_OK;
}

const nc_command nc_generate_command = {"generate", "Write a model problem", run};
