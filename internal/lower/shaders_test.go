package lower_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"testing"

	"github.com/exelink/exelink/internal/judge"
	"github.com/exelink/exelink/internal/spv"
	"github.com/exelink/exelink/ir"
)

// The bindings of testdata/lower/common.glsl.
const (
	wordsIn = iota
	floatsIn
	exactOut
	closeOut
	uniforms
)

// usualTolerance allows for another order of operations, and for lavapipe's division.
const usualTolerance = 1e-5

type shader struct {
	name      string
	tolerance float64
	subgroup  uint32 // lavapipe's is 8
	spec      []judge.SpecValue
	oneGroup  bool
	// mend corrects what lavapipe gives.
	mend func(buffers [][]byte)
}

var shaders = []shader{
	{name: "integers"},
	{name: "widths"},
	{name: "control"},
	{name: "scan"},
	{name: "gemm"},
	{name: "atomics"},
	{name: "subgroups", subgroup: 8},
	{name: "anywidth"},
	{name: "matrices"},
	{name: "functions"},
	{name: "transcendental", tolerance: 1e-3}, // for lavapipe's sake; see TestTranscendentalFunctions
	{name: "pointers", oneGroup: true, mend: mendModulo},
	{name: "constants", spec: []judge.SpecValue{{ID: 0, Value: 24}, {ID: 1, Value: 5}, {ID: 2, Value: uint64(math.Float32bits(2.5))}, {ID: 3, Value: 1}}},
}

// mendModulo gives OpSMod the divisor's sign, as SPIR-V does. Vulkan leaves negative
// operands undefined, and lavapipe computes OpSRem.
func mendModulo(buffers [][]byte) {
	for at := 0; at < 16*16; at += 16 {
		divisor, remainder := int32(wordAt(buffers[wordsIn], at+1))>>16|1, int32(wordAt(buffers[exactOut], at+1))
		le.PutUint32(buffers[exactOut][4*(at+2):], uint32((remainder+divisor)%divisor))
	}
}

// prepare returns the shader's entry under the common layout, and a launch of it.
func (s shader) prepare(t testing.TB) (ir.Entry, judge.Dispatch) {
	t.Helper()
	const outputBytes = 1 << 19
	d := judge.Dispatch{
		Entry: "main", Groups: [3]uint32{2, 2, 1}, Spec: s.spec, Push: []uint32{10, 11, 12, 13, 14, 15, 16, 17},
		Buffers: []judge.Buffer{
			{Binding: wordsIn, Data: randomWords(1, 8192)},
			{Binding: floatsIn, Data: randomFloats(1, 8192)},
			{Binding: exactOut, Data: make([]byte, outputBytes)},
			{Binding: closeOut, Data: make([]byte, outputBytes)},
			{Binding: uniforms, Data: randomFloats(2, 128), Uniform: true},
		},
	}
	if s.oneGroup {
		d.Groups = [3]uint32{1, 1, 1}
	}
	module, values := fixture(t, s.name), map[uint32]uint64{}
	for _, v := range s.spec {
		values[v.ID] = v.Value
	}
	m, err := spv.Parse(module)
	if err != nil {
		t.Fatal(err)
	}
	e, err := spv.NewReflector(m, values).Entry(&m.EntryPoints[0])
	if err != nil {
		t.Fatal(err)
	}
	e.Image, e.Subgroup = &ir.Image{Kind: ir.SPIRV, Data: module}, s.subgroup
	e.Resources = []ir.Resource{{Kind: ir.PushConstants, Size: uint32(4 * len(d.Push))}}
	for _, b := range d.Buffers {
		e.Resources = append(e.Resources, ir.Resource{Kind: ir.StorageBuffer, Descriptor: true, Binding: b.Binding, Count: 1})
	}
	return e, d
}

func (s shader) check(t *testing.T, where string, got, want [][]byte) {
	t.Helper()
	compare(t, "integers "+where, got[exactOut], want[exactOut], 0)
	compare(t, "floats "+where, got[closeOut], want[closeOut], cmp.Or(s.tolerance, usualTolerance))
}

func emulateShader(t *testing.T, k ir.Entry, d judge.Dispatch) [][]byte {
	t.Helper()
	var buffers, values [][]byte
	for _, b := range d.Buffers {
		buffers = append(buffers, b.Data)
	}
	for _, word := range d.Push {
		values = append(values, le.AppendUint32(nil, word))
	}
	return emulate(t, k, d.Groups, buffers, values...)
}

// TestShadersMatchLavapipe runs each shader three ways: as SPIR-V, lowered for the CPU,
// and as AMD machine code.
func TestShadersMatchLavapipe(t *testing.T) {
	for _, s := range shaders {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			e, d := s.prepare(t)
			want := judge.Lavapipe(t, e.Image.Data, d)
			if bytes.Equal(want[exactOut], d.Buffers[exactOut].Data) && bytes.Equal(want[closeOut], d.Buffers[closeOut].Data) {
				t.Fatal("the shader writes nothing")
			}
			if s.mend != nil {
				s.mend(want)
			}
			s.check(t, "on the host", runOnHost(t, e, 9, d), want)
			for _, chip := range []string{"gfx90a", "gfx942", "gfx1100"} {
				k := compile(t, chip, 0, e)[0]
				if loaded := judge.Load(t, judge.Write(t, "kernel.hsaco", k.Image.Data)); loaded.Status != 0 || loaded.Symbols["main.kd"] == 0 {
					t.Errorf("AMD's loader refuses the kernel for %s: %+v", chip, loaded)
				}
				if chip != "gfx1100" {
					s.check(t, "on "+chip, emulateShader(t, k, d), want)
				}
			}
		})
	}
}

// An optimizer leaves OpPhi and composite values where glslang has variables.
func TestOptimizedShaders(t *testing.T) {
	for _, s := range shaders {
		if s.mend != nil || !*everything && s.name != "control" && s.name != "matrices" {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			e, d := s.prepare(t)
			want := judge.Lavapipe(t, e.Image.Data, d)
			e.Image.Data = []byte(judge.Run(t, "spirv-opt", "-O", judge.Testdata("lower/"+s.name+".spv"), "-o", "-"))
			s.check(t, "on the host", runOnHost(t, e, 9, d), want)
		})
	}
}

// Lanes trade values in a different way for each generation and subgroup size.
func TestSubgroupSizes(t *testing.T) {
	t.Parallel()
	s := shader{name: "anywidth"}
	e, d := s.prepare(t)
	want := judge.Lavapipe(t, e.Image.Data, d)
	for _, c := range []struct{ generation, subgroup int }{{7, 64}, {9, 32}, {11, 16}, {11, 32}, {11, 64}} {
		e.Subgroup = uint32(c.subgroup)
		s.check(t, fmt.Sprintf("for %+v", c), runOnHost(t, e, c.generation, d), want)
	}
	for subgroup, wave := range map[uint32]string{32: "wavefront_size: 32", 64: "wavefront_size: 64"} {
		e.Subgroup = subgroup
		notes := judge.Run(t, "llvm-readelf-19", "--notes", judge.Write(t, "kernel.hsaco", compile(t, "gfx1100", 0, e)[0].Image.Data))
		if !bytes.Contains([]byte(notes), []byte(wave)) {
			t.Errorf("subgroups of %d lack %q:\n%s", subgroup, wave, notes)
		}
	}
}

// Lavapipe lacks what this shader uses, so the shader checks itself.
func TestBeyondLavapipe(t *testing.T) {
	t.Parallel()
	const invocations, checks = 128, 11
	e, d := shader{name: "beyond", oneGroup: true}.prepare(t)
	// Two more buffers make binding 4 an array of three.
	e.Resources[len(e.Resources)-1].Count = 3
	d.Buffers = append(d.Buffers[:uniforms], judge.Buffer{Data: []byte{10, 0, 0, 0}}, judge.Buffer{Data: []byte{11, 0, 0, 0}}, judge.Buffer{Data: []byte{12, 0, 0, 0}})
	want := make([]byte, 4*128*invocations)
	for i := range invocations * checks {
		want[4*(i/checks*128+i%checks)] = 1
	}
	compare(t, "on the host", runOnHost(t, e, 11, d)[exactOut], want, 0)
	compare(t, "on gfx90a", emulateShader(t, compile(t, "gfx90a", 0, e)[0], d)[exactOut], want, 0)
}

func TestRareInstructions(t *testing.T) {
	t.Parallel()
	const infinity = 0x7c00
	cases := []struct {
		x, quantized     float32
		toZero, up, down uint32 // as halves
	}{
		{1, 1, 0x3c00, 0x3c00, 0x3c00},
		{1 + 0x1p-12, 1, 0x3c00, 0x3c01, 0x3c00},
		{-1 - 0x3p-12, -1 - 0x1p-10, 0xbc00, 0xbc00, 0xbc01},
		{1e6, float32(math.Inf(1)), infinity - 1, infinity, infinity - 1},
		{0x3p-25, 0, 1, 2, 1},
		{-1e-20, float32(math.Copysign(0, -1)), 0x8000, 0x8000, 0x8001},
	}
	e, d := shader{name: "rare", oneGroup: true}.prepare(t)
	var want []byte
	for i := range uint32(64) {
		c := cases[int(i)%len(cases)]
		le.PutUint32(d.Buffers[floatsIn].Data[4*i:], math.Float32bits(c.x))
		for _, word := range []uint32{(i + 3) % 64, i&^3 | (i+3)&3, i | 1, 8*i - 10, math.Float32bits(c.quantized), c.toZero, c.up, c.down} {
			want = le.AppendUint32(want, word)
		}
	}
	compare(t, "on the host", runOnHost(t, e, 11, d)[exactOut], want, 0)
	compare(t, "on gfx90a", emulateShader(t, compile(t, "gfx90a", 0, e)[0], d)[exactOut], want, 0)
}

// Before version 5, the number of workgroups is not among the hidden arguments.
func TestCodeObjectVersion4(t *testing.T) {
	t.Parallel()
	s := shader{name: "control"}
	e, d := s.prepare(t)
	s.check(t, "on gfx803", emulateShader(t, compile(t, "gfx803", 4, e)[0], d), judge.Lavapipe(t, e.Image.Data, d))
}

// Lavapipe's own functions are rough, so these are held against Go's too.
func TestTranscendentalFunctions(t *testing.T) {
	t.Parallel()
	const tolerance = 2e-6
	e, d := shader{name: "transcendental"}.prepare(t)
	want := make([]byte, len(d.Buffers[closeOut].Data))
	for i := range 256 {
		x, y := floatAt(d.Buffers[floatsIn].Data, 8*i), floatAt(d.Buffers[floatsIn].Data, 8*i+1)
		size := math.Abs(x)
		for j, v := range []float64{
			math.Sin(x), math.Cos(x), math.Tan(x / 2), math.Asin(x / 2), math.Acos(x / 2), math.Atan(x * 4), math.Atan2(x, y),
			math.Sinh(x * 2), math.Cosh(x * 2), math.Tanh(x * 2), math.Asinh(x * 2), math.Acosh(float64(float32(1 + size))), math.Atanh(x / 4),
			math.Exp(x * 4), math.Exp2(x * 4), math.Log(size), math.Log2(size), math.Pow(size, y),
		} {
			le.PutUint32(want[4*(128*i+j):], math.Float32bits(float32(v)))
		}
	}
	compare(t, "on gfx90a", emulateShader(t, compile(t, "gfx90a", 0, e)[0], d)[closeOut], want, tolerance)
}
