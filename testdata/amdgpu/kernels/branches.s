// Trap for cutting a kernel: hand-written code that leaves its function. k_jump
// branches across k_between into k_tail, and k_fall runs on into k_last.
// out[i] = 7 for k_jump and k_tail, 8 for k_between, 9 for k_fall and k_last, 5 for k_alone
.macro kernel name
  .text
  .globl \name
  .p2align 8
  .type \name,@function
\name:
.endm

.macro end name
  .size \name, . - \name
  .rodata
  .p2align 6
  .amdhsa_kernel \name
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 4
    .amdhsa_accum_offset 4
  .end_amdhsa_kernel
.endm

.macro store value
  s_load_dwordx2 s[0:1], s[0:1], 0
  v_lshlrev_b32 v0, 2, v0
  v_mov_b32 v1, \value
  s_waitcnt lgkmcnt(0)
  global_store_dword v0, v1, s[0:1]
  s_endpgm
.endm

kernel k_jump
  s_branch .Ltail
end k_jump
kernel k_between
  store 8
end k_between
kernel k_tail
.Ltail:
  store 7
end k_tail
kernel k_alone
  store 5
end k_alone
kernel k_fall
  s_mov_b32 s2, 0
end k_fall
kernel k_last
  store 9
end k_last

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.target: amdgcn-amd-amdhsa--gfx90a
amdhsa.kernels:
  - {.name: k_jump, .symbol: k_jump.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 4, .vgpr_count: 4, .max_flat_workgroup_size: 64}
  - {.name: k_between, .symbol: k_between.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 4, .vgpr_count: 4, .max_flat_workgroup_size: 64}
  - {.name: k_tail, .symbol: k_tail.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 4, .vgpr_count: 4, .max_flat_workgroup_size: 64}
  - {.name: k_alone, .symbol: k_alone.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 4, .vgpr_count: 4, .max_flat_workgroup_size: 64}
  - {.name: k_fall, .symbol: k_fall.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 4, .vgpr_count: 4, .max_flat_workgroup_size: 64}
  - {.name: k_last, .symbol: k_last.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 4, .vgpr_count: 4, .max_flat_workgroup_size: 64}
.end_amdgpu_metadata
