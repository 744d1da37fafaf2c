package elfedit

import (
	"debug/elf"

	"github.com/exelink/exelink/internal/diag"
)

// SymbolBytes returns what the first definition of the given name covers.
func (f *File) SymbolBytes(name string) ([]byte, error) {
	for _, kind := range []elf.SectionType{elf.SHT_SYMTAB, elf.SHT_DYNSYM} {
		table := f.IndexOfType(kind)
		if table == 0 {
			continue
		}
		symbols, err := f.Symbols(table)
		if err != nil {
			return nil, err
		}
		for _, s := range symbols {
			if s.Name != name || s.Section == elf.SHN_UNDEF || int(s.Section) >= len(f.Sections) {
				continue
			}
			section := &f.Sections[s.Section]
			if section.Type == elf.SHT_NOBITS {
				return nil, diag.Errorf(diag.NotFound, "symbol %q is %d zeros that the file does not store; there is nothing to copy", name, s.Size)
			}
			if f.Type != elf.ET_REL {
				s.Value -= section.Addr
			}
			r := section.Reader()
			return r.Slice(name, s.Value, s.Size), r.Err()
		}
	}
	return nil, diag.Errorf(diag.NotFound, "there is no symbol %q; `llvm-nm` lists them", name)
}
