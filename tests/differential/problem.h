/* A random matrix with what is known of it: a family's member, after some variations. */
#ifndef DIFFERENTIAL_PROBLEM_H
#define DIFFERENTIAL_PROBLEM_H

#include "matrix.h"
#include "null_space.h"
#include "support.h"

/* a = unit D A0 D, where A0 is in the family's own units. */
typedef struct problem {
    matrix a; /* symmetric to the bit */
    null_space null;
    double unit, *d;
    double *load;     /* what penalties add to a right-hand side, in the units of A0 */
    double rounding;  /* relative change of the entries by a cast to fewer digits, or 0 */
    double asymmetry; /* relative change of the entries on their way to the solver, or 0 */
} problem;

/* families.c: a semidefinite matrix, with over a million entries if `large`. */
problem draw_family(generator *random, bool large, text *story);
void free_problem(problem *p);

/* variations.c: vary a family's member; give it new values on the same pattern. */
void draw_variations(problem *p, generator *random, text *story);
void draw_new_values(problem *p, generator *random, text *story);

/* The values to hand to the solver, with their asymmetry. The caller frees them. */
double *given_values(const problem *p);

#endif
