package bif_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/exelink/exelink/internal/bif/biftest"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/judge"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

var (
	update = flag.Bool("update", false, "refresh testdata/acl")
	full   = flag.Bool("full", false, "load and run each converted file of the corpus, not a sample")

	fixtures = biftest.Fixtures()
)

// The command's tests need the fixtures as files.
func TestFixturesAreCurrent(t *testing.T) {
	for name, data := range fixtures {
		path := judge.Testdata("acl/" + name)
		if *update {
			if err := os.WriteFile(path, data, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(judge.Read(t, path), data) {
			t.Errorf("%s is stale; run this test with -update", name)
		}
		if err := link.Verify(decode(t, name, data)); err != nil {
			t.Error(err)
		}
	}
}

func decode(t testing.TB, name string, data []byte) *ir.Executable {
	t.Helper()
	x, err := link.Decode(data, &link.DecodeOptions{Origin: name})
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func emit(t testing.TB, x *ir.Executable, f ir.Format) ([]byte, error) {
	var out bytes.Buffer
	_, err := link.Emit(t.Context(), &out, x, &link.EmitOptions{Format: f})
	return out.Bytes(), err
}

// must turns a result with an error into one that fails the test.
func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

// input is a file with what a test does to it before a merge.
type input struct {
	name   string
	data   []byte
	prefix string
	drop   []string
}

func fixture(name string, drop ...string) input {
	return input{name: name, data: fixtures[name], drop: drop}
}

func (in input) names(kernels []string) map[string]string {
	names := map[string]string{}
	for _, name := range kernels {
		if !slices.Contains(in.drop, name) {
			names[name] = in.prefix + name
		}
	}
	return names
}

func merge(t testing.TB, f ir.Format, inputs ...input) ([]byte, error) {
	t.Helper()
	var xs []*ir.Executable
	for _, in := range inputs {
		x := decode(t, in.name, in.data)
		names := in.names(entryNames(x))
		x, _, err := link.Select(x, func(e ir.Entry) bool { return names[e.Name] != "" })
		if err == nil {
			x, _, err = link.Rename(x, names)
		}
		if err != nil {
			return nil, err
		}
		xs = append(xs, x)
	}
	x, _, err := link.Merge(xs, nil)
	if err != nil {
		return nil, err
	}
	return emit(t, x, f)
}

// mergeAndCheck merges, and holds the result against the inputs with the independent checker.
func mergeAndCheck(t testing.TB, inputs ...input) *biftest.File {
	t.Helper()
	data := must(merge(t, "", inputs...))(t)
	merged := biftest.Read(t, data)
	var before []biftest.Input
	var order []string
	for _, in := range inputs {
		f := biftest.Read(t, in.data)
		names := in.names(f.Order)
		before = append(before, biftest.Input{File: f, Names: names})
		for _, name := range f.Order {
			if names[name] != "" {
				order = append(order, names[name])
			}
		}
	}
	for _, fault := range merged.Differences(before...) {
		t.Error(fault)
	}
	if !slices.Equal(merged.Order, order) {
		t.Errorf("the kernels are %q, want %q", merged.Order, order)
	}
	if err := link.Verify(decode(t, "merged", data)); err != nil {
		t.Error(err)
	}
	return merged
}

func entryNames(x *ir.Executable) (names []string) {
	for _, e := range x.Entries {
		names = append(names, e.Name)
	}
	return names
}

func attribute(list []ir.Attribute, name string) string {
	var values []string
	for _, a := range list {
		if a.Name == name {
			values = append(values, a.Value)
		}
	}
	return strings.Join(values, "|")
}

func wantRefusal(t testing.TB, err error, code diag.Code, words ...string) {
	t.Helper()
	if !diag.Has(err, code) {
		t.Fatalf("got the error %v, want one with the code %s", err, code)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("the error lacks %q: %v", word, err)
		}
	}
}

// sample is a file of the corpus with its part of expected.json.
type sample struct {
	input
	Flavour      ir.Kind
	Bits         int
	Machine      int `json:"e_machine"`
	Flags        int `json:"e_flags"`
	MetadataSize int `json:"metadata_struct_size"`
	Relocations  int
	Sections     []string
	Globals      []string
	Target       struct {
		Chip, GFX, Arch string
		Note            string `json:"isa_note"`
	}
	Kernels []sampleKernel
}

type sampleKernel struct {
	Name      string
	Index     int       `json:"kernel_index"`
	Hidden    int       `json:"hidden_args"`
	Kernargs  int       `json:"kernarg_size"`
	Workgroup [3]uint32 `json:"reqd_work_group_size"`
	Args      []sampleArgument
}

type sampleArgument struct {
	Name, Kind, Type, Space string
	InBuffer                uint32 `json:"cb_offset"`
	InKernargs              uint32 `json:"kernarg_offset"`
}

// corpus returns the files whose paths start with prefix.
func corpus(t testing.TB, prefix string) (all []sample) {
	t.Helper()
	folder := judge.Shared(t, "acl/corpus")
	var expected map[string]sample
	if err := json.Unmarshal(judge.Read(t, filepath.Join(folder, "expected.json")), &expected); err != nil {
		t.Fatal(err)
	}
	for _, name := range slices.Sorted(maps.Keys(expected)) {
		if s := expected[name]; strings.HasPrefix(name, prefix) {
			s.name, s.data = name, judge.Read(t, filepath.Join(folder, name))
			all = append(all, s)
		}
	}
	if len(all) == 0 {
		t.Fatalf("the corpus has no %s*", prefix)
	}
	return all
}
