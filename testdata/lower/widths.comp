// glslangValidator --quiet -g0 --target-env vulkan1.2
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 32) in;
#include "common.glsl"

layout(set = 0, binding = 0) readonly buffer Bytes { int8_t bytes[]; };
layout(set = 0, binding = 0) readonly buffer Shorts { uint16_t shorts[]; };
layout(set = 0, binding = 0) readonly buffer Longs { int64_t longs[]; };
layout(set = 0, binding = 2) buffer ExactBytes { uint8_t exactBytes[]; };
layout(set = 0, binding = 2) buffer ExactShorts { int16_t exactShorts[]; };

void putLong(int64_t v) { put(uint(v)); put(uint(v >> 32)); }

void main() {
  int8_t a = bytes[ID * 3], b = bytes[ID * 3 + 1] | int8_t(1);
  put(int(a + b)); put(int(a * b)); put(int(a / (b | int8_t(2)) >> int8_t(1))); put(uint(uint8_t(a) % uint8_t(b))); put(a < b);
  uint16_t c = shorts[ID * 5], d = shorts[ID * 5 + 1];
  put(uint(c * d)); put(uint(c - d)); put(uint(c >> (d & 15us))); put(int(int16_t(c) >> 3)); put(uint(max(c, d)));
  int64_t e = longs[ID * 2], f = longs[ID * 2 + 1] >> (word(0) & 31u) | 1l;
  putLong(e + f); putLong(e * f); putLong(e / f); putLong(int64_t(uint64_t(e) % uint64_t(f)));
  putLong(e << (word(1) & 63u)); putLong(int64_t(a)); putLong(min(e, f)); put(uint64_t(e) < uint64_t(f));
  put(pack32(u8vec4(a, b, c, d))); put(uint(unpack16(word(2)).y)); put(unpack32(uint64_t(e)).y);
  exactBytes[ID * 512 + 501] = uint8_t(a ^ b);
  exactShorts[ID * 256 + 253] = int16_t(a) * 100s;

  // Small whole numbers keep arithmetic in 16 bits exact.
  f16vec2 h = f16vec2(word(3) & 31u, word(4) & 31u), k = h * h.yx + 3.0hf;
  put(packFloat2x16(k)); put(int(k.x - h.y)); put(float(max(k.x, k.y) * 0.5hf));
  double x = double(real(0)) + 1e-10lf, y = double(real(1)) * 3.0lf + 7.0lf;
  put(float(x * y + x / y)); put(float((x - double(real(0))) * 1e10lf)); put(float(sqrt(y))); put(int(y * 1e6lf));
  put(float(double(e) * 1e-18lf)); put(unpackDouble2x32(x).x); put(float(floor(y)));
}
