package bif

import (
	"debug/elf"
	"slices"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/elfedit"
	"github.com/exelink/exelink/ir"
)

// The versions. No field stores one, so it is inferred.
const (
	V20 ir.Format = "bif@2.0"
	V21 ir.Format = "bif@2.1"
	V30 ir.Format = "bif@3.0"
	V31 ir.Format = "bif@3.1"
)

// Values of e_machine. Version 2 has one for each chip and set of CPU features,
// and version 3 one for each architecture.
const (
	firstGPU, lastGPU elf.Machine = 1001, 1051
	firstCPU, lastCPU elf.Machine = 2001, 2016

	machineAMDIL, machineAMDIL64 elf.Machine = 0x4154, 0x4155
	machineHSAIL, machineHSAIL64 elf.Machine = 0xaf5a, 0xaf5b
)

// familyOf returns the kind of code for a machine. HSAIL has two, which it does not tell apart.
func familyOf(m elf.Machine) ir.Kind {
	switch {
	case firstGPU <= m && m <= lastGPU, m == machineAMDIL, m == machineAMDIL64:
		return ir.AMDIL
	case firstCPU <= m && m <= lastCPU, m == elf.EM_386, m == elf.EM_X86_64:
		return ir.CPU
	case m == machineHSAIL, m == machineHSAIL64:
		return ir.HSAILOld
	}
	return ""
}

func (f *File) isVersion2() bool { return firstGPU <= f.Machine && f.Machine <= lastCPU }

// Identify returns the version of a BIF, or "" for any other file. It names one
// for a damaged BIF too, so that reading it says what is wrong.
func Identify(data []byte) ir.Format {
	header, ok := elfedit.Sniff(data)
	if !ok || familyOf(header.Machine) == "" {
		return ""
	}
	f, err := Parse(data)
	if host := header.Machine == elf.EM_386 || header.Machine == elf.EM_X86_64; host && (err != nil || !f.hasDriverSymbol()) {
		return ""
	}
	if err != nil {
		f = &File{Header: header}
	}
	return f.Version()
}

// hasDriverSymbol tells a BIF for x86 from an object file. The one inside such a
// BIF has the same names, but global ones.
func (f *File) hasDriverSymbol() bool {
	return f.nameTable == f.Sections[0] && f.nameTable.Name == ".shstrtab" && slices.ContainsFunc(f.Symbols, func(s *Symbol) bool {
		kind, _ := kindOf(s.Name)
		return kind != symbolKind{} && s.raw.Bind() == elf.STB_LOCAL
	})
}

// Kind returns the kind of the file's code: one of the four flavours, or a current
// code object or SPIR-V module that the file only stores.
func (f *File) Kind() ir.Kind {
	family, code := familyOf(f.Machine), f.contents(TextSection)
	switch {
	case len(code) == 0 && len(f.contents(SPIRVSection)) > 0:
		return ir.SPIRV
	case family != ir.HSAILOld || !elfedit.Is(code):
		return family
	}
	if inner, _ := elfedit.Sniff(code); inner.Type == elf.ET_DYN || inner.ABIVersion > 0 {
		return ir.HSACO
	}
	return ir.HSAILCO
}

func (f *File) contents(section string) []byte {
	if s := f.Section(section); s != nil {
		return s.Contents()
	}
	return nil
}

// Version infers the version.
func (f *File) Version() ir.Format {
	switch kind := f.Kind(); {
	case kind == ir.HSAILCO || kind == ir.HSACO || kind == ir.SPIRV:
		return V31
	case !f.isVersion2():
		return V30
	case f.Type == elf.ET_NONE:
		return V20
	}
	return V21
}

// Convertible refuses a change of version that cannot be made truthfully.
func Convertible(from, to ir.Format) error {
	var reason string
	switch old := func(v ir.Format) bool { return v == V20 || v == V21 }; {
	case !slices.Contains([]ir.Format{V20, V21, V30, V31}, to):
		return diag.Errorf(diag.UnknownFormat, "%q is not a version of BIF; use %s, %s, %s or %s", to, V20, V21, V30, V31)
	case from == to || old(from) && old(to):
		return nil
	case old(from) || old(to):
		reason = "kernel metadata is text in 2.x and binary in 3.x, and AMD never published how one maps to the other"
	case from == V30:
		reason = "3.0 kernels start with an undocumented stub and reach their data in an unknown way, so no code object can be made of them"
	default:
		reason = "a 3.0 kernel starts with an undocumented stub, which cannot be made up"
	}
	return diag.Errorf(diag.Unsupported, "%s cannot become %s: %s; keep it as %s, or compile the source again", from, to, reason, from)
}

// Convert changes the file's version. Going down to 2.0 removes the options.
func (f *File) Convert(to ir.Format) error {
	from := f.Version()
	if err := Convertible(from, to); err != nil || from == to {
		return err
	}
	f.original = nil
	switch {
	case to == V20:
		f.Type = elf.ET_NONE
		f.RemoveSections(func(s *Section) bool { return s.Name == commentSection })
	case len(f.contents(TextSection)) > 0:
		f.Type = elf.ET_EXEC
	default:
		f.Type = elf.ET_REL
	}
	return nil
}

// Bits returns the size of a pointer, which follows the ELF class.
func (f *File) Bits() int {
	if f.Wide() {
		return 64
	}
	return 32
}
