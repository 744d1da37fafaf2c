// HIP as libraries write it: templates, classes and shared memory. Build with
// -DP=name for the namespace of the kernels that are the file's own; the
// instances of common::fill are in every build.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define INLINE __device__ inline __attribute__((always_inline))

namespace common {

template <class T> struct Sum {
  T total = 0;
  INLINE void add(const T *in, unsigned n) {
    for (unsigned k = 0; k < n; k++)
      total += in[k] * T(k);
  }
};

template <class T> __global__ void fill(T *out, unsigned n) {
  Sum<T> sum;
  sum.add(out, n);
  out[__builtin_amdgcn_workitem_id_x()] = sum.total;
}

template __global__ void fill(int *, unsigned);
template __global__ void fill(float *, unsigned);

} // namespace common

namespace P {

#ifdef CALLS
__device__ int calls = 3;
__device__ __attribute__((noinline)) int count(int x) { return calls += x; }
#else
INLINE int count(int x) { return x; }
#endif

template <class F> INLINE int apply(F f, int x) { return f(x); }

template <int N> __global__ void reverse(int *out, unsigned n) {
  __shared__ int tile[N];
  unsigned i = __builtin_amdgcn_workitem_id_x();
  common::Sum<int> sum;
  sum.add(out + i, n);
  tile[i % N] = apply([](int x) __attribute__((always_inline)) { return count(x * x); }, sum.total);
  __builtin_amdgcn_s_barrier();
  out[i] = tile[N - 1 - i % N];
}

template __global__ void reverse<32>(int *, unsigned);
template __global__ void reverse<64>(int *, unsigned);

} // namespace P
