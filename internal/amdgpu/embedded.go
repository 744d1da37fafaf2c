package amdgpu

import (
	"github.com/exelink/exelink/internal/dwarf"
	"github.com/exelink/exelink/ir"
)

// EmbeddedSources returns the source files in a code object's DWARF.
func EmbeddedSources(data []byte) ([]ir.Source, error) {
	o, err := open(data)
	if err != nil {
		return nil, err
	}
	return dwarf.Sources(o.dwarfInput())
}
