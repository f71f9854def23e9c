/* The exact factorization of a leaf, which runs through its supernodes in one go. Its Schur
 * complement is a list of square panels, whose indices count the halo's unknowns from 0. */
#ifndef NC_FACTOR_EXACT_MULTIFRONTAL_H
#define NC_FACTOR_EXACT_MULTIFRONTAL_H

#include "factor/rule.h"

nestchol_status nc_factor_supernodes(const nc_node_job *job);

#endif
