// glslangValidator --quiet -g0 --target-env vulkan1.0
#version 450
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 64) in;
#include "common.glsl"

void main() {
  uint a = word(0), b = word(1) >> (word(2) & 31u) | 1u, high, low;
  int s = int(a), t = int(word(3)) >> (word(4) & 31u) | 1;
  int offset = int(word(5) % 17u), count = int(word(6) % 17u);
  put(a + b); put(a - b); put(a * b); put(a / b); put(a % b); put(s / t); put(-s);
  put(a << (b & 31u)); put(a >> (b & 31u)); put(s >> (b & 31u));
  put(a & b); put(a | b); put(a ^ b); put(~a);
  put(bitCount(a)); put(bitfieldReverse(a));
  put(findLSB(a & 0x1010u)); put(findMSB(b - 1u)); put(findMSB(t)); put(findMSB(t - 1));
  put(bitfieldExtract(a, offset, count)); put(bitfieldExtract(s, offset, count)); put(bitfieldInsert(a, b, offset, count));
  put(uaddCarry(a, word(7), high)); put(high);
  put(usubBorrow(a, word(7), high)); put(high);
  umulExtended(a, b, high, low); put(high); put(low);
  int signedHigh, signedLow;
  imulExtended(s, t, signedHigh, signedLow); put(signedHigh); put(signedLow);
  put(min(a, b)); put(max(a, b)); put(min(s, t)); put(max(s, t)); put(abs(s)); put(sign(t - 1));
  put(clamp(s, -1000, 1 << 30)); put(clamp(a, 1u << 29, 1u << 31));
  uint x = a % 3u - 1u, y = word(7) % 3u - 1u;
  put(x < y); put(x <= y); put(x > y); put(x >= y); put(x == y); put(x != y);
  put(int(x) < int(y)); put(int(x) <= int(y)); put(int(x) > int(y)); put(int(x) >= int(y));
  bool p = x == 0u, q = y == 0u;
  put(p && q); put(p || q); put(p == q); put(p ^^ q); put(!p);
  uvec4 v = uvec4(a, b, x, y), w = v.wzxy * 3u;
  w[a & 3u] = v[b >> 1 & 3u];
  put(w); put(all(lessThan(v.zw, uvec2(2)))); put(any(equal(v, uvec4(0)))); put(mix(v, w, lessThan(v, w)));
  put(int(real(0) * 1000.0)); put(uint(abs(real(1)) * 1000.0)); put(floatBitsToUint(real(2)));
  put(float(a)); put(float(s));
  float f = x == 0u ? uintBitsToFloat(0x7fc00000u + x) : x == 1u ? 1.0 : uintBitsToFloat(0x7f800001u + x), g = float(int(y));
  put(isnan(f)); put(isinf(f)); put(f < g); put(f <= g); put(f > g); put(f >= g); put(f == g); put(f != g);
}
