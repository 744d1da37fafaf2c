package layout

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/iree"
	"github.com/exelink/exelink/ir"
)

// DispatchTagExtra names the extra of an entry whose file has a tag that changes dispatch.
const DispatchTagExtra = "dispatch tag"

// DispatchTag returns the dispatch tag of all entries, or nil if they have none.
func DispatchTag(entries []ir.Entry) ([]byte, error) {
	return Agreed(entries, DispatchTagExtra, "that tag changes how every entry of a file is dispatched, so keep them apart")
}

// Agreed returns an extra that a file holds once for all its entries, or an error
// for each image whose entries differ from the first.
func Agreed(entries []ir.Entry, name, remedy string) ([]byte, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	var errs []error
	first := &entries[0]
	want, reported := iree.FindExtra(first.Extras, name), map[*ir.Image]bool{}
	show := func(data []byte) string {
		if data == nil {
			return "none"
		}
		return fmt.Sprintf("%q", data)
	}
	for i := range entries {
		e := &entries[i]
		if got := iree.FindExtra(e.Extras, name); !bytes.Equal(got, want) && !reported[e.Image] {
			reported[e.Image] = true
			errs = append(errs, diag.FileErrorf(diag.Conflict, e.Image.Origin, "the %s of entry %q is %s, but that of entry %q of %s is %s; %s",
				name, e.Name, show(got), first.Name, cmp.Or(first.Image.Origin, "the same file"), show(want), remedy))
		}
	}
	return want, errors.Join(errs...)
}
