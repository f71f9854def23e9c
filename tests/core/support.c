#include "support.h"

#include <lapacke.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_SECONDS = 30 };

nc_arena test_arena;
static char last_options[256];
static json_t *last_json;
static nestchol_solver *holder;

/* ---- Running ---- */

int end_test(void **state)
{
    (void)state;
    nc_arena_free(&test_arena);
    json_decref(last_json);
    last_json = NULL;
    return 0;
}

int hold_runtime(void **state)
{
    (void)state;
    holder = factored(identity(1), "workers=2");
    return 0;
}

int release_runtime(void **state)
{
    nestchol_destroy(holder);
    return end_test(state);
}

int side_for(const char *options)
{
    return strstr(options, "leaves") ? 40 : 4;
}

void in_child(void (*body)(const void *context), const void *context)
{
    fflush(NULL);
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", 1); /* or the child would go on to the next test */
        alarm(HANG_SECONDS);
        body(context);
        exit(EXIT_SUCCESS);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

/* ---- Solvers ---- */

void set_options(nestchol_solver *solver, const char *options)
{
    snprintf(last_options, sizeof last_options, "%s", options);
    char name[32], value[32];
    int length;
    for (const char *word = options; sscanf(word, " %31[^=]=%31s%n", name, value, &length) > 0;
         word += length)
        assert_ok(nestchol_set(solver, name, value));
}

static nestchol_solver *configured(const char *options, va_list arguments)
{
    char words[sizeof last_options];
    vsnprintf(words, sizeof words, options, arguments);
    nestchol_solver *solver;
    assert_ok(nestchol_create(&solver));
    set_options(solver, words);
    return solver;
}

nestchol_solver *solver_with(const char *options, ...)
{
    va_list arguments;
    va_start(arguments, options);
    nestchol_solver *solver = configured(options, arguments);
    va_end(arguments);
    return solver;
}

nestchol_solver *factored(matrix a, const char *options, ...)
{
    va_list arguments;
    va_start(arguments, options);
    nestchol_solver *solver = configured(options, arguments);
    va_end(arguments);
    assert_ok(analyse(solver, a));
    assert_ok(nestchol_factor(solver));
    return solver;
}

nestchol_status analyse(nestchol_solver *solver, matrix a)
{
    const nestchol_matrix given = view(a);
    return nestchol_analyse(solver, &given);
}

nestchol_status update(nestchol_solver *solver, matrix a, nestchol_reuse reuse)
{
    const nestchol_matrix given = view(a);
    return nestchol_update(solver, &given, reuse);
}

nestchol_status solve_system(nestchol_solver *solver, matrix a, const double *b, double *x)
{
    const nestchol_matrix given = view(a);
    return nestchol_solve_system(solver, &given, b, x);
}

double *solution(nestchol_solver *solver, matrix a, const double *b)
{
    double *x = constant(a.n, NAN);
    assert_ok(nestchol_solve(solver, 1, b, NULL, 0, x));
    assert_at_most(residual_of(a, b, x), 1.001e-8);
    return x;
}

int64_t iterations_on(nestchol_solver *solver, matrix a)
{
    solution(solver, a, product_of(a, random_vector(a.n, 4)));
    return nestchol_get_report(solver)->iterations;
}

nestchol_report finish(nestchol_solver *solver)
{
    nestchol_report report = *nestchol_get_report(solver);
    report.method = report.reason = report.scheduler = report.mapping = NULL;
    nestchol_destroy(solver);
    return report;
}

double *inverse_of_preconditioner(nestchol_solver *solver, int32_t n)
{
    double *inverse = dense(identity(n));
    assert_ok(nestchol_apply(solver, n, inverse, inverse));
    return inverse;
}

json_t *parsed(const char *text)
{
    json_decref(last_json);
    last_json = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    assert_true(json_is_object(last_json));
    return last_json;
}

json_t *details_of(nestchol_solver *solver)
{
    const char *text;
    assert_ok(nestchol_report_json(solver, 1, &text));
    return parsed(text);
}

double number_at(const json_t *object, const char *key)
{
    assert_true(json_is_number(json_object_get(object, key)));
    return json_number_value(json_object_get(object, key));
}

const char *text_at(const json_t *object, const char *key)
{
    assert_true(json_is_string(json_object_get(object, key)));
    return json_string_value(json_object_get(object, key));
}

/* ---- Checks ---- */

bool same_bytes(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

void check_status(nestchol_status status, nestchol_status wanted, const char *words,
                  const char *file, int line)
{
    if (status == wanted && strstr(nestchol_message(), words))
        return;
    print_error("%s:%d: [%s] got %s \"%s\", not %s \"%s\"\n", file, line, last_options,
                nestchol_status_name(status), status ? nestchol_message() : "",
                nestchol_status_name(wanted), words);
    _fail(file, line);
}

void check_at_most(double value, double bound, const char *name, const char *file, int line)
{
    if (value <= bound)
        return;
    print_error("%s:%d: [%s] %s is %g, over %g\n", file, line, last_options, name, value, bound);
    _fail(file, line);
}

void assert_symmetric_and_positive(nestchol_solver *solver, int32_t n)
{
    double *inverse = inverse_of_preconditioner(solver, n);
    double *transpose = NEW(double, n *n);
    for (int32_t p = 0; p < n * n; p++)
        transpose[p] = inverse[p % n * n + p / n];
    assert_at_most(error_of(n * n, transpose, inverse), 1e-12);
    assert_int_equal(LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', n, inverse, n), 0);
}
