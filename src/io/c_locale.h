/* Files have a decimal point, whatever the host's locale says. */
#ifndef NC_IO_C_LOCALE_H
#define NC_IO_C_LOCALE_H

#include <locale.h>

/* The C library keeps this locale as a constant: asking for it neither allocates nor fails. */
static inline locale_t nc_c_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

#endif
