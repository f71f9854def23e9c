/* Arrays written under a Fortran format such as (16I5) or (1P,4D20.12). */
#ifndef NC_IO_FORTRAN_H
#define NC_IO_FORTRAN_H

#include "io/input.h"
#include "io/table.h"

typedef struct nc_fortran_format {
    int per_line, width;
    int decimals; /* 0 for integers */
    int scale;    /* k of "kP": a number without an exponent is divided by 10^k */
} nc_fortran_format;

/* Read the next format in parentheses on a line, and move the cursor past it. */
nestchol_status nc_read_fortran_format(const char **cursor, int64_t line,
                                       nc_fortran_format *format);

/* Read `count` numbers from the next lines into an empty table. `what` names them in messages. */
nestchol_status nc_read_fortran_array(nc_input *in, const nc_fortran_format *format, int64_t count,
                                      const char *what, nc_table *table);

#endif
