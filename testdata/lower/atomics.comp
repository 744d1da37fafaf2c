// glslangValidator --quiet -g0 --target-env vulkan1.1
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 96) in;
#include "common.glsl"

// The last part of the exact output is for all invocations together.
layout(set = 0, binding = 2) coherent buffer Totals { uint unused[130000]; uint totals[32]; int signedTotals[2]; };
shared uint bins[16], winners, lock;
shared int extremes[2];

void main() {
  uint own = gl_LocalInvocationIndex, v = word(0);
  if (own < 16) bins[own] = 0;
  if (own == 0) { extremes = int[](0, 0); winners = 0; lock = 0; }
  barrier();
  atomicAdd(bins[v % 8], 1u); atomicMax(bins[8], v); atomicOr(bins[9], 1u << own % 23); atomicXor(bins[10], v);
  atomicMin(extremes[0], int(v)); atomicMax(extremes[1], int(v));
  if (atomicCompSwap(lock, 0u, 5u) == 0) atomicAdd(winners, 1u);
  if (atomicExchange(bins[11], 9u) == 0) atomicAdd(winners, 10u);
  barrier();
  put(bins[own % 12]); put(extremes[own % 2]); put(winners); put(lock);

  atomicAdd(totals[v % 16], v); atomicMax(totals[16], v); atomicXor(totals[17], v);
  atomicMin(signedTotals[0], int(v)); atomicMax(signedTotals[1], int(v));
  if (atomicCompSwap(totals[18], 0u, 3u) == 0) atomicAdd(totals[19], 1u);
  uint slot = ID * 128 + 100;
  atomicStore(exact[slot], v, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
  put(atomicAnd(exact[slot], word(1))); put(atomicMin(exact[slot], word(2))); put(atomicOr(exact[slot], word(3) & word(4)));
  put(atomicLoad(exact[slot], gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire));
  put(atomicExchange(exact[slot], 1u));
  memoryBarrierBuffer();
}
