package acl

import (
	"github.com/exelink/exelink/internal/bif"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/ir"
)

// Content is one of the forms in which a file can hold its program. Its value is the
// name of a section, or for HSAIL text and the loader map that of a symbol.
type Content string

// The forms, from the source to the machine code.
const (
	Source    Content = ".source"
	SPIR      Content = ".spir"
	SPIRV     Content = bif.SPIRVSection
	LLVMIR    Content = ".llvmir"
	HSAILText Content = "__HSAIL_main_text"
	BRIG      Content = ".brig"
	LoaderMap Content = "__Loader_Map"
	ISA       Content = bif.TextSection
)

// Contains reports whether the file holds its program in the given form.
func (f *File) Contains(c Content) bool {
	return f.file.Section(string(c)) != nil || f.file.Symbol(string(c)) != nil
}

// Options returns the options that the program was compiled with.
func (f *File) Options() string { return string(f.file.Options()) }

// Kernels returns what the metadata says about each kernel. What an entry has no
// field for is among its attributes. Entry.Image is nil.
func (f *File) Kernels() ([]ir.Entry, error) {
	p, err := f.file.Read()
	if err != nil {
		return nil, err
	}
	return p.Entries(), nil
}

// Kernel is Kernels for one name.
func (f *File) Kernel(name string) (ir.Entry, error) {
	p, err := f.file.Read()
	if err != nil {
		return ir.Entry{}, err
	}
	return p.Entry(name)
}

// DeviceBinary returns the code that the device's driver takes for a kernel. In
// BIF 3.1 and for x86, that is one ELF file for all kernels.
func (f *File) DeviceBinary(kernel string) ([]byte, error) {
	p, err := f.file.Read()
	if err != nil {
		return nil, err
	}
	if _, err := p.Entry(kernel); err != nil {
		return nil, err
	}
	for _, binary := range p.DeviceBinaries() {
		if binary.Name == kernel || binary.Name == "" {
			return binary.Data, nil
		}
	}
	return nil, diag.Errorf(diag.NotFound, "kernel %q has no machine code; have a driver build the file first", kernel)
}

// Stats is what a kernel needs of a GCN chip, which has 102 scalar and 256 vector
// registers for a wavefront, and 32 KiB of shared memory for a work-group.
type Stats struct {
	_            [0]func()
	SGPRs, VGPRs uint32
	SharedBytes  uint32 // for a work-group
	ScratchBytes uint32 // for a work-item
	Wavefront    uint32
	WavesPerSIMD uint32 // as far as vector registers limit them
	CodeBytes    uint64
}

// Stats reads a kernel's figures from its code.
func (f *File) Stats(kernel string) (Stats, error) {
	p, err := f.file.Read()
	if err != nil {
		return Stats{}, err
	}
	s, err := p.Stats(kernel)
	if err != nil {
		return Stats{}, err
	}
	return Stats{
		SGPRs: s.SGPRs, VGPRs: s.VGPRs, SharedBytes: s.SharedBytes, ScratchBytes: s.ScratchBytes,
		Wavefront: s.Wavefront, WavesPerSIMD: s.WavesPerSIMD(), CodeBytes: s.CodeBytes,
	}, nil
}
