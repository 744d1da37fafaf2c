package acl

import (
	"os"
	"strings"

	"github.com/exelink/exelink/internal/bif"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/ir"
)

// File is a BIF as sections and symbols. It checks only the container, so it can
// also hold a file that is being put together; [File.Validate] checks the rest.
//
// A File borrows the bytes that it is given, and lends those that it returns.
// Neither may be changed.
type File struct {
	_    [0]func()
	file *bif.File
}

// New returns an empty file. For AMDIL and x86 it has version 2.1. For HSAIL it has
// 3.0, and 3.1 once .text holds a code object.
func New(t Target) (*File, error) {
	target, err := bif.LookupTarget(t.Architecture, t.Chip)
	if err != nil {
		return nil, err
	}
	header := target.Header()
	if header.Flags != 0 && t.ID != 0 {
		header.Flags = t.ID
	}
	return &File{file: bif.New(header)}, nil
}

// Parse reads a file from memory.
func Parse(data []byte) (*File, error) {
	if Identify(data) == "" {
		return nil, diag.Errorf(diag.UnknownFormat, "this is not a BIF, or is an encrypted one; `exelink info` says what it is")
	}
	file, err := bif.Parse(data)
	if err != nil {
		return nil, err
	}
	return &File{file: file}, nil
}

// Open reads a file from disk. It keeps nothing open.
func Open(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f, err := Parse(data)
	return f, diag.In(path, err)
}

// Bytes returns the file. If nothing has changed, that is what was read.
func (f *File) Bytes() ([]byte, error) { return f.file.Bytes() }

// Version returns the version, as far as the contents show it.
func (f *File) Version() ir.Format { return f.file.Version() }

// SetVersion converts between 2.0 and 2.1; going down removes the compile options.
// Other changes are refused with the reason.
func (f *File) SetVersion(v ir.Format) error { return f.file.Convert(v) }

// Target returns what the header names. In 3.x that is a guess, since drivers
// numbered chips differently; the Target of a decoded image is certain.
func (f *File) Target() Target {
	t := targetOf(f.file.Target())
	if v := f.Version(); v == BIF30 || v == BIF31 {
		t.ID = f.file.Flags
	}
	return t
}

// Sections returns the names of the sections, in order.
func (f *File) Sections() []string {
	names := make([]string, len(f.file.Sections))
	for i, s := range f.file.Sections {
		names[i] = strings.Clone(s.Name)
	}
	return names
}

// Section returns the contents of a section, such as ".source".
func (f *File) Section(name string) ([]byte, error) {
	s := f.file.Section(name)
	if s == nil {
		return nil, bif.ErrNoSection(name)
	}
	return s.Contents(), nil
}

// SetSection adds or replaces a section. One that symbols divide must keep its size.
func (f *File) SetSection(name string, data []byte) error { return f.file.Put(name, data) }

// RemoveSection removes a section with its symbols.
func (f *File) RemoveSection(name string) error { return f.file.Remove(name) }

// Symbols returns the names of the symbols, in order.
func (f *File) Symbols() []string {
	names := make([]string, len(f.file.Symbols))
	for i, s := range f.file.Symbols {
		names[i] = strings.Clone(s.Name)
	}
	return names
}

// Symbol returns the bytes that a symbol covers.
func (f *File) Symbol(name string) ([]byte, error) {
	s := f.file.Symbol(name)
	if s == nil {
		return nil, bif.ErrNoSymbol(name)
	}
	if s.Section == nil {
		return nil, diag.Errorf(diag.NotFound, "symbol %q is in a section that the file does not have; read the section that should hold it instead", name)
	}
	return s.Data(), nil
}

// SetSymbol adds or replaces a symbol. If section is "", the symbol stays where it
// is, or goes where drivers put one of that name.
func (f *File) SetSymbol(section, name string, data []byte) error {
	return f.file.PutSymbol(section, name, data)
}

// RemoveSymbol removes a symbol and closes the gap that it leaves.
func (f *File) RemoveSymbol(name string) error {
	if f.file.Symbol(name) == nil {
		return bif.ErrNoSymbol(name)
	}
	f.file.RemoveSymbols(func(s *bif.Symbol) bool { return s.Name == name })
	return nil
}

// AddArgument appends an argument to a kernel's metadata: a 32-bit value, or a
// pointer to global memory. The code does not change.
func (f *File) AddArgument(kernel, name string, byValue bool) error {
	p, err := f.file.Read()
	if err != nil {
		return err
	}
	return p.AddArgument(kernel, name, byValue)
}

// RemoveArgument removes the last argument of a kernel, which must have that name.
func (f *File) RemoveArgument(kernel, name string) error {
	p, err := f.file.Read()
	if err != nil {
		return err
	}
	return p.RemoveArgument(kernel, name)
}

// Validate checks what a driver needs to load the file, and returns every fault.
func (f *File) Validate() error {
	p, err := f.file.Read()
	if err != nil {
		return err
	}
	return p.Verify()
}
