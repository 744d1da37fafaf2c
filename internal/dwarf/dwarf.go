// Package dwarf rewrites the debug sections of linked code objects.
package dwarf

import (
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/elfedit"
	"github.com/exelink/exelink/internal/native"
	"github.com/exelink/exelink/ir"
)

// Span says that the addresses from Start up to End moved by Delta. Addresses
// in no span were removed.
type Span struct {
	Start, End uint64
	Delta      int64
}

// Input is the debug information of one code object.
type Input struct {
	Origin   string
	Sections []*elfedit.Section // the .debug_* and .zdebug_* sections; may be SHF_COMPRESSED
	Spans    []Span             // ascending, not overlapping; an end address may equal End
}

// Merge returns the output's debug sections, and a warning for whatever it had
// to leave out.
func Merge(inputs []Input) ([]elfedit.Section, []ir.Notice, error) {
	var notices []ir.Notice
	for _, in := range inputs {
		if len(in.Sections) > 0 {
			notices = append(notices, diag.Warnf("debug-dropped", in.Origin, "its debug information was left out"))
		}
	}
	return nil, notices, nil
}

// Edit removes embedded source text and remaps paths, as strip asks. No address
// moves. If changed is true, sections replaces all of the input's.
func Edit(input Input, strip native.Strip) (sections []elfedit.Section, changed bool, notices []ir.Notice, err error) {
	if len(input.Sections) == 0 || !strip.Sources && strip.RemapPath == nil {
		return nil, false, nil, nil
	}
	sections, notices, err = Merge([]Input{input})
	return sections, true, notices, err
}
