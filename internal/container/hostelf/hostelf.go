// Package hostelf finds and replaces the offload bundles in a program, library or
// object file of the host. Host code points at each bundle, so each stays where it
// starts, and no byte outside the bundles' section changes.
package hostelf

import (
	"cmp"
	"debug/elf"
	"slices"

	"github.com/exelink/exelink/internal/container/bundle"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/elfedit"
	"github.com/exelink/exelink/internal/wire"
)

// SectionName is the section that holds a bundle for each translation unit.
const SectionName = ".hip_fatbin"

var hosts = []elf.Machine{elf.EM_X86_64, elf.EM_AARCH64, elf.EM_PPC64, elf.EM_RISCV, elf.EM_LOONGARCH, elf.EM_386, elf.EM_ARM}

// Is reports whether data is an ELF file for a CPU that has a section of bundles,
// or that is too damaged to tell.
func Is(data []byte) bool {
	h, ok := elfedit.Sniff(data)
	if !ok || !slices.Contains(hosts, h.Machine) {
		return false
	}
	f, err := elfedit.Parse(data)
	return err != nil || f.Index(SectionName) != 0
}

// Bundles returns the bundles, in file order.
func Bundles(data []byte, budget *bundle.Budget) ([]*bundle.Bundle, error) {
	f, err := elfedit.Parse(data)
	if err != nil {
		return nil, err
	}
	// A linked file has one such section, but an object file can have several.
	sections := slices.DeleteFunc(f.Sections, func(s elfedit.Section) bool { return s.Name != SectionName })
	slices.SortStableFunc(sections, func(a, b elfedit.Section) int { return cmp.Compare(a.Offset, b.Offset) })
	var all []*bundle.Bundle
	var end uint64
	for _, s := range sections {
		switch {
		case s.Type == elf.SHT_NOBITS:
			return nil, diag.Errorf(diag.Unsupported, "the %s section has no contents, as in a separate debug file or a library whose GPU code was split off; name the file that holds the code", SectionName)
		case len(s.Data) == 0:
			continue
		case s.Offset < end:
			return nil, s.Corruptf(0, "it starts inside another of that name")
		}
		bundles, err := bundle.Split(s.Data, s.Offset, budget)
		if err != nil {
			return nil, err
		}
		all, end = append(all, bundles...), s.Offset+s.Size
	}
	return all, nil
}

// Patch returns the file with bundles[i] swapped for edited[i], where that is not
// nil. Each must fit its bundle's Room, the rest of which becomes zeros.
func Patch(data []byte, bundles []*bundle.Bundle, edited []*wire.Rope) wire.Rope {
	var out wire.Rope
	for i, b := range bundles {
		if edited[i] != nil {
			out.Add(data[out.Len():b.Offset])
			out.Append(*edited[i])
			out.PadTo(b.Offset + b.Room)
		}
	}
	out.Add(data[out.Len():])
	return out
}
