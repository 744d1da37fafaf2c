// glslangValidator --quiet -g0 --target-env vulkan1.1
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_quad : require
layout(local_size_x = 72) in;
#include "common.glsl"

void main() {
  uint v = word(0), lane = gl_SubgroupInvocationID;
  put(gl_SubgroupSize); put(lane); put(gl_SubgroupID); put(gl_NumSubgroups);
  put(gl_SubgroupEqMask.x); put(gl_SubgroupLtMask.x); put(gl_SubgroupLeMask.x); put(gl_SubgroupGeMask.x); put(gl_SubgroupGtMask.x);
  put(subgroupAdd(v)); put(subgroupInclusiveAdd(v)); put(subgroupExclusiveAdd(v)); put(subgroupMul(v | 1u));
  put(subgroupMin(v)); put(subgroupExclusiveMax(int(v))); put(subgroupXor(v)); put(subgroupInclusiveAnd(v));
  put(subgroupAdd(vec2(real(0), real(1)))); put(subgroupMax(real(2)));
  put(subgroupAll(v % 8 != 0)); put(subgroupAny(v % 8 == 0)); put(subgroupAllEqual(v % 16 == 0));
  uvec4 ballot = subgroupBallot(v % 2 == 0 || lane == 5);
  put(ballot); put(subgroupBallotBitCount(ballot)); put(subgroupBallotExclusiveBitCount(ballot)); put(subgroupBallotInclusiveBitCount(ballot));
  put(subgroupBallotFindLSB(ballot)); put(subgroupBallotFindMSB(ballot)); put(subgroupInverseBallot(ballot)); put(subgroupBallotBitExtract(ballot, 2));
  put(subgroupBroadcast(v, 3)); put(subgroupShuffle(v, word(1) % 8)); put(subgroupShuffleXor(real(3), 5));
  uint up = subgroupShuffleUp(v, 2), down = subgroupShuffleDown(v, 3);
  put(lane >= 2 ? up : 0); put(lane < 5 ? down : 0);
  put(subgroupQuadBroadcast(v, 2)); put(subgroupQuadSwapHorizontal(v)); put(subgroupQuadSwapVertical(v)); put(subgroupQuadSwapDiagonal(v));
  // Only the lanes that take a branch count in it.
  if (v % 3 == 0) {
    put(subgroupAdd(v)); put(subgroupElect()); put(subgroupBroadcastFirst(v));
  } else {
    put(subgroupExclusiveAdd(v)); put(subgroupBallot(true).x); put(subgroupMax(v));
  }
  uint sum = 0;
  for (uint i = 0; i < v % 4; i++) sum = sum * 16 + subgroupAdd(1u);
  put(sum);
}
