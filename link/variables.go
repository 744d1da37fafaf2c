package link

import (
	"debug/elf"
	"slices"
	"strings"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/elfedit"
	"github.com/exelink/exelink/ir"
)

// variable is a global of a code object, which host code can read and write by name.
type variable struct {
	name    string
	size    uint64
	initial []byte // nil if it is all zeros
}

// variablesOf returns the variables that x's code objects export, each name once.
func variablesOf(x *ir.Executable) ([]variable, error) {
	var all []variable
	for _, image := range x.Images {
		if image.Kind != ir.HSACO {
			continue
		}
		found, err := exportedVariables(image.Data)
		if err != nil {
			return nil, diag.In(image.Origin, err)
		}
		all = append(all, found...)
	}
	slices.SortStableFunc(all, func(a, b variable) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(all, func(a, b variable) bool { return a.name == b.name }), nil
}

func exportedVariables(code []byte) ([]variable, error) {
	f, err := elfedit.Parse(code)
	if err != nil || f.IndexOfType(elf.SHT_DYNSYM) == 0 {
		return nil, err
	}
	symbols, err := f.Symbols(f.IndexOfType(elf.SHT_DYNSYM))
	var found []variable
	for _, s := range symbols {
		// clang marks each translation unit with a variable that no code uses.
		bookkeeping := strings.HasSuffix(s.Name, ".kd") || strings.HasPrefix(s.Name, "__hip_cuid_")
		if s.Type() != elf.STT_OBJECT || bookkeeping || s.Section == elf.SHN_UNDEF || int(s.Section) >= len(f.Sections) {
			continue
		}
		v := variable{name: strings.Clone(s.Name), size: s.Size}
		section := &f.Sections[s.Section]
		// In a damaged file, verify says what is wrong with the symbol.
		if data := section.Reader().Slice(s.Name, s.Value-section.Addr, s.Size); slices.ContainsFunc(data, func(b byte) bool { return b != 0 }) {
			v.initial = data
		}
		found = append(found, v)
	}
	return found, err
}
