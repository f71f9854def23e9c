/* Vector kernels are written once and compiled for each instruction set, with NC_ISA defined as
 * its name. The choice among the builds is made at run time. */
#ifndef NC_BASE_ISA_H
#define NC_BASE_ISA_H

typedef enum nc_isa { NC_PORTABLE, NC_AVX2, NC_AVX512 } nc_isa;

#ifdef __x86_64__
#define NC_BUILDS_OF(name) name##_portable, name##_avx2, name##_avx512
#define NC_ADDRESSES_OF(name) &name##_portable, &name##_avx2, &name##_avx512
static inline nc_isa nc_best_isa(void)
{
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw"))
        return NC_AVX512;
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? NC_AVX2 : NC_PORTABLE;
}
#else
#define NC_BUILDS_OF(name) name##_portable
#define NC_ADDRESSES_OF(name) &name##_portable
static inline nc_isa nc_best_isa(void)
{
    return NC_PORTABLE;
}
#endif

/* Inside a kernel: the name of this build's table, and the size of a vector register. */
#define NC_JOIN(name, isa) name##_##isa
#define NC_EXPAND_AND_JOIN(name, isa) NC_JOIN(name, isa)
#define NC_THIS_BUILD(name) NC_EXPAND_AND_JOIN(name, NC_ISA)

#if defined(__AVX512F__)
#define NC_VECTOR_BYTES 64
#elif defined(__AVX2__)
#define NC_VECTOR_BYTES 32
#else
#define NC_VECTOR_BYTES 16
#endif

/* For a function whose constant arguments should select a variant at compile time. */
#define NC_INLINE static inline __attribute__((always_inline))

/* Before a loop whose turns are independent, so that GCC vectorizes it without testing for overlap.
 * Clang makes that test at run time. */
#ifdef __clang__
#define NC_INDEPENDENT
#else
#define NC_INDEPENDENT _Pragma("GCC ivdep")
#endif

#endif
