// glslangValidator --quiet -g0 --target-env vulkan1.2
#version 450
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 16) in;
#include "common.glsl"

struct Light { vec3 place; float power; };
layout(set = 0, binding = 4, std140) uniform Scene {
  float scale;
  mat3 turn;
  layout(row_major) mat4x3 view;
  float weights[3];
  Light lights[2];
  mat2 pair[2];
};
layout(set = 0, binding = 3) buffer Rows { layout(row_major) mat2x4 rows[]; };

void put(mat3 m) { put(m[0]); put(m[1]); put(m[2]); }

void main() {
  vec3 v = vec3(real(0), real(1), real(2));
  vec4 w = vec4(v, real(3));
  put(turn * v); put(v * turn); put(view * w); put(v * view);
  put(turn * transpose(turn) * scale); put((turn * view)[word(0) & 3u]); put(outerProduct(v, v.zxy));
  put(view[word(1) & 3u][word(2) % 3]); put(weights[word(3) % 3]);
  Light light = lights[word(4) & 1u];
  put(light.place * light.power); put(pair[word(5) & 1u] * v.xy);
  mat4 strong = mat4(9.0) + outerProduct(w, w.yzwx) * 0.25;
  put(determinant(strong)); put(inverse(strong)[word(6) & 3u]); put(inverse(mat3(strong))); put(inverse(mat2(strong))[1]);
  put(determinant(turn)); put(matrixCompMult(turn, turn));
  rows[ID * 16 + 15] = mat2x4(w, w.wzyx * 2);
}
