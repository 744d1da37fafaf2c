package spirv_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/exelink/exelink/formats/spirv"
	"github.com/exelink/exelink/internal/judge"
	"github.com/exelink/exelink/internal/judge/exercise"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

var formats = append(slices.Sorted(maps.Keys(roots)), spirv.SPV)

func fixture(t testing.TB, name string) []byte { return judge.Read(t, judge.Testdata("iree/"+name)) }

func decode(t testing.TB, data []byte) *ir.Executable {
	t.Helper()
	x, err := spirv.Decode(data, spirv.Identify(data))
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func emit(t testing.TB, x *ir.Executable, f ir.Format) []byte {
	t.Helper()
	var out bytes.Buffer
	if _, err := link.Emit(t.Context(), &out, x, &link.EmitOptions{Format: f}); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// identifiesAs allows for the revisions that only added slots.
func identifiesAs(t *testing.T, data []byte, f ir.Format) {
	t.Helper()
	newest := map[ir.Format]ir.Format{spirv.SPVE202212: spirv.SPVE202305, spirv.SPVE202312: spirv.SPVE202403, spirv.VKE202511: spirv.VKE202605}
	if got := spirv.Identify(data); got != cmp.Or(newest[f], f) {
		t.Errorf("a file of %s is taken for %s", f, got)
	}
}

func TestCorpus(t *testing.T) {
	root := judge.Shared(t, "iree/corpus")
	labels := map[string]ir.Format{
		"SPVE S1": spirv.SPVE201910, "SPVE S2": spirv.SPVE202003, "SPVE S3": spirv.SPVE202011, "SPVE S4": spirv.SPVE202203, "SPVE S5+": spirv.SPVE202212,
		"SPVE S6": spirv.SPVE202305, "SPVE S7+": spirv.SPVE202312, "SPVE S8": spirv.SPVE202403, "VKE1": spirv.VKE202408, "VKE1 +header": spirv.VKE202511,
	}
	files := 0
	for _, want := range judge.CorpusExecutables(t) {
		data := judge.Read(t, filepath.Join(root, want.File))
		if !strings.HasPrefix(want.Format, "SPVE") && !strings.HasPrefix(want.Format, "VKE1") {
			if f := spirv.Identify(data); f != "" {
				t.Errorf("%s is taken for %s", want.File, f)
			}
			continue
		}
		files++
		t.Run(filepath.Base(want.File), func(t *testing.T) {
			identifiesAs(t, data, labels[want.Format])
			x := decode(t, data)
			if !slices.EqualFunc(x.Entries, want.Entries, func(e ir.Entry, name string) bool { return e.Name == name }) {
				t.Errorf("the entries are not %q", want.Entries)
			}
			if err := link.Verify(x); err != nil {
				t.Error(err)
			}
			again := decode(t, emit(t, x, x.Format))
			if changes, err := link.Diff(x, again); err != nil || len(changes) > 0 || again.Format != x.Format {
				t.Errorf("a round trip gives %s, %v, %v", again.Format, changes, err)
			}
			if !slices.EqualFunc(x.Images, again.Images, func(a, b *ir.Image) bool { return bytes.Equal(a.Data, b.Data) }) {
				t.Error("a round trip changes the code")
			}
		})
	}
	if files != 31 {
		t.Errorf("found %d files, want 31", files)
	}
}

func threeAndFive(t *testing.T) *ir.Executable {
	x, _, err := link.Merge([]*ir.Executable{decode(t, fixture(t, "scale3.spve")), decode(t, fixture(t, "scale5.spve"))}, &link.MergeOptions{Duplicates: link.RenameLater})
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// TestEveryPairOfFormats takes two entries with values of their own from each format to each other.
func TestEveryPairOfFormats(t *testing.T) {
	x := threeAndFive(t)
	for _, from := range formats {
		first := decode(t, emit(t, x, from))
		for _, to := range formats {
			data := emit(t, first, to)
			identifiesAs(t, data, to)
			y := decode(t, data)
			if err := link.Verify(y); err != nil {
				t.Errorf("%s to %s: %v", from, to, err)
			}
			for i, value := range []uint64{3, 5} {
				if e := y.Entries[i]; e.Name != x.Entries[i].Name || e.SpecConstants[0].Value != value || len(e.Resources) != 3 {
					t.Errorf("%s to %s: entry %d is %+v", from, to, i, e)
				}
			}
		}
	}
}

func floats(values ...float32) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

func TestScalesRunFromEveryFormat(t *testing.T) {
	for _, f := range []ir.Format{spirv.SPVE201910, spirv.SPVE202011, spirv.SPVE202305, spirv.SPVE202403, spirv.VKE202605, spirv.SPV} {
		x := decode(t, emit(t, threeAndFive(t), f))
		var table []judge.SpecValue
		for _, e := range x.Entries {
			if c := e.SpecConstants[0]; c.Overridden {
				table = append(table, judge.SpecValue{ID: c.ID, Value: c.Value})
			}
		}
		for i, want := range [][]byte{floats(13, 26, 39, 52), floats(15, 30, 45, 60)} {
			buffers := []judge.Buffer{{Data: floats(1, 2, 3, 4)}, {Binding: 1, Data: floats(10, 20, 30, 40)}, {Binding: 2, Data: floats(0, 0, 0, 0)}}
			e := x.Entries[i]
			if got := judge.Lavapipe(t, e.Image.Data, judge.Dispatch{Entry: e.Name, Buffers: buffers, Spec: table})[2]; !bytes.Equal(got, want) {
				t.Errorf("%s: %s leaves %x, want %x", f, e.Name, got, want)
			}
		}
	}
}

func TestEveryTruncation(t *testing.T) {
	for _, f := range formats {
		data := emit(t, threeAndFive(t), f)
		whole := decode(t, data)
		for n := range data {
			if x, err := spirv.Decode(data[:n:n], f); err == nil {
				if changes, _ := link.Diff(whole, x); len(changes) > 0 {
					t.Errorf("%s, cut to %d of %d bytes, decodes to something else: %v", f, n, len(data), changes)
				}
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, name := range []string{"scale3.spve", "scale3.s2.spve", "scale3.s3.spve", "a.s4.spve", "a.s6.spve", "dyn.spve", "a.bare.vk1", "dyn.bda.vk1"} {
		f.Add(fixture(f, name))
	}
	small := decode(f, fixture(f, "located.s8.spve"))
	small.Sources = []ir.Source{{Path: small.Entries[0].Locations[1].File, Content: []byte("text")}}
	f.Add(emit(f, small, spirv.SPVE202403))
	other := fixture(f, "scale5.spve")
	f.Fuzz(func(t *testing.T, data []byte) {
		exercise.Executable(t, data, other)
		x, err := spirv.Decode(data, spirv.Identify(data))
		for _, format := range []ir.Format{spirv.SPVE201910, spirv.SPVE202403, spirv.VKE202605, spirv.SPV} {
			var out bytes.Buffer
			if err != nil {
				return
			}
			if _, err := link.Emit(t.Context(), &out, x, &link.EmitOptions{Format: format, AllowLoss: true}); err == nil {
				decode(t, out.Bytes())
			}
		}
	})
}
