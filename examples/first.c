/* Solve -u'' = 2 on (0, 1) with u(0) = u(1) = 0, whose solution is x (1 - x). */
#include <math.h>
#include <nestchol.h>
#include <stdio.h>

int main(void)
{
    /* The lower triangle of the second difference at five points, by rows. */
    const int32_t offsets[] = {0, 1, 3, 5, 7, 9};
    const int32_t indices[] = {0, 0, 1, 1, 2, 2, 3, 3, 4};
    const double values[] = {72, -36, 72, -36, 72, -36, 72, -36, 72};
    const nestchol_matrix a = {.n = 5,
                               .offsets = offsets,
                               .indices = indices,
                               .values = values,
                               .storage = NESTCHOL_ONE_TRIANGLE};
    const double b[] = {2, 2, 2, 2, 2};
    double u[5];

    if (nestchol_solve_system(NULL, &a, b, u) != NESTCHOL_OK) {
        fprintf(stderr, "%s\n", nestchol_message());
        return 1;
    }
    printf("u(1/2) = %g\n", u[2]);
    return fabs(u[2] - 0.25) < 1e-7 ? 0 : 1;
}
