// glslangValidator --quiet -g0 --target-env vulkan1.0
#version 450
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 12, local_size_y = 12) in;
#include "common.glsl"

shared float left[12][12], right[12][12];

void main() {
  uvec2 own = gl_LocalInvocationID.xy, cell = gl_GlobalInvocationID.xy;
  float sum = 0;
  for (uint k = 0; k < 36; k += 12) {
    left[own.y][own.x] = floats[cell.y * 36 + k + own.x];
    right[own.y][own.x] = floats[2000 + (k + own.y) * 36 + cell.x];
    barrier();
    for (uint i = 0; i < 12; i++) sum = fma(left[own.y][i], right[i][own.x], sum);
    barrier();
  }
  put(sum);
}
