/* The operator defers and fuses its calls. Any sequence of them must give what it reads as. */
#include "api/call.h"
#include "runtime/solve_graph.h"
#include "solver/state.h"
#include "support.h"

enum { VECTORS = 4, CALLS = 40 };

/* The operator beside plain vectors, on which each call is done at once. */
typedef struct pair {
    nc_operator *op;
    matrix a;
    const double *inverse; /* M^-1, dense */
    double *plain[VECTORS];
    bool with_halo[VECTORS];
} pair;

static nc_arrays arrays_of(double *vector)
{
    return (nc_arrays){{vector}, {nc_power_of_two(0)}};
}

static void assert_near(double value, double truth)
{
    assert_at_most(fabs(value - truth), 1e-10 * fabs(truth));
}

static void precondition(pair *p, int r, int z)
{
    const int32_t n = p->a.n;
    nc_scalars rz;
    assert_ok(nc_precondition(p->op, r, z, rz));
    for (int64_t i = 0; i < n; i++)
        p->plain[z][i] = dot(n, p->inverse + i * n, p->plain[r]);
    assert_near(rz[0], dot(n, p->plain[r], p->plain[z]));
    p->with_halo[z] = true;
}

static void multiply(pair *p, int x, int y)
{
    nc_forms forms;
    assert_ok(nc_multiply(p->op, x, y, &forms));
    p->plain[y] = product_of(p->a, p->plain[x]);
    assert_near(forms.pap[0], dot(p->a.n, p->plain[x], p->plain[y]));
    p->with_halo[y] = false;
}

static void combine(pair *p, bool axpy, double a, int x, int y)
{
    if (axpy)
        nc_axpy(p->op, (nc_scalars){a}, x, y, NULL);
    else
        nc_xpay(p->op, x, (nc_scalars){a}, y);
    for (int32_t i = 0; i < p->a.n; i++)
        p->plain[y][i] = (axpy ? a : 1) * p->plain[x][i] + (axpy ? 1 : a) * p->plain[y][i];
    p->with_halo[y] &= p->with_halo[x];
}

static void run_sequence(pair *p, uint64_t seed)
{
    const int32_t n = p->a.n;
    nc_arrays start[VECTORS];
    nc_use_vectors(p->op, VECTORS);
    for (int k = 0; k < VECTORS; k++) {
        start[k] = arrays_of(random_vector(n, seed + k));
        p->plain[k] = random_vector(n, seed + k);
        p->with_halo[k] = false;
        nc_load(p->op, &start[k], k, NULL);
    }
    for (uint64_t k = 0; k < 4 * (uint64_t)CALLS; k += 4) {
        const int kind = (int)(4 * nc_uniform(seed, k)),
                  x = (int)(VECTORS * nc_uniform(seed, k + 1));
        const int y = (x + 1 + (int)((VECTORS - 1) * nc_uniform(seed, k + 2))) % VECTORS;
        if (kind == 0)
            precondition(p, x, y);
        else if (kind == 1 && p->with_halo[x])
            multiply(p, x, y);
        else
            combine(p, kind == 2, nc_uniform(seed, k + 3), x, y);
    }
    for (int k = 0; k < VECTORS; k++) {
        const nc_arrays result = arrays_of(NEW(double, n));
        assert_ok(nc_unload(p->op, k, &result));
        assert_at_most(error_of(n, result.at[0], p->plain[k]), 1e-10);
    }
}

static void any_sequence_of_calls_gives_what_it_reads_as(void **state)
{
    const matrix a = poisson(12); /* whose couplings are -1, so that the summands hold A itself */
    nestchol_solver *solver = factored(a, "%s", (char *)*state);
    nc_tree_operator tree;
    pair p = {&tree.op, a, .inverse = inverse_of_preconditioner(solver, a.n)};
    assert_ok(nc_begin_call(solver, NC_SOLVING));
    nc_open_operator(solver->executor, &solver->data, (nc_mapping){0}, nc_best_isa(), 1, &tree);
    for (uint64_t seed = 0; seed < 400; seed += 10)
        run_sequence(&p, seed);
    assert_ok(nc_end_call(solver, NESTCHOL_OK));
    nestchol_destroy(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNDER_EACH_RULE(any_sequence_of_calls_gives_what_it_reads_as, " leaves=4"),
        TEST_WITH(any_sequence_of_calls_gives_what_it_reads_as, "method=diagonal leaves=3"),
    };
    return cmocka_run_group_tests(tests, hold_runtime, release_runtime);
}
