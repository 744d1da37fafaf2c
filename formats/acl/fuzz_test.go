package acl_test

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"testing"

	"github.com/exelink/exelink/formats/acl"
	"github.com/exelink/exelink/internal/judge"
	"github.com/exelink/exelink/internal/judge/exercise"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

func addFixtures(f *testing.F, add func(data []byte)) {
	for _, name := range slices.Sorted(maps.Keys(fixtures)) {
		add(fixtures[name])
	}
	for _, name := range []string{"located.gfx90a.g3.20240724", "add.vulkan.3.8"} {
		for m, err := range link.Walk(judge.Read(f, judge.Testdata("containers/"+name+".vmfb")), nil) {
			check(f, err)
			x, err := link.Decode(m.Data, nil)
			check(f, err)
			add(encode(f, x, acl.BIF31))
		}
	}
}

// FuzzDecode holds that every edit of what decodes succeeds or is refused, and that
// what comes of a sound file is sound.
func FuzzDecode(f *testing.F) {
	addFixtures(f, func(data []byte) { f.Add(data) })
	partners := map[ir.Kind]string{ir.AMDIL: "amdil.bif", ir.HSAILOld: "old.bif", ir.SPIRV: "spirv.bif"}
	f.Fuzz(func(t *testing.T, data []byte) {
		x, err := acl.Decode(data, acl.Identify(data))
		if err != nil {
			return
		}
		exercise.Executable(t, data, fixtures[cmp.Or(partners[x.Images[0].Kind], "tables.bif")])
		for _, to := range []ir.Format{"bif", "bif@2.0", "hsaco", "spv"} {
			var out bytes.Buffer
			if _, err := link.Emit(t.Context(), &out, x, &link.EmitOptions{Format: to, Clang: "none"}); err != nil || link.Verify(x) != nil {
				continue
			}
			y, err := link.Decode(out.Bytes(), nil)
			check(t, err)
			check(t, link.Verify(y))
		}
	})
}

// FuzzFile holds that an edit of the container is read back as it was made.
func FuzzFile(f *testing.F) {
	addFixtures(f, func(data []byte) { f.Add(data, uint8(1), []byte("contents")) })
	f.Fuzz(func(t *testing.T, data []byte, pick uint8, contents []byte) {
		file, err := acl.Parse(data)
		if err != nil {
			return
		}
		choose := func(names []string) string { return append(names, "extra")[int(pick)%(len(names)+1)] }
		if kernels, err := file.Kernels(); err == nil && len(kernels) > 0 {
			name := kernels[int(pick)%len(kernels)].Name
			_, _ = file.Stats(name)
			_, _ = file.DeviceBinary(name)
			_ = file.AddArgument(name, "extra", pick%2 == 0)
			_ = file.RemoveArgument(name, "extra")
		}
		_ = file.SetSection(choose(file.Sections()), contents)
		_ = file.RemoveSymbol(choose(file.Symbols()))
		_ = file.RemoveSection(choose(file.Sections()[1:]))
		symbol := choose(file.Symbols())
		if file.SetSymbol("", symbol, contents) != nil {
			return
		}
		_ = file.Validate()
		if data, err = file.Bytes(); err != nil || acl.Identify(data) == "" { // a BIF for x86 is known by its symbols
			return
		}
		file, err = acl.Parse(data)
		check(t, err)
		if got, err := file.Symbol(symbol); err != nil || !bytes.Equal(got, contents) {
			t.Errorf("symbol %q holds %q: %v", symbol, got, err)
		}
	})
}
