// glslangValidator --quiet -g0 --target-env vulkan1.2
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_ray_query : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_matrix : require
layout(local_size_x = 32) in;
layout(buffer_reference) buffer Far { float far; };
layout(binding = 0) buffer Data { Far pointer; float data[]; };
layout(binding = 1, r32f) uniform image2D picture;
layout(binding = 2) uniform accelerationStructureEXT scene;

void main() {
  rayQueryEXT query;
  rayQueryInitializeEXT(query, scene, 0, 255, vec3(0), 0, vec3(1), 1);
  fcoopmatNV<32, gl_ScopeSubgroup, 16, 16> tile;
  coopMatLoadNV(tile, data, 0, 16, false);
  data[0] = imageLoad(picture, ivec2(0)).x + pointer.far + data.length() + tile[0];
}
