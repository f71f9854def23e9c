/* nestchol info */
#include <math.h>

#include "cli/arguments.h"
#include "cli/json.h"
#include "cli/paths.h"
#include "cli/progress.h"
#include "cli/wording.h"

typedef struct request {
    const char *matrix;
    bool json;
} request;

enum { JSON = NC_FIRST_KEY };

static const struct argp_option options[] = {{"json", JSON, NULL, 0, "Print one JSON object", 0},
                                             {0}};

static const char help[] =
    "Describe a square matrix, positive definite or not, and say how it would be solved.\v"
    "Examples:\n"
    "  nestchol info A.mtx\n"
    "  nestchol info bcsstk18.tar.gz --json";

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    request *r = state->input;
    if (key != JSON)
        return nc_positional(key, argument, state, &r->matrix, 1, "MATRIX");
    r->json = true;
    nc_report_failures_as_json();
    return 0;
}

static void print_facts(const nestchol_file *file, const json_t *facts)
{
    const char *method = json_string_value(json_object_get(facts, "method"));
    printf("format            %s\n", file->format);
    printf("unknowns          %.0f\n", nc_number_in(facts, "n"));
    printf("nonzeros          %.0f\n", nc_number_in(facts, "nnz"));
    printf("symmetric         %s\n",
           json_is_true(json_object_get(facts, "symmetric")) ? "yes" : "no");
    if (file->matrix.n > 0)
        printf("diagonal          %.6g to %.6g\n", nc_number_in(facts, "diagonal_min"),
               nc_number_in(facts, "diagonal_max"));
    printf("components        %.0f\n", nc_number_in(facts, "components"));
    printf("block size        %.0f\n", nc_number_in(facts, "block_size"));
    printf("right-hand sides  %lld\n", (long long)file->vectors.count);
    printf("method            %s (%s)\n", method ? method : "none",
           json_string_value(json_object_get(facts, "reason")));
    const json_t *exact = json_object_get(facts, "exact_factor");
    if (json_is_object(exact))
        printf("exact factor      %.3g entries, %.3g operations, about %.0f MB in %s precision\n",
               nc_number_in(exact, "entries"), nc_number_in(exact, "operations"),
               ceil(nc_number_in(exact, "bytes") / 1e6),
               json_string_value(json_object_get(exact, "precision")));
}

static int run(int argc, char **argv)
{
    request r = {0};
    const struct argp parser = {options, parse_option, "MATRIX", .doc = help};
    nc_parse_arguments(&parser, argc, argv, &r);
    nc_check_paths((nc_path[]){{NC_READS, "MATRIX", r.matrix}, NC_PRINTOUT, {0}});

    nestchol_solver *solver = NULL;
    nestchol_file *file = NULL;
    const char *text = NULL;
    nc_require(nestchol_create(&solver));
    nc_progress("reading");
    nc_require(nestchol_read_matrix(solver, r.matrix, &file));
    nc_progress("analysing");
    nc_require_for(file, nestchol_describe(solver, &file->matrix, &text));
    nc_progress_clear();

    json_t *facts = nc_require_memory(json_loads(text, 0, NULL));
    nc_explain("%s", json_string_value(json_object_get(facts, "reason")));
    json_object_set_new(facts, "reason", nc_json_text(nc_reword(file)));
    if (r.json) {
        json_object_set_new(facts, "format", json_string(file->format));
        json_object_set_new(facts, "right_hand_sides", json_integer(file->vectors.count));
        nc_print_json(facts);
    } else {
        print_facts(file, facts);
        json_decref(facts);
    }
    nestchol_free_file(file);
    nestchol_destroy(solver);
    return NC_EXIT_OK;
}

const nc_command nc_info_command = {"info", "Describe a matrix", run};
