/* The variables that StarPU reads. */
#ifndef NC_RUNTIME_ENVIRONMENT_H
#define NC_RUNTIME_ENVIRONMENT_H

#include "runtime/placement.h"

/* Like getenv, but without what this process or an ancestor has lent. A variable of StarPU's that
 * is empty counts as unset. */
const char *nc_getenv(const char *name);

/* Refuse the values that StarPU would abort on, and fill in the counts that variables give. */
nestchol_status nc_read_environment(nc_worker_settings *settings);

/* Refuse a list of processors or cores that is malformed, or has over `most` entries on a machine
 * with `end` of them. */
nestchol_status nc_check_list(const char *name, int end, int most);

/* The value of a variable that passed nc_read_environment, or `otherwise` if it is not set. */
int nc_number_from(const char *name, int otherwise);

/* A variable for which starpu_conf has no member. With an empty value it is left as it is. */
typedef struct nc_setting {
    const char *name, *value;
} nc_setting;

/* Call function(argument) with more in the environment, and return its result or -ENOMEM. The
 * user's own variables beat `defaults`, but not `overrides`. A list is NULL, or ends with a NULL
 * name. Other threads may read the environment meanwhile, but only one at a time may be in here. */
int nc_lend_settings(const nc_setting *defaults, const nc_setting *overrides,
                     int (*function)(void *), void *argument);

#endif
