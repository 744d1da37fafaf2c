package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// The name and the number in a compiled shader that each copy gets its own of.
const (
	shaderEntry  = "kernel_0000000"
	shaderMarker = 0x5eed5eed
)

const shaderHead = `#version 450
layout(local_size_x = %d) in;
layout(set = 0, binding = 0) readonly buffer A { float a[]; };
layout(set = 0, binding = 1) readonly buffer B { float b[]; };
layout(set = 0, binding = 2) buffer C { float c[]; };
layout(push_constant) uniform Sizes { uint m, n, k; };
uint SEED = %#xu;
`

// shaderBodies are a tiled product, a softmax, a convolution and a scan, of 4 to 6 KB each.
var shaderBodies = []string{`
shared float left[8][8], right[8][8];
void main() {
  uint x = gl_LocalInvocationID.x % 8, y = gl_LocalInvocationID.x / 8 % 8;
  uint row = gl_WorkGroupID.y * 8 + y, column = gl_WorkGroupID.x * 8 + x;
  float sum = 0;
  for (uint t = 0; t < k; t += 8) {
    left[y][x] = row < m && t + x < k ? a[row * k + t + x] : 0;
    right[y][x] = column < n && t + y < k ? b[(t + y) * n + column] : 0;
    barrier();
    for (uint i = 0; i < 8; i++) sum = fma(left[y][i], right[i][x], sum);
    barrier();
  }
  if (row < m && column < n) c[row * n + column] = max(sum + float(SEED), 0);
}`, `
shared float partial[gl_WorkGroupSize.x];
float reduce(float value, bool largest) {
  uint i = gl_LocalInvocationID.x;
  partial[i] = value;
  for (uint step = gl_WorkGroupSize.x / 2; step > 0; step /= 2) {
    barrier();
    if (i < step) partial[i] = largest ? max(partial[i], partial[i + step]) : partial[i] + partial[i + step];
  }
  barrier();
  return partial[0];
}
void main() {
  uint first = gl_WorkGroupID.x * n, i = gl_LocalInvocationID.x;
  float top = -float(SEED), sum = 0;
  for (uint j = i; j < n; j += gl_WorkGroupSize.x) top = max(top, a[first + j] + b[j]);
  top = reduce(top, true);
  for (uint j = i; j < n; j += gl_WorkGroupSize.x) sum += exp(a[first + j] + b[j] - top);
  sum = reduce(sum, false);
  for (uint j = i; j < n; j += gl_WorkGroupSize.x) c[first + j] = exp(a[first + j] + b[j] - top) / sum;
}`, `
float pixel(ivec2 p, uint channel) {
  p = clamp(p, ivec2(0), ivec2(n, m) - 1);
  return a[(uint(p.y) * n + uint(p.x)) * k + channel];
}
float gelu(float x) { return 0.5 * x * (1 + tanh(0.7978846 * (x + 0.044715 * x * x * x))); }
void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  if (p.x >= n || p.y >= m) return;
  float sum = float(SEED);
  for (uint channel = 0; channel < k; channel++)
    for (int y = -1; y <= 1; y++)
      for (int x = -1; x <= 1; x++) sum += pixel(p + ivec2(x, y), channel) * b[(channel * 3 + y + 1) * 3 + x + 1];
  c[p.y * n + p.x] = gelu(sum);
}`, `
shared float sums[2][gl_WorkGroupSize.x];
float noise(uint x) {
  x = (x ^ SEED ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return float(x >> 8) / 16777216.0;
}
void main() {
  uint i = gl_LocalInvocationID.x, at = gl_GlobalInvocationID.x, side = 0;
  sums[0][i] = at < n && noise(at) < b[at % k] ? a[at] : 0;
  for (uint step = 1; step < gl_WorkGroupSize.x; step *= 2) {
    barrier();
    sums[1 - side][i] = sums[side][i] + (i >= step ? sums[side][i - step] : 0);
    side = 1 - side;
  }
  if (at < n) c[at] = sums[side][i] * inversesqrt(float(m));
}`}

// writeSPIRVModules writes n compute modules. They are copies of twelve compiled
// shaders, each with an entry name and a constant of its own.
func writeSPIRVModules(dir string, n int) (paths []string, err error) {
	var shaders [][]byte
	for _, size := range []int{64, 128, 256} {
		for _, body := range shaderBodies {
			shader, err := compileShader(dir, fmt.Sprintf(shaderHead, size, shaderMarker)+body)
			if err != nil {
				return nil, err
			}
			shaders = append(shaders, shader)
		}
	}
	word := func(n int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }
	for i := range n {
		name := fmt.Sprintf("kernel_%07d", i)
		module := bytes.ReplaceAll(shaders[i%len(shaders)], []byte(shaderEntry), []byte(name))
		module = bytes.ReplaceAll(module, word(shaderMarker), word(1000+i))
		paths = append(paths, filepath.Join(dir, name+".spv"))
		if err := os.WriteFile(paths[i], module, 0o644); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func compileShader(dir, source string) ([]byte, error) {
	path := filepath.Join(dir, "shader.tmp")
	defer os.Remove(path)
	cmd := exec.Command("glslangValidator", "-V", "--target-env", "vulkan1.1", "--stdin", "-S", "comp", "-e", shaderEntry, "--source-entrypoint", "main", "-o", path)
	cmd.Stdin = bytes.NewReader([]byte(source))
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("glslangValidator: %w\n%s", err, out)
	}
	return os.ReadFile(path)
}
