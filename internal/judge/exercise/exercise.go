// Package exercise puts bytes through every edit, for fuzz targets. Only tests
// import it.
package exercise

import (
	"bytes"
	"testing"

	"github.com/exelink/exelink/internal/inspect"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

// Executable decodes data and edits it in every way, merging it with other too.
// Any step may refuse, but what is written from a sound input must be sound.
func Executable(t *testing.T, data, other []byte) {
	_, _ = inspect.File("input", data, "")
	x, err := link.Decode(data, &link.DecodeOptions{Origin: "input"})
	if err != nil {
		return
	}
	partner, err := link.Decode(other, &link.DecodeOptions{Origin: "other"})
	if err != nil {
		t.Fatal(err)
	}
	sound := link.Verify(x) == nil
	check := func(edit string) func(*ir.Executable, []ir.Notice, error) {
		return func(y *ir.Executable, _ []ir.Notice, err error) {
			var out bytes.Buffer
			if err != nil {
				return
			}
			if _, err := link.Emit(t.Context(), &out, y, &link.EmitOptions{Clang: "none"}); err != nil || !sound {
				return
			}
			written, err := link.Decode(out.Bytes(), nil)
			if err == nil {
				err = link.Verify(written)
			}
			if err != nil {
				t.Errorf("after %s: %v", edit, err)
			}
		}
	}
	names := map[string]string{}
	for _, e := range x.Entries {
		names[e.Name] = "new_" + e.Name
	}
	_, _ = link.Diff(x, partner)
	check("strip")(link.Strip(x, nil))
	check("remapping paths")(link.Strip(x, &link.StripOptions{Sources: true, RemapPath: func(path string) string { return "/new" + path }}))
	check("rename")(link.Rename(x, names))
	check("a drop")(link.Select(x, func(e ir.Entry) bool { return e.Name != x.Entries[0].Name }))
	check("merge")(link.Merge([]*ir.Executable{partner, x}, &link.MergeOptions{Duplicates: link.RenameLater}))
	check("merging it twice")(link.Merge([]*ir.Executable{x, x}, &link.MergeOptions{Duplicates: link.RenameLater}))
}
