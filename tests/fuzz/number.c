/* A libFuzzer target that holds the number parser to strtod, and the printer to a round trip. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/number.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require_reads_as(const char *text, double value)
{
    char *end = NULL;
    const double expected = strtod(text, &end);
    if (*end || expected != value || !signbit(expected) != !signbit(value))
        abort();
}

static void check_printing(double value)
{
    char text[NC_NUMBER_BYTES] = "";
    if (isfinite(value)) {
        nc_print_real(text, value);
        require_reads_as(text, value);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1 + NC_READ_AHEAD, 1);
    memcpy(text, data, size);
    double value = 0;
    const char *end = nc_parse_real(text, &value);
    if (end) {
        text[end - text] = '\0';
        char *fortran_exponent = strpbrk(text, "dD");
        if (fortran_exponent)
            *fortran_exponent = 'e';
        require_reads_as(text, value);
        check_printing(value);
    }
    memcpy(&value, text, sizeof value);
    check_printing(value);
    free(text);
    return 0;
}
