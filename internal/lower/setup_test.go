package lower_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/exelink/exelink/internal/amdgpu"
	"github.com/exelink/exelink/internal/judge"
	"github.com/exelink/exelink/internal/lower"
	"github.com/exelink/exelink/internal/spv"
	"github.com/exelink/exelink/ir"
)

var le = binary.LittleEndian

var everything = flag.Bool("full", false, "run the whole corpus, and not a sample")

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	return judge.Read(t, judge.Testdata("lower/"+name+".spv"))
}

// entriesOf returns the entries of a bare module.
func entriesOf(t testing.TB, module []byte) []ir.Entry {
	t.Helper()
	_, entries, err := spv.Reflect(module)
	if err != nil {
		t.Fatal(err)
	}
	image := &ir.Image{Kind: ir.SPIRV, Data: module}
	for i := range entries {
		entries[i].Image = image
	}
	return entries
}

// compile returns the kernels for entries of one module.
func compile(t *testing.T, chip string, version int, entries ...ir.Entry) []ir.Entry {
	t.Helper()
	o := lower.Options{Clang: judge.Tool(t, "clang-19"), Version: version}
	if entries[0].Stage == ir.Kernel {
		judge.Tool(t, "llvm-spirv-19")
		o.DeviceLibs = judge.Installed(t, "device-libs")
	}
	var err error
	if o.Target, err = amdgpu.ParseTarget(chip); err != nil {
		t.Fatal(err)
	}
	entries = slices.Clone(entries)
	module := lower.Module{Image: entries[0].Image}
	for i := range entries {
		module.Entries = append(module.Entries, &entries[i])
	}
	if _, err := lower.Compile(t.Context(), []lower.Module{module}, o); err != nil {
		t.Fatal(err)
	}
	return entries
}

func TestMain(m *testing.M) {
	os.Setenv("PATH", filepath.Join(judge.Home(), "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	m.Run()
}

// emulate launches a kernel as a runtime would, going by its metadata alone. Pointers
// get the buffers in order, and the other arguments the values.
func emulate(t *testing.T, k ir.Entry, groups [3]uint32, buffers [][]byte, values ...[]byte) [][]byte {
	t.Helper()
	const dynamicBytes = 1024
	launch := judge.Launch{Kernel: k.Name, Args: make([]byte, 1024), Pointers: map[int]int{}, Groups: groups, Workgroup: k.Workgroup}
	hidden := map[ir.ResourceKind]uint32{"hidden_grid_dims": 3, ir.DynamicSharedPointer: k.FixedShared}
	for i, axis := range []ir.ResourceKind{"x", "y", "z"} {
		hidden["hidden_block_count_"+axis], hidden["hidden_group_size_"+axis] = groups[i], k.Workgroup[i]
	}
	for _, r := range k.Resources {
		switch place := launch.Args[r.Offset:][:r.Size]; r.Kind {
		case ir.GlobalBuffer:
			launch.Pointers[int(r.Offset)] = len(launch.Pointers)
		case ir.ByValue:
			copy(place, values[0])
			values = values[1:]
		case ir.DynamicSharedPointer:
			launch.DynamicShared = dynamicBytes
			fallthrough
		default:
			copy(place, le.AppendUint32(nil, hidden[r.Kind]))
		}
	}
	return judge.Emulate(t, judge.Emulation{File: judge.Write(t, "kernel.hsaco", k.Image.Data), Buffers: buffers, Launches: []judge.Launch{launch}})
}

func randomWords(seed uint64, n int) (data []byte) {
	r := rand.New(rand.NewPCG(seed, 1))
	for range n {
		data = le.AppendUint32(data, r.Uint32())
	}
	return data
}

// randomFloats are between -2 and 2.
func randomFloats(seed uint64, n int) (data []byte) {
	r := rand.New(rand.NewPCG(seed, 2))
	for range n {
		data = le.AppendUint32(data, math.Float32bits(4*r.Float32()-2))
	}
	return data
}

func wordAt(data []byte, i int) uint32 { return le.Uint32(data[4*i:]) }

func floatAt(data []byte, i int) float64 { return float64(math.Float32frombits(wordAt(data, i))) }

// distance is absolute below 1, and relative above.
func distance(got, want float64) float64 {
	if got == want || math.IsNaN(got) && math.IsNaN(want) {
		return 0
	}
	if d := math.Abs(got-want) / max(1, math.Abs(want)); !math.IsNaN(d) {
		return d
	}
	return math.Inf(1)
}

// compare holds a buffer against another: bit by bit if the tolerance is 0, and
// otherwise as floats.
func compare(t *testing.T, what string, got, want []byte, tolerance float64) {
	t.Helper()
	const perInvocation, shown = 128, 6
	var worst float64
	var wrong []string
	for i := range len(want) / 4 {
		d := distance(floatAt(got, i), floatAt(want, i))
		if tolerance == 0 && wordAt(got, i) != wordAt(want, i) || d > tolerance {
			wrong = append(wrong, fmt.Sprintf("[%d*%d+%d] is %#x (%.7g), not %#x (%.7g)", i/perInvocation, perInvocation, i%perInvocation, wordAt(got, i), floatAt(got, i), wordAt(want, i), floatAt(want, i)))
		}
		worst = max(worst, d)
	}
	if len(wrong) > 0 {
		t.Errorf("%s: %d words differ: %q", what, len(wrong), wrong[:min(len(wrong), shown)])
	} else if worst > 0 {
		t.Logf("%s: floats differ by at most %.2g", what, worst)
	}
}
