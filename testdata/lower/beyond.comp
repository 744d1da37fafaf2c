// glslangValidator --quiet -g0 --target-env vulkan1.2
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_null_initializer : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 128) in;
#include "common.glsl"

// Every check must come out true.
layout(set = 0, binding = 3) coherent buffer Totals { uint64_t longTotal; float floatTotal; };
layout(set = 0, binding = 4) buffer Several { uint value; } several[3];
shared uint zeros[301] = {};
shared uint64_t sharedLong = {};

void main() {
  uint own = gl_LocalInvocationIndex, first = own & ~3u;
  put(zeros[own] == 0 && zeros[300 - own] == 0);
  put(several[nonuniformEXT(own % 3)].value == 10 + own % 3);
  put(subgroupClusteredAdd(own, 4) == 4 * first + 6);
  put(subgroupClusteredMax(own, 16) == (own | 15u));
  put(subgroupAdd(0x100000001ul) == 0x100000001ul * gl_SubgroupSize);
  put(subgroupShuffleXor(int8_t(own), 1) == int8_t(own ^ 1u));
  put(subgroupInclusiveAdd(0.5lf) == 0.5lf * (gl_SubgroupInvocationID + 1));
  put(subgroupOr(own % 64 == 5) && !subgroupAnd(own % 64 != 5));
  atomicAdd(longTotal, 0xffffffffful);
  atomicAdd(floatTotal, 0.25);
  atomicMax(sharedLong, uint64_t(own) << 40);
  memoryBarrierBuffer();
  barrier();
  put(longTotal == 128 * 0xffffffffful); put(floatTotal == 32); put(sharedLong == 127ul << 40);
}
