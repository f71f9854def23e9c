/* Far from the diagonal, a factor in floats decays into denormal numbers, which many processors
 * handle a hundred times slower. Its kernels flush them to zero, and then restore the thread's
 * mode.
 */
#ifndef NC_BASE_DENORMALS_H
#define NC_BASE_DENORMALS_H

#ifdef __x86_64__
#include <xmmintrin.h>

static inline unsigned nc_flush_denormals(void)
{
    enum { RESULTS = 1 << 15, OPERANDS = 1 << 6 };
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | RESULTS | OPERANDS);
    return mode;
}

static inline void nc_restore_denormals(unsigned mode)
{
    _mm_setcsr(mode);
}
#else
static inline unsigned nc_flush_denormals(void)
{
    return 0;
}

static inline void nc_restore_denormals(unsigned mode)
{
    (void)mode;
}
#endif

#endif
