package amdgpu

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"

	"github.com/exelink/exelink/internal/elfedit"
)

// extent is the addresses from start up to end.
type extent struct{ start, end uint64 }

func byStart(a, b extent) int {
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end))
}

// inContent reports whether s lies in a section of code or data that is not empty.
func (o *object) inContent(s *elfedit.Symbol) bool {
	section := o.section(s)
	return section != nil && content(section) && section.Size > 0 && s.Value-section.Addr <= section.Size
}

// functions returns the extents of the functions whose size is known, ascending and
// not overlapping. The result is not nil.
func (o *object) functions() []extent {
	all := make([]extent, 0, len(o.kernels))
	for i := range o.symbols {
		if s := &o.symbols[i]; s.Type() == elf.STT_FUNC && o.inContent(s) && executable(o.section(s)) && len(o.bytesOf(s)) > 0 {
			all = append(all, extent{s.Value, s.Value + s.Size})
		}
	}
	slices.SortFunc(all, byStart)
	joined := all[:0]
	for _, f := range all {
		if last := len(joined) - 1; last >= 0 && f.start < joined[last].end {
			joined[last].end = max(joined[last].end, f.end)
		} else {
			joined = append(joined, f)
		}
	}
	return joined
}

// functionAt returns the function that holds an address of code, or else the gap
// between two functions.
func (o *object) functionAt(functions []extent, address uint64) extent {
	section := &o.file.Sections[o.sectionAt(address)]
	gap := extent{section.Addr, section.Addr + uint64(len(section.Data))}
	next := sort.Search(len(functions), func(i int) bool { return functions[i].end > address })
	if next < len(functions) && functions[next].start <= address {
		return functions[next]
	}
	if next < len(functions) {
		gap.end = min(gap.end, functions[next].start)
	}
	if next > 0 {
		gap.start = min(max(gap.start, functions[next-1].end), gap.end)
	}
	return gap
}

// bytesIn returns the bytes of an extent within one section.
func (o *object) bytesIn(e extent) []byte {
	section := &o.file.Sections[o.sectionAt(e.start)]
	if e.start >= e.end || e.end-section.Addr > uint64(len(section.Data)) {
		return nil
	}
	return section.Data[e.start-section.Addr : e.end-section.Addr]
}
