#include "blas_spy.h"

#include <cblas.h>
#include <unistd.h>

struct blas_spy blas_spy;

__typeof__(cblas_dsyrk) __wrap_cblas_dsyrk, __real_cblas_dsyrk;

void __wrap_cblas_dsyrk(enum CBLAS_ORDER order, enum CBLAS_UPLO half,
                        enum CBLAS_TRANSPOSE transpose, blasint n, blasint k, double alpha,
                        const double *a, blasint lda, double beta, double *c, blasint ldc)
{
    blas_spy.overlaps += blas_spy.running++ > 0;
    blas_spy.begun++;
    usleep(5000);
    __real_cblas_dsyrk(order, half, transpose, n, k, alpha, a, lda, beta, c, ldc);
    blas_spy.running--;
}
