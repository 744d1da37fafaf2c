// glslangValidator --quiet -g --target-env vulkan1.1
#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 4) in;
layout(binding = 2) buffer Data { uint data[]; };

void main() { debugPrintfEXT("%u", data[0]++); }
