// glslangValidator --quiet -g0 --target-env vulkan1.1
#version 450
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 64) in;
#include "common.glsl"

// TestTranscendentalFunctions lists these in the same order.
void main() {
  float x = real(0), y = real(1);
  put(sin(x)); put(cos(x)); put(tan(x / 2)); put(asin(x / 2)); put(acos(x / 2)); put(atan(x * 4)); put(atan(x, y));
  put(sinh(x * 2)); put(cosh(x * 2)); put(tanh(x * 2)); put(asinh(x * 2)); put(acosh(1 + abs(x))); put(atanh(x / 4));
  put(exp(x * 4)); put(exp2(x * 4)); put(log(abs(x))); put(log2(abs(x))); put(pow(abs(x), y));
}
