// glslangValidator --quiet -g0 --target-env vulkan1.1
#version 450
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 16, local_size_y = 2, local_size_z = 2) in;
#include "common.glsl"

struct Pair { uint key; uvec2 values[2]; bool odd; };
const uint primes[20] = uint[](2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71);

uint collatz(uint n, out uint peak) {
  peak = n;
  for (uint steps = 0; steps < 40; steps++) {
    if (n <= 1) return steps;
    n = (n & 1u) == 0 ? n / 2 : 3 * n + 1;
    peak = max(peak, n);
  }
  return 99;
}

Pair make(uint seed) { return Pair(seed, uvec2[](uvec2(seed, 1), uvec2(2, seed * 7)), (seed & 1u) != 0); }

void swap(inout Pair a, inout Pair b) { Pair t = a; a = b; b = t; }

void main() {
  uint peak, total = 0;
  put(collatz(word(0) % 50, peak)); put(peak);
  for (uint i = 0; i < 12; i++) {
    switch (word(i & 7u) % 6) {
    case 0: continue;
    case 1: total += 1;
    case 2: total *= 3; break;
    case 5: do { total += primes[total % 20]; } while (total % 4 != 0 && total < 300); break;
    default: total ^= i;
    }
    if (total > 500) break;
  }
  put(total);
  uint scratch[48];
  for (uint i = 0; i < 48; i++) scratch[i * 5 % 48] = i * word(1);
  put(scratch[word(2) % 48] + scratch[word(3) % 48]);
  Pair pairs[3] = Pair[](make(word(4)), make(word(5)), make(word(6)));
  swap(pairs[0], pairs[1 + (word(7) & 1u)]);
  put(pairs[0].key); put(pairs[2].values[word(0) & 1u].y); put(pairs[1].odd);
  put(uvec4(gl_GlobalInvocationID, gl_LocalInvocationIndex)); put(uvec4(gl_LocalInvocationID, 0));
  put(uvec4(gl_WorkGroupID, 0)); put(uvec4(gl_NumWorkGroups, 0));
  if (total % 2 == 0) return;
  put(7);
}
