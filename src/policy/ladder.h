/* Which plan comes first, and which follows when one is too slow or too big.
 *
 * In rising cost, the plans that `auto` climbs are `diagonal`, `sample`, `drop` with a falling
 * tolerance, and `exact`. Each step up is to a later one, and a step down is for good. So the
 * ladder is finite. Every step adds its reason to the plan's. */
#ifndef NC_POLICY_LADDER_H
#define NC_POLICY_LADDER_H

#include "policy/plan.h"

nc_plan nc_first_plan(const nc_situation *situation);

/* Complete a plan whose exact_flops are known: its patience, and whether it is blind. */
void nc_set_expectations(const nc_situation *situation, nc_plan *plan);

/* ---- Trials. Each returns whether the plan passed, and otherwise replaces it by the next. ---- */

/* The diagonal is enough if it gains this much in so many iterations. */
#define NC_PROBE_GAIN 1e-3
enum { NC_PROBE_STEPS = 56 };

/* Whether a probe has fallen too far behind that pace to go on. */
bool nc_probe_lags(int64_t iteration, double residual);

bool nc_pass_probe(const nc_situation *situation, bool gained, nc_plan *plan);

/* Whether the estimate of its operations leaves an exact plan any hope. */
bool nc_is_worth_counting(const nc_situation *situation, const nc_plan *plan);

/* `excess_bytes` are what the factor needs, if that is over the memory limit; and otherwise 0. */
bool nc_pass_count(const nc_situation *situation, bool counted, double excess_bytes, nc_plan *plan);

/* ---- Setbacks ---- */

/* The plan seems to need so many more iterations. */
nc_plan nc_stronger_plan(const nc_situation *situation, nc_plan plan, double iterations);

/* The same, but there is no memory to analyse another: it goes on for good. */
nc_plan nc_settled_plan(nc_plan plan);

/* Its exact factor in floats will not do. */
nc_plan nc_plan_in_doubles(nc_plan plan, const char *cause);

/* Its analysis passed the memory limit. */
nc_plan nc_last_resort(const nc_situation *situation, nc_plan plan);

/* Its factor or a solve passed the memory limit. The leaner plan keeps the tree and the summands,
 * and so needs no memory to set up. */
bool nc_has_leaner_plan(const nc_plan *plan);
nc_plan nc_leaner_plan(const nc_options *options, nc_plan plan);

#endif
