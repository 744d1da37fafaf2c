// glslangValidator -V --target-env vulkan1.1
#version 450
// Binding 1 is declared and never used, and binding 2 is not even declared.
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Out { uint o[]; };
layout(set = 0, binding = 1) uniform Ignored { uint ignored; };
layout(set = 0, binding = 3) buffer In { uint i[]; };
void main() { o[0] = i[0]; }
