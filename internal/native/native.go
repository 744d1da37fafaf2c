// Package native states what package link needs from the linker of one kind of
// image. The linkers share this plan and no code.
package native

import (
	"github.com/exelink/exelink/internal/wire"
	"github.com/exelink/exelink/ir"
)

// Linker edits images of one kind. Its functions may run side by side. They
// never write to their arguments, and an edit with no effect returns the very
// bytes it was given.
type Linker struct {
	// Outline returns the image's target and entry points, with only Name and
	// Stage filled in. It is the quick way to read a bare image whose
	// resources nobody will look at. Only kinds with a bare format have it.
	Outline func(data []byte) (target string, entries []ir.Entry, err error)

	// Compatible refuses images that cannot share an executable even as
	// separate modules, such as code for different chips. It may be nil.
	Compatible func(images []*ir.Image) error

	// Imports reports whether the image needs a definition from another. Such
	// images are linked even if the format could hold them apart. It may be nil.
	Imports func(image *ir.Image) bool

	// Link joins the images of x into one. It leaves out what Image.Dropped and
	// Image.Optional allow it to, and lists every conflict that it finds.
	Link func(x *ir.Executable, strip Strip) (Linked, []ir.Notice, error)

	// Drop removes the entry points in image.Dropped from an image that stays a
	// module of its own, so whatever it imports stays unresolved.
	Drop func(image *ir.Image) ([]byte, []ir.Notice, error)

	// Rename renames entry points all at once, so that two may swap names.
	Rename func(image *ir.Image, names map[Key]string) ([]byte, []ir.Notice, error)

	// Strip removes debug data.
	Strip func(image *ir.Image, strip Strip) ([]byte, []ir.Notice, error)

	// Fingerprints returns a fingerprint for each of the given entry points.
	Fingerprints func(image *ir.Image, keys []Key) ([]Fingerprint, error)

	// Verify checks the image, and holds the entries that it defines against it.
	Verify func(image *ir.Image, entries []ir.Entry) error

	// Survey describes the image.
	Survey func(image *ir.Image) (Survey, error)
}

// Key identifies an entry point within an image or an executable.
type Key struct {
	Name  string
	Stage ir.Stage
}

// KeyOf returns e's key.
func KeyOf(e *ir.Entry) Key { return Key{e.Name, e.Stage} }

// Strip says which debug data to remove.
type Strip struct {
	Sources   bool // source text and intermediate code
	Locations bool // file names and line numbers
	Debug     bool // everything else that only a debugger reads

	// RemapPath rewrites the paths that stay. It may be nil.
	RemapPath func(string) string
}

// Any reports whether there is anything to do.
func (s Strip) Any() bool { return s.Sources || s.Locations || s.Debug || s.RemapPath != nil }

// Linked is the result of a link.
type Linked struct {
	Code   wire.Rope
	Target string
	// Entries replaces the executable's entries, if the link changed any.
	// The caller points them at the new image.
	Entries []ir.Entry
}

// Fingerprint stands for what an entry point computes. It does not depend on the
// entry's name, on debug data, or on what it has been linked with.
type Fingerprint struct {
	Sum [32]byte
	// Doubt, unless empty, says why an equal Sum does not prove that one copy
	// can stand in for another: "it uses writable data".
	Doubt string
	// Meanings says what numbers in the code may stand for: printf formats, by id.
	// It grows in a merge, so it stays out of Sum.
	Meanings map[string]string
}

// Matches reports whether two fingerprints stand for the same computation.
func (f Fingerprint) Matches(other Fingerprint) bool {
	for number, meaning := range f.Meanings {
		if theirs, ok := other.Meanings[number]; ok && theirs != meaning {
			return false
		}
	}
	return f.Sum == other.Sum
}

// Survey is what info, list --stats, diff and verify --stripped learn of an
// image or a container.
type Survey struct {
	Facts []ir.Attribute
	// Parts do not overlap. The caller labels the bytes that they leave.
	Parts []Part
	// Debug names each kind of debug data that a full strip would remove.
	Debug []string
	// Stats holds each entry point's use of registers and memory.
	Stats map[Key][]Stat
}

// Part is a share of a file's bytes.
type Part struct {
	Name  string
	Kind  PartKind
	Size  uint64
	Parts []Part // if any, they add up to at most Size
}

// PartKind says what a part is spent on.
type PartKind string

// The kinds of part.
const (
	MemberPart PartKind = "member"
	ImagePart  PartKind = "image"
	KernelPart PartKind = "kernel"
	CodePart   PartKind = "code"
	DataPart   PartKind = "data"
	SourcePart PartKind = "source"
	DebugPart  PartKind = "debug"
	TablePart  PartKind = "tables"
	OtherPart  PartKind = "other"
)

// Stat is one figure of a kernel. Names shared between kinds are "sgprs",
// "vgprs", "shared_bytes", "scratch_bytes", "wavefront" and "code_bytes".
type Stat struct {
	Name  string
	Value uint64
}
