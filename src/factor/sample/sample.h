/* The levels of the rule `sample`, built once for each instruction set. */
#ifndef NC_FACTOR_SAMPLE_SAMPLE_H
#define NC_FACTOR_SAMPLE_SAMPLE_H

#include "factor/levels.h"

extern const nc_eliminator NC_BUILDS_OF(nc_sampler);

#endif
