// One built-in of each family, to see that the device libraries have it under the name that we ask for.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

global int counter = 3;

kernel void families(global float4 *f, global int4 *n, constant float *c, global half *h, local int *l, global double *d, global long *big) {
  float4 x = f[0], y;
  int4 k = n[0], q;
  f[1] = remquo(x, f[2], &q) + modf(x, &y) + lgamma_r(x, &k) + sincos(x, f + 3) + y + vload4(1, c);
  f[2] = normalize(x) + cross(x, y) + mix(x, y, 0.5f) + native_sin(x) + clamp(x, 0.f, 1.f) + shuffle(x, as_uint4(k)) + select(x, y, k);
  f[3] = dot(x, y) + vload_half(0, h) + vloada_half4(1, h) + pown(x, k) + convert_float4_rtz(k) + nan(as_uint4(k));
  n[1] = q + isnan(x) + mad24(k, q, k) + add_sat(k, q) + rotate(k, q) + popcount(k) + clz(k) + convert_int4_sat_rte(x) + any(k) + mul_hi(k, q);
  vstore_half_rtz(x.x, 2, h);
  h[5] = sqrt(h[4]);
  d[0] = pow(d[1], d[2]);
  prefetch(n, 4);
  l[0] = work_group_reduce_add(k.x) + sub_group_scan_inclusive_max(k.y) + work_group_broadcast(k.z, 1) + get_sub_group_local_id() + sub_group_all(k.w);
  l[1] = atomic_cmpxchg(l, 1, 2) + atomic_xchg(&counter, 4) + atomic_load((local atomic_int *)l) + get_work_dim() + get_global_linear_id();
  atomic_store_explicit((global atomic_int *)n, 1, memory_order_release, memory_scope_device);
  atomic_flag_clear((global atomic_flag *)n);
  big[1] = atom_add(big, 1);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  int *generic_pointer = k.x ? (int *)l : (int *)n;
  l[2] = (to_global(generic_pointer) != 0) + (to_local(generic_pointer) != 0) + (to_private(generic_pointer) != 0) + get_fence(generic_pointer);
  printf("addrspace(2) \"%d\" spir_func\n", k.x);
}
