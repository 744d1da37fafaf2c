// glslangValidator --quiet -g0 --target-env vulkan1.1
#version 450
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 8, local_size_x_id = 0) in;
#include "common.glsl"

layout(constant_id = 1) const int count = 2;
layout(constant_id = 2) const float factor = 1.0;
layout(constant_id = 3) const bool flip = false;
layout(constant_id = 4) const uint untouched = 77;
const int twice = count * 2 + (flip ? 1 : 0);
const ivec2 both = ivec2(count, twice);
layout(push_constant) uniform Push { layout(offset = 4) uint base; uvec2 pair; uint list[4]; };
shared uint table[twice];

void main() {
  if (gl_LocalInvocationIndex < twice) table[gl_LocalInvocationIndex] = word(0);
  barrier();
  put(table[word(1) % twice]); put(both.y); put(untouched); put(gl_WorkGroupSize.x); put(flip); put(real(0) * factor);
  put(base); put(pair.y); put(list[word(2) & 3u]);
}
