// glslangValidator --quiet -g0 --target-env vulkan1.1
#version 450
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 160) in;
#include "common.glsl"

struct Item { uint sum; vec3 position; };
shared uint sums[160];
shared Item items[160];

void main() {
  uint own = gl_LocalInvocationIndex;
  sums[own] = word(0);
  barrier();
  for (uint reach = 1; reach < 160; reach *= 2) {
    uint before = own >= reach ? sums[own - reach] : 0;
    barrier();
    sums[own] += before;
    memoryBarrierShared();
    barrier();
  }
  items[159 - own] = Item(sums[own], vec3(real(0), real(1), real(2)));
  barrier();
  put(sums[own]); put(items[own].sum); put(items[own].position);
}
