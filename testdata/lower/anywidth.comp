// glslangValidator --quiet -g0 --target-env vulkan1.1
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 128) in;
#include "common.glsl"

// The output is the same for subgroups of any size.
shared uint partial[128], values[128];

void main() {
  uint own = gl_LocalInvocationIndex, v = word(0), sum = subgroupAdd(v), before = subgroupExclusiveAdd(v), total = 0;
  values[own] = v;
  if (subgroupElect()) partial[gl_SubgroupID] = sum;
  barrier();
  for (uint i = 0; i < gl_NumSubgroups; i++) {
    total += partial[i];
    if (i < gl_SubgroupID) before += partial[i];
  }
  put(total); put(before);
  uint last = gl_SubgroupSize - 1;
  put(subgroupShuffleXor(v, last) == values[own ^ last]);
  put(subgroupBallotBitCount(subgroupBallot(true)) == gl_SubgroupSize);
}
