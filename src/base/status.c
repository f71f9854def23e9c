#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[NC_MESSAGE_BYTES];
static _Thread_local const atomic_bool *cancellation;

void nc_explain(const char *format, ...)
{
    char text[NC_MESSAGE_BYTES] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, sizeof message);
}

void nc_obey_cancellation(const atomic_bool *flag)
{
    cancellation = flag;
}

nestchol_status nc_check_cancellation(void)
{
    return cancellation && atomic_load_explicit(cancellation, memory_order_acquire)
               ? NC_FAIL(NESTCHOL_CANCELLED, "cancelled")
               : NESTCHOL_OK;
}

const char *nestchol_message(void)
{
    return message;
}

const char *nestchol_version(void)
{
    return NC_VERSION;
}

const char *nestchol_status_name(nestchol_status status)
{
    static const char *const names[] = {
        [NESTCHOL_OK] = "ok",
        [NESTCHOL_MAX_ITERATIONS] = "max_iterations",
        [NESTCHOL_ACCURACY_LIMIT] = "accuracy_limit",
        [NESTCHOL_INCONSISTENT] = "inconsistent",
        [NESTCHOL_CANCELLED] = "cancelled",
        [NESTCHOL_BAD_INPUT] = "bad_input",
        [NESTCHOL_NOT_SYMMETRIC] = "not_symmetric",
        [NESTCHOL_NOT_POSITIVE_DEFINITE] = "not_positive_definite",
        [NESTCHOL_TOO_LARGE] = "too_large",
        [NESTCHOL_OUT_OF_MEMORY] = "out_of_memory",
        [NESTCHOL_WRITE_FAILED] = "write_failed",
        [NESTCHOL_RUNTIME_FAILED] = "runtime_failed",
    };
    const size_t index = (size_t)status;
    return index < sizeof names / sizeof *names && names[index] ? names[index] : "unknown";
}
