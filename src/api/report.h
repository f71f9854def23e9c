/* JSON for the caller. */
#ifndef NC_API_REPORT_H
#define NC_API_REPORT_H

#include <jansson.h>

#include "base/status.h"

/* JSON has no NaN or infinity: they become null. */
json_t *nc_json_number(double value);

/* Hand `object` over as text that the solver owns, and free it. NULL means that memory ran out. */
nestchol_status nc_publish_json(nestchol_solver *solver, json_t *object, const char **json);

#endif
