/* The heat equation u_t = u_xx + u_yy on the unit square with cold walls, by backward Euler.
 *
 * Each step solves (I + dt K) u = u_old. The step dt grows, so the matrix keeps its pattern and
 * changes its values: it is analysed once, and nestchol decides when to factor it again. */
#include <math.h>
#include <nestchol.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 200, N = SIDE * SIDE, STEPS = 12 };
static const double H = 1.0 / (SIDE + 1), PI = 3.14159265358979323846;

static void require(nestchol_status status)
{
    if (status != NESTCHOL_OK) {
        fprintf(stderr, "%s: %s\n", nestchol_status_name(status), nestchol_message());
        exit(1);
    }
}

/* The lower triangle of I + dt K, where K is the five-point Laplacian. */
static nestchol_matrix assemble(double dt)
{
    static int32_t offsets[N + 1], indices[3 * N];
    static double values[3 * N];
    const double coupling = dt / (H * H);
    int32_t p = 0;
    for (int32_t i = 0; i < N; i++) {
        if (i >= SIDE) {
            indices[p] = i - SIDE;
            values[p++] = -coupling;
        }
        if (i % SIDE > 0) {
            indices[p] = i - 1;
            values[p++] = -coupling;
        }
        indices[p] = i;
        values[p++] = 1 + 4 * coupling;
        offsets[i + 1] = p;
    }
    return (nestchol_matrix){N, offsets, indices, values, .storage = NESTCHOL_ONE_TRIANGLE};
}

/* The slowest mode of K, which keeps its shape as it decays. */
static double mode(int i)
{
    const int row = i / SIDE + 1, column = i % SIDE + 1;
    return sin(PI * H * row) * sin(PI * H * column);
}

/* The distance from u to that mode, as the difference equations have it decay. */
static double error_of(const double *u, double amplitude)
{
    double error = 0;
    for (int i = 0; i < N; i++)
        error = fmax(error, fabs(u[i] - amplitude * mode(i)));
    return error;
}

int main(void)
{
    static double u[N];
    for (int i = 0; i < N; i++)
        u[i] = mode(i);
    const double eigenvalue = 8 * pow(sin(PI * H / 2) / H, 2);
    double dt = 1e-4, amplitude = 1;

    nestchol_solver *solver;
    require(nestchol_create(&solver));
    const nestchol_report *report = nestchol_get_report(solver);
    nestchol_matrix a = assemble(dt);
    require(nestchol_analyse(solver, &a));
    require(nestchol_factor(solver));

    puts("step        dt  iterations  factorizations");
    for (int step = 1; step <= STEPS; step++) {
        if (step > 1) {
            dt *= 1.5;
            a = assemble(dt);
            require(nestchol_update(solver, &a, NESTCHOL_REFACTOR_WHEN_SLOW));
        }
        /* The old u is the right-hand side and the first guess, and the new u takes its place. */
        require(nestchol_solve(solver, 1, u, u, 0, u));
        amplitude /= 1 + dt * eigenvalue;
        printf("%4d  %.2e  %10d  %14d\n", step, dt, (int)report->iterations,
               (int)report->factorizations);
    }
    nestchol_destroy(solver);

    const double error = error_of(u, amplitude);
    printf("largest error: %.1e\n", error);
    return error < 1e-6 ? 0 : 1;
}
