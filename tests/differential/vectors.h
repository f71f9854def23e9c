/* Random right-hand sides and guesses. */
#ifndef DIFFERENTIAL_VECTORS_H
#define DIFFERENTIAL_VECTORS_H

#include "problem.h"

/* Fill b, and say whether it was made to lie in the range of A. If not, it may be outside by
 * anything from far less than `tol` to its own size. */
bool draw_right_side(const problem *p, double tol, generator *random, text *story, double *b);

void draw_guess(int n, const double *exact, generator *random, text *story, double *guess);

#endif
