// Never run: it makes the compiler use many encodings, with literals that look
// like branches (-1.03f) and calls (-0.0013f).
typedef float float4 __attribute__((ext_vector_type(4)));
typedef _Float16 half2 __attribute__((ext_vector_type(2)));
static __constant float steps[5] = {0.5f, 1.5f, 2.25f, 7, 11};
__attribute__((noinline)) static float far(float x, int i) { return x * steps[i % 5]; }

__kernel void k_encodings(__global float4 *a, __global double *d, __global half2 *h, __global unsigned char *c, __global int *n, float u) {
  __local float tile[64];
  float spill[40];
  int i = __builtin_amdgcn_workitem_id_x();
  for (int j = 0; j < n[0]; j++) {
    float4 v = a[i + j];
    spill[(i + j) % 40] = __builtin_fmaf(v.x, -1.03f, v.y) + __builtin_fmaf(v.z, v.w, -0.0013f);
    tile[i] = __builtin_fmaf(u, 3.3f, u * u + 7.7f) * v.x / v.y;
    __builtin_amdgcn_s_barrier();
    a[j] = v * tile[63 - i] + (float4)(1.1f, 2.2f, 3.3f, 4.4f);
    d[i] = __builtin_fma(d[i + 1], 1e10, 3.0) / d[2];
    h[i] = h[i + 1] * h[j] + (half2)((_Float16)1.7f, (_Float16)9.3f);
    c[i] = c[i + 1] * 77777 + (c[i + 2] >> 3) + __builtin_amdgcn_mov_dpp(i, 0x111, 15, 15, 0);
    if (n[j] > 123456) __atomic_fetch_add(n + 9, i * 99999 / n[3], __ATOMIC_RELAXED);
  }
  a[i].x = far(spill[n[1]], i);
}
