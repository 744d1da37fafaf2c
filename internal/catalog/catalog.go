// Package catalog lists the formats, and the linker for each kind of image.
// Adding a format takes a codec and a row here.
package catalog

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/ir"
)

// Codec is the three functions of a package under formats.
type Codec struct {
	Identify func(data []byte) ir.Format
	Decode   func(data []byte, f ir.Format) (*ir.Executable, error)
	Encode   func(w io.Writer, x *ir.Executable, f ir.Format) error
}

// Row describes one revision of one format.
type Row struct {
	Format     ir.Format
	Summary    string
	Extensions []string  // in lower case, with the dot
	Kinds      []ir.Kind // of image that it holds, the usual one first
	Bare       bool      // the file is an image and nothing else
	ManyImages bool      // so a merge appends, and need not link
	Default    bool      // the revision that the bare name means, with no input to go by
	*Codec
}

// Rows lists every format, the oldest revision first.
var Rows = slices.Concat(rocmRows, spirvRows, aclRows)

// Bundle is the one container that can be made from nothing.
const Bundle ir.Format = "bundle"

// BundleExtensions are those that suggest a bundle.
var BundleExtensions = []string{".bundle", ".hipfb", ".ccob"}

// Identify returns the format of an executable, or "".
func Identify(data []byte) ir.Format {
	var last *Codec
	for i := range Rows {
		if codec := Rows[i].Codec; codec != last {
			if f := codec.Identify(data); f != "" {
				return f
			}
			last = codec
		}
	}
	return ""
}

// Lookup returns the row of a format. A name without a revision means the newest
// among inputs, or else the default.
func Lookup(f ir.Format, inputs ...ir.Format) (*Row, error) {
	f = ir.Format(strings.ToLower(string(f)))
	var best *Row
	var revisions []string
	for i := range Rows {
		switch row := &Rows[i]; {
		case row.Format == f:
			return row, nil
		case row.Format.Name() != f.Name():
		case string(f) != f.Name():
			revisions = append(revisions, string(row.Format))
		case slices.Contains(inputs, row.Format), row.Default && best == nil:
			best = row
		}
	}
	switch {
	case best != nil:
		return best, nil
	case revisions != nil:
		return nil, diag.Errorf(diag.Usage, "there is no revision %q; use one of %s", f, strings.Join(revisions, ", "))
	}
	return nil, diag.Errorf(diag.Usage, "there is no format %q; `exelink formats` lists them", f)
}

// ByExtension returns the name of the format that a file name suggests, or "".
func ByExtension(path string) ir.Format {
	extension := strings.ToLower(filepath.Ext(path))
	if slices.Contains(BundleExtensions, extension) {
		return Bundle
	}
	for i := range Rows {
		if slices.Contains(Rows[i].Extensions, extension) {
			return ir.Format(Rows[i].Format.Name())
		}
	}
	return ""
}

// Holds reports whether the format can hold images of the given kind.
func (r *Row) Holds(kind ir.Kind) bool { return slices.Contains(r.Kinds, kind) }
