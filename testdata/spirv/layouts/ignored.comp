// glslangValidator -V --target-env vulkan1.1 -e ignoring --source-entrypoint main
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
// The code never uses STEP or the push constants.
layout(local_size_x_id = 2) in;
layout(constant_id = 0) const int LENGTH = 4;
layout(constant_id = 1) const int16_t STEP = -3s;
layout(push_constant) uniform Tables { uint table[4][2]; };
layout(set = 0, binding = 0) buffer Out { uint o[]; };
shared uint scratch[LENGTH];
void main() { scratch[0] = o[1]; o[0] = scratch[0]; }
