package acl_test

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	"github.com/exelink/exelink/formats/acl"
	"github.com/exelink/exelink/internal/inspect"
	"github.com/exelink/exelink/internal/judge"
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
	partners := map[ir.Kind]string{ir.AMDIL: "amdil.bif", ir.HSAILOld: "old.bif", ir.HSAILCO: "tables.bif", ir.SPIRV: "spirv.bif"}
	f.Fuzz(func(t *testing.T, data []byte) {
		x, err := link.Decode(data, &link.DecodeOptions{Format: "bif"})
		if err != nil {
			return
		}
		sound := link.Verify(x) == nil
		written := func(to ir.Format) func(*ir.Executable, []ir.Notice, error) {
			return func(y *ir.Executable, _ []ir.Notice, err error) {
				var out bytes.Buffer
				if err == nil {
					_, err = link.Emit(t.Context(), &out, y, &link.EmitOptions{Format: to})
				}
				if err != nil {
					return
				}
				if y, err = link.Decode(out.Bytes(), nil); err == nil && sound {
					err = link.Verify(y)
				}
				check(t, err)
			}
		}
		_, _ = inspect.File("", data, "")
		_, _ = link.Diff(x, x)
		for _, to := range []ir.Format{"bif", "bif@2.0", "hsaco", "spv"} {
			written(to)(x, nil, nil)
		}
		written("")(link.Strip(x, nil))
		if len(x.Entries) > 0 {
			first := x.Entries[0].Name
			written("")(link.Rename(x, map[string]string{first: "renamed"}))
			written("")(link.Select(x, func(e ir.Entry) bool { return e.Name != first }))
		}
		if name := partners[x.Images[0].Kind]; name != "" {
			options := &link.MergeOptions{Duplicates: link.RenameLater}
			written("")(link.Merge([]*ir.Executable{x, decode(t, fixtures[name])}, options))
			written("")(link.Merge([]*ir.Executable{decode(t, fixtures[name]), x}, options))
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
