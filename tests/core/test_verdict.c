/* The verdict on a solve, from a table of evidence. */
#include "krylov/verdict.h"
#include "support.h"

#define GO_ON ((nc_verdict){.final = false})
#define BY(criterion) ((nc_verdict){true, NESTCHOL_OK, NC_BY_##criterion})
#define ENDS(status) ((nc_verdict){true, NESTCHOL_##status, NC_BY_NOTHING})

#define NO_MORE ((nc_evidence){.stalls = 0})

static const nc_demand DEFAULT = {NC_STOP_RESIDUAL, 1e-8, false};
static const nc_demand STRICT = {NC_STOP_RESIDUAL, 1e-8, true};
static const nc_demand ENERGY = {NC_STOP_ENERGY, 1e-8, true};
static const double UNKNOWN = INFINITY;

typedef struct row {
    const char *name;
    const nc_demand *demand;
    double residual, backward_error, estimate, correction;
    nc_verdict wanted;
    nc_evidence more;
} row;

static void each_row_gets_its_verdict(void **state)
{
    (void)state;
    // clang-format off
    const row table[] = {
        {"all is well",           &DEFAULT, 9e-9,  1e-9,  1e-7,    UNKNOWN, BY(RESIDUAL), NO_MORE},
        {"the residual misses",   &DEFAULT, 2e-8,  1e-9,  1e-9,    UNKNOWN, GO_ON, NO_MORE},
        {"no residual at all",    &STRICT,  0,     0,     UNKNOWN, UNKNOWN, BY(RESIDUAL), NO_MORE},
        {"a penalty hides rows",  &DEFAULT, 1e-14, 1e-14, 0.4,     UNKNOWN, GO_ON, NO_MORE},
        {"a row has underflowed", &DEFAULT, 0,     0,     0,       1e-17,   GO_ON,
         {.row_backward_error = 0.5}},
        {"refinement vouches",    &STRICT,  1e-14, 1e-16, 1e-3,    1e-9,    BY(RESIDUAL), NO_MORE},
        {"x has overflowed",      &DEFAULT, NAN,   NAN,   0,       UNKNOWN, ENDS(BAD_INPUT), NO_MORE},

        {"a floor, unconfirmed",  &DEFAULT, 1e-6,  1e-17, 1e-12,   UNKNOWN, GO_ON, NO_MORE},
        {"a floor, confirmed",    &DEFAULT, 1e-6,  1e-17, 1e-12,   1e-9,    BY(ERROR), NO_MORE},
        {"no floor yet",          &DEFAULT, 1e-6,  1e-12, 1e-12,   1e-9,    GO_ON, NO_MORE},
        {"a floor, and a tol",    &STRICT,  1e-6,  1e-17, 1e-12,   1e-9,    GO_ON, NO_MORE},
        {"the same, at its end",  &STRICT,  1e-6,  1e-17, 1e-20,   1e-17,   ENDS(ACCURACY_LIMIT), NO_MORE},
        {"as good as the data",   &DEFAULT, 1,     1e-17, 1e-3,    1e-3,    BY(BACKWARD_ERROR),
         {.stalls = 2}},
        {"the same, with a tol",  &STRICT,  1,     1e-17, 1e-3,    1e-3,    ENDS(ACCURACY_LIMIT),
         {.stalls = 2}},
        {"x runs off",            &DEFAULT, 1,     1e-17, 1,       0.5,     ENDS(ACCURACY_LIMIT),
         {.stalls = 2}},
        {"stuck above rounding",  &DEFAULT, 1e-9,  1e-10, 1e-3,    1e-3,    ENDS(ACCURACY_LIMIT),
         {.stalls = 2}},
        {"rounds without end",    &DEFAULT, 1,     1,     1,       1,       ENDS(ACCURACY_LIMIT),
         {.rounds = 1000}},
        {"any x of many will do", &DEFAULT, 1e-9,  1e-10, UNKNOWN, UNKNOWN, BY(RESIDUAL),
         {.ending = NC_FLAT, .singular = true}},
        {"flat, but not singular",&DEFAULT, 1e-9,  1e-10, UNKNOWN, UNKNOWN, GO_ON,
         {.ending = NC_FLAT}},
        {"a penalty hides a load",&DEFAULT, 1e-14, 1e-14, 1e-9,    UNKNOWN, ENDS(INCONSISTENT),
         {.outside = 1e-14, .unbalanced_component = true}},

        {"barely off the range",  &STRICT,  3e-9,  1e-9,  1e-9,    UNKNOWN, BY(RESIDUAL),
         {.outside = 3e-9, .outside_error = 1e-9, .row_backward_error = 1}},
        {"off the range",         &DEFAULT, 1e-7,  1e-8,  1e-9,    UNKNOWN, ENDS(INCONSISTENT),
         {.outside = 1e-7, .outside_error = 1e-8}},
        {"the same, by energy",   &ENERGY,  0.1,   1e-2,  1e-9,    UNKNOWN, ENDS(INCONSISTENT),
         {.outside = 0.1, .outside_error = 1e-2}},
        {"not least squares yet", &DEFAULT, 0.1,   1e-2,  1e-3,    UNKNOWN, GO_ON,
         {.outside = 0.1, .outside_error = 1e-2}},
        {"off by A's rounding",   &DEFAULT, 1e-7,  1e-8,  1e-9,    UNKNOWN, BY(BACKWARD_ERROR),
         {.outside = 1e-7, .outside_error = 1e-8, .data_rounding = 6e-8}},
        {"soft rows are swamped", &DEFAULT, 2e-5,  3e-17, 1e-12,   2e-10,   ENDS(ACCURACY_LIMIT),
         {.outside = 2e-11, .outside_error = 5e-6, .stalls = 2}},
        {"a vast null space",     &DEFAULT, 1,     1,     UNKNOWN, UNKNOWN, ENDS(INCONSISTENT),
         {.stalls = 2, .ending = NC_FLAT, .more_null_vectors = true}},

        {"the energy falls",      &ENERGY,  1e-5,  1e-6,  1e-8,    UNKNOWN, BY(ENERGY), NO_MORE},
        {"the energy does not",   &ENERGY,  1e-12, 1e-13, 1e-3,    UNKNOWN, GO_ON, NO_MORE},

        {"out of iterations",     &DEFAULT, 1e-3,  1e-4,  1e-2,    UNKNOWN, ENDS(MAX_ITERATIONS),
         {.ending = NC_OUT_OF_ITERATIONS}},
        {"just enough of them",   &DEFAULT, 1e-9,  1e-10, 1e-8,    UNKNOWN, BY(RESIDUAL),
         {.ending = NC_OUT_OF_ITERATIONS}},
        {"slow, but not lost",    &DEFAULT, 1,     1,     1,       UNKNOWN, GO_ON,
         {.stalls = 2, .ending = NC_TOO_SLOW}},
        {"cancelled",             &DEFAULT, 1e-3,  1e-4,  1e-2,    UNKNOWN, ENDS(CANCELLED),
         {.ending = NC_INTERRUPTED}},
        {"indefinite",            &DEFAULT, 1e-3,  1e-4,  1e-2,    UNKNOWN, ENDS(NOT_POSITIVE_DEFINITE),
         {.ending = NC_INDEFINITE}},
    };
    // clang-format on
    for (const row *r = table; r < table + COUNT(table); r++) {
        nc_evidence e = r->more;
        e.residual = r->residual;
        e.inside = sqrt(nc_square(e.residual) - nc_square(e.outside));
        e.backward_error = r->backward_error;
        e.estimate = r->estimate;
        e.correction = r->correction;
        const nc_verdict got = nc_judge(r->demand, &e);
        if (got.final != r->wanted.final || got.status != r->wanted.status ||
            got.by != r->wanted.by)
            fail_msg("%s: final %d, %s, by \"%s\"", r->name, got.final,
                     nestchol_status_name(got.status), nc_criterion_name(got.by));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(each_row_gets_its_verdict)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
