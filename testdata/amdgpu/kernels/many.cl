// Four kernels in one file that share nothing, so each can be cut.
// out[i] = i + 1 for k_m1, and so on
#define KERNEL(n) \
  __kernel void k_m##n(__global unsigned *out) { out[__builtin_amdgcn_workitem_id_x()] = __builtin_amdgcn_workitem_id_x() + n; }
KERNEL(1) KERNEL(2) KERNEL(3) KERNEL(4)
