// The layout that the tests give every shader. Each invocation has 128 words and
// 128 floats of output, which put fills in order.
layout(set = 0, binding = 0) readonly buffer Words { uint words[]; };    // any bits
layout(set = 0, binding = 1) readonly buffer Floats { float floats[]; }; // between -2 and 2
layout(set = 0, binding = 2) buffer Exact { uint exact[]; };             // starts as zeros
layout(set = 0, binding = 3) buffer Close { float close[]; };

#define GROUP (gl_WorkGroupID.x + gl_NumWorkGroups.x * (gl_WorkGroupID.y + gl_NumWorkGroups.y * gl_WorkGroupID.z))
#define INVOCATIONS (gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z)
#define ID (GROUP * INVOCATIONS + gl_LocalInvocationIndex)

uint exactCount = 0, closeCount = 0;

void put(uint v) { exact[ID * 128 + exactCount++] = v; }
void put(int v) { put(uint(v)); }
void put(bool v) { put(v ? 1u : 2u); }
void put(uvec4 v) { put(v.x); put(v.y); put(v.z); put(v.w); }
void put(float v) { close[ID * 128 + closeCount++] = v; }
void put(vec2 v) { put(v.x); put(v.y); }
void put(vec3 v) { put(v.xy); put(v.z); }
void put(vec4 v) { put(v.xy); put(v.zw); }

uint word(uint i) { return words[ID * 8 + i]; }
float real(uint i) { return floats[ID * 8 + i]; }
