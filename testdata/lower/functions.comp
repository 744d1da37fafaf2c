// glslangValidator --quiet -g0 --target-env vulkan1.1
#version 450
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 64) in;
#include "common.glsl"

void main() {
  float a = real(0) * 3, b = real(1), c = abs(real(2)) + 0.1, whole;
  int exponent;
  put(floor(a)); put(ceil(a)); put(trunc(a)); put(round(a)); put(roundEven(floor(a) + 0.5)); put(fract(a));
  put(abs(a)); put(sign(a)); put(-a); put(a / c); put(mod(a, c)); put(mod(a, -c));
  put(min(a, b)); put(max(a, b)); put(clamp(a, -1.0, c)); put(mix(a, b, c)); put(step(a, b)); put(smoothstep(-1.0, c, b));
  put(sqrt(c)); put(inversesqrt(c)); put(fma(a, b, c)); put(radians(a)); put(degrees(a));
  put(modf(a, whole)); put(whole); put(frexp(a, exponent)); put(exponent); put(ldexp(a, int(word(0) % 9) - 4));
  vec3 u = vec3(a, b, c), v = vec3(real(3), real(4), real(5)), n = normalize(v);
  put(dot(u, v)); put(length(u)); put(distance(u, v)); put(cross(u, v)); put(n); put(length(a));
  put(reflect(u, n)); put(refract(normalize(u), n, 0.7)); put(refract(normalize(u), n, 1.5)); put(faceforward(u, v, vec3(1, 0, 0)));
  vec4 w = vec4(v, b);
  put(packUnorm4x8(w)); put(packSnorm4x8(w)); put(packUnorm2x16(w.xy)); put(packSnorm2x16(w.zw)); put(packHalf2x16(floor(w.xy * 64)));
  put(unpackUnorm4x8(word(1))); put(unpackSnorm4x8(word(1))); put(unpackUnorm2x16(word(2))); put(unpackSnorm2x16(word(2)));
  put(unpackHalf2x16(word(3) & 0xbfffbfffu));
}
