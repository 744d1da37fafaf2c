package acl_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/exelink/exelink/formats/acl"
	"github.com/exelink/exelink/internal/bif/biftest"
	"github.com/exelink/exelink/internal/judge"
	"github.com/exelink/exelink/ir"
)

func parse(t testing.TB, name string) *acl.File {
	t.Helper()
	f, err := acl.Parse(fixtures[name])
	check(t, err)
	return f
}

func write(t testing.TB, f *acl.File) []byte {
	t.Helper()
	data, err := f.Bytes()
	check(t, err)
	return data
}

func TestFileFromNothing(t *testing.T) {
	for name, target := range map[string]acl.Target{"amdil.bif": {Architecture: "amdil", Chip: "tahiti"}, "tables.bif": {Architecture: "hsail64", Chip: "Ellesmere"}} {
		f, err := acl.New(target)
		check(t, err)
		model, want := parse(t, name), biftest.Read(t, fixtures[name])
		for _, symbol := range model.Symbols() {
			check(t, f.SetSymbol("", symbol, want.Symbols[symbol]))
		}
		if !f.Contains(acl.ISA) {
			if f.Validate() == nil {
				t.Errorf("%s is valid without its code", name)
			}
			check(t, f.SetSection(".text", want.Sections[".text"]))
		}
		check(t, f.Validate())
		names := map[string]string{want.Order[0]: want.Order[0], want.Order[1]: want.Order[1]}
		if faults := biftest.Read(t, write(t, f)).Differences(biftest.Input{File: want, Names: names}); faults != nil || f.Version() != model.Version() {
			t.Errorf("%s, as %s: %q", name, f.Version(), faults)
		}
	}
}

func TestSectionsAndSymbols(t *testing.T) {
	f := parse(t, "amdil.bif")
	check(t, f.SetSection(".source", []byte("new text")))
	check(t, f.SetSection(".mine", []byte("ab")))
	check(t, f.SetSymbol(".mine", "tag", []byte("cd")))
	check(t, f.SetSymbol("", "__OpenCL_compile_options", []byte("-O0 -g")))
	check(t, f.RemoveSymbol("__OpenCL_helper_fmetadata"))
	check(t, f.RemoveSection(".amdil"))
	got, old := biftest.Read(t, write(t, f)), biftest.Read(t, fixtures["amdil.bif"])
	for what, ok := range map[string]bool{
		"a replaced section": string(got.Sections[".source"]) == "new text",
		"a new symbol":       string(got.Sections[".mine"]) == "abcd" && string(got.Symbols["tag"]) == "cd",
		"a longer symbol":    f.Options() == "-O0 -g" && bytes.HasPrefix(got.Sections[".comment"], []byte("-O0 -g@(#)")),
		"a removed symbol":   len(got.Sections[".rodata"]) == len(old.Sections[".rodata"])-len(old.Symbols["__OpenCL_helper_fmetadata"]),
		"a removed section":  got.Sections[".amdil"] == nil && got.Symbols["__OpenCL_first_amdil"] == nil,
		"the kernels":        got.Differences(biftest.Input{File: old, Names: map[string]string{"first": "first", "every": "every"}}) == nil,
	} {
		if !ok {
			t.Errorf("%s came out wrong", what)
		}
	}
	before := write(t, f)
	for i, err := range []error{
		f.SetSection(".rodata", []byte("short")), f.SetSection(".symtab", nil), f.RemoveSection(".strtab"), f.RemoveSection(".amdil"),
		f.RemoveSymbol("none"), f.SetSymbol("", "homeless", nil), f.SetSymbol(".strtab", "x", nil),
	} {
		if err == nil {
			t.Errorf("edit %d is not refused", i)
		}
	}
	if !bytes.Equal(write(t, f), before) {
		t.Error("a refused edit changed the file")
	}
}

func TestDebugArguments(t *testing.T) {
	for name, kernel := range map[string]string{"amdil.bif": "every", "scale.bif": "scale", "old.bif": "old", "size164.bif": "narrow", "size224.bif": "early"} {
		f := parse(t, name)
		check(t, f.AddArgument(kernel, "log", false))
		check(t, f.AddArgument(kernel, "level", true))
		e, err := f.Kernel(kernel)
		check(t, err)
		last := e.Resources[len(e.Resources)-3:]
		if last[1].Name != "log" || last[1].Kind != ir.GlobalBuffer || last[2].Kind != ir.ByValue || last[1].Offset < last[0].Offset+last[0].Size || last[2].Offset < last[1].Offset+last[1].Size {
			t.Errorf("%s: got %s", name, show(e))
		}
		if err := f.RemoveArgument(kernel, "log"); !errors.Is(err, errors.ErrUnsupported) || f.AddArgument(kernel, "log", true) == nil {
			t.Errorf("%s: an argument can be taken from the middle, or added twice: %v", name, err)
		}
		check(t, f.RemoveArgument(kernel, "level"))
		check(t, f.RemoveArgument(kernel, "log"))
		if !bytes.Equal(write(t, f), fixtures[name]) {
			t.Errorf("%s is not as it was", name)
		}
	}
}

func TestQueries(t *testing.T) {
	for name, want := range map[string][]acl.Content{"scale.bif": {acl.Source, acl.LLVMIR, acl.BRIG, acl.ISA}, "spirv.bif": {acl.Source, acl.SPIRV}} {
		all := []acl.Content{acl.Source, acl.SPIR, acl.SPIRV, acl.LLVMIR, acl.HSAILText, acl.BRIG, acl.LoaderMap, acl.ISA}
		if got := slices.DeleteFunc(all, func(c acl.Content) bool { return !parse(t, name).Contains(c) }); !slices.Equal(got, want) {
			t.Errorf("%s contains %q, want %q", name, got, want)
		}
	}
	for name, want := range map[string]struct {
		kernel  string
		figures [4]uint64
	}{"scale.bif": {"scale", [4]uint64{16, 6, 0, 52}}, "old.bif": {"old", [4]uint64{16, 6, 0, 52}}, "amdil.bif": {"first", [4]uint64{12, 5, 128, 12}}} {
		s, err := parse(t, name).Stats(want.kernel)
		if got := [4]uint64{uint64(s.SGPRs), uint64(s.VGPRs), uint64(s.SharedBytes), s.CodeBytes}; err != nil || got != want.figures || s.Wavefront != 64 {
			t.Errorf("%s: got %+v, %v", name, s, err)
		}
	}
	code, err := parse(t, "scale.bif").DeviceBinary("lookup")
	if _, missing := parse(t, "scale.bif").DeviceBinary("none"); err != nil || missing == nil || !bytes.Equal(code, biftest.Read(t, fixtures["scale.bif"]).Sections[".text"]) {
		t.Errorf("the device binary has %d bytes: %v, %v", len(code), err, missing)
	}
}

func TestValidate(t *testing.T) {
	for want, damage := range map[string]func(*acl.File) error{
		"no header": func(f *acl.File) error { return f.RemoveSymbol("__OpenCL_second_header") },
		"has no code": func(f *acl.File) error {
			return errors.Join(f.RemoveSymbol("__OpenCL_second_kernel"), f.SetSymbol(".text", "other", []byte{0}))
		},
		"neither code": func(f *acl.File) error { return f.RemoveSection(".text") },
		"CAL file":     func(f *acl.File) error { return f.SetSymbol("", "__OpenCL_second_kernel", []byte("junk")) },
		"lacks the line": func(f *acl.File) error {
			return f.SetSymbol("", "__OpenCL_second_metadata", []byte(";device:tahiti\n"))
		},
	} {
		f := parse(t, "amdil-2.0.bif")
		check(t, damage(f))
		if err := f.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	f := parse(t, "scale.bif")
	check(t, f.SetSection(".text", biftest.Read(t, fixtures["zeros.bif"]).Sections[".text"]))
	if err := f.Validate(); err == nil || strings.Count(err.Error(), "has metadata but no code") != 2 {
		t.Errorf("got %v for another program's code", err)
	}
}

func TestTargets(t *testing.T) {
	for _, want := range acl.Targets() {
		f, err := acl.New(want)
		check(t, err)
		if got := f.Target(); got.Architecture != want.Architecture || got.Chip != want.Chip || got.Family != want.Family {
			t.Errorf("a new file for %+v is for %+v", want, got)
		}
	}
	if got, err := acl.LookupTargetID("hsail64", 17); err != nil || got.Chip != "Ellesmere" || got.GFX != "gfx803" || got.Family != "VI" {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := acl.LookupTarget("hsail64", "Cayman"); err == nil {
		t.Error("a chip from before GCN has HSAIL")
	}
}

func TestLLVMKnowsTodaysNames(t *testing.T) {
	stdout, stderr, _ := judge.Try(t, "clang-19", "--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus")
	for _, target := range acl.Targets() {
		if target.GFX != "" && !slices.Contains(strings.Fields(stdout+stderr), target.GFX) {
			t.Errorf("LLVM has no %s", target.GFX)
		}
	}
}
