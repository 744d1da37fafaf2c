// Three kernels with inlined code, so with range and location lists. Build with
// -DP=prefix to name them. With -DVARIABLES the code is PC-relative, and the
// debug information holds addresses of data.
#include "include/steps.h"

#define JOIN(a, b) a##_##b
#define NAME(a, b) JOIN(a, b)

#ifdef VARIABLES
__global unsigned NAME(P, counter) = 7;
static __constant unsigned primes[4] = {2, 3, 5, 7};
#define EXTRA(i) (primes[i & 3] + NAME(P, counter)++)
#else
#define EXTRA(i) i
#endif

__kernel void NAME(P, first)(__global unsigned *out, unsigned n) {
  unsigned i = __builtin_amdgcn_workitem_id_x();
  unsigned sum = fold(out + i, n);
  out[i] = mix(sum, EXTRA(i));
}

__kernel void NAME(P, middle)(__global unsigned *out, unsigned n) {
  __local unsigned tile[64];
  unsigned i = __builtin_amdgcn_workitem_id_x();
  tile[i] = fold(out, n) + fold(out + n, i);
  __builtin_amdgcn_s_barrier();
  out[i] = tile[63 - i] + EXTRA(i);
}

__kernel void NAME(P, last)(__global unsigned *out, unsigned n) {
  unsigned i = __builtin_amdgcn_workitem_id_x();
  if (i < n) {
    unsigned scaled = mix(out[i], n);
    out[i] = fold(out, scaled & 15);
  }
}

#ifdef UNUSED
__attribute__((visibility("hidden"))) unsigned unused(__global unsigned *in) { return fold(in, in[0]); }
#endif
