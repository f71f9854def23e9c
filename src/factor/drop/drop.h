/* The levels of the rule `drop`. */
#ifndef NC_FACTOR_DROP_DROP_H
#define NC_FACTOR_DROP_DROP_H

#include "factor/levels.h"

extern const nc_eliminator nc_crout;

#endif
