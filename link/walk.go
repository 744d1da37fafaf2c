package link

import (
	"errors"
	"iter"

	"github.com/exelink/exelink/internal/catalog"
	"github.com/exelink/exelink/internal/container/bundle"
	"github.com/exelink/exelink/internal/container/hostelf"
	"github.com/exelink/exelink/internal/container/vmfb"
	"github.com/exelink/exelink/internal/sniff"
	"github.com/exelink/exelink/ir"
)

// The kinds of container.
const (
	VMFB    ir.Format = "vmfb"     // an IREE module
	Bundle  ir.Format = "bundle"   // one or more of clang's offload bundles
	HostELF ir.Format = "host-elf" // a program or library with bundles inside
)

// Container returns the kind of container that data is, or "" if it is none.
func Container(data []byte) ir.Format {
	switch {
	case bundle.Is(data):
		return Bundle
	case vmfb.Is(data):
		return VMFB
	case hostelf.Is(data) && catalog.Identify(data) == "":
		return HostELF
	}
	return ""
}

// Member is an executable that Walk found.
type Member struct {
	_ [0]func()
	// Name identifies the member within its container. It is empty if the file
	// is the executable. A module numbers its executables from 0. A bundle names
	// them by target, after the bundle's number if there are several: "3/gfx90a".
	Name   string
	Format ir.Format // empty if Foreign is set
	Data   []byte    // borrowed from the container, unless that is compressed
	// Foreign names the backend of an executable that is only passed through.
	Foreign string
	// Target is the target that the container files the member under, if any.
	Target string
	// Offset is where the member lies in the file, or else the compressed bundle
	// that holds it.
	Offset int64
}

// in returns how messages name the member of a file.
func (m *Member) in(file string) string {
	switch {
	case m.Name == "":
		return file
	case file == "":
		return "member " + m.Name
	}
	return file + "(" + m.Name + ")"
}

// WalkOptions configures Walk.
type WalkOptions struct {
	_ [0]func()
	// Target skips the members that the container files under other targets,
	// without reading them. Where a bundle has no code for that very chip, the
	// generic code of its family stays.
	Target string
}

// errStopped ends a walk whose caller has seen enough.
var errStopped = errors.New("stopped")

// Walk yields the executables in data, in the container's order. A plain executable
// is its own only member, and weights are none. Walk stops after an error.
func Walk(data []byte, o *WalkOptions) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		err := walk(data, orDefault(o), func(m Member) error {
			if !yield(m, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Member{}, err)
		}
	}
}

func walk(data []byte, o *WalkOptions, visit func(Member) error) error {
	switch Container(data) {
	case VMFB:
		m, err := openModule(data)
		for i := 0; err == nil && i < len(m.members); i++ {
			err = visit(m.members[i])
		}
		return err
	case Bundle, HostELF:
		f, err := openFatBinary(data)
		if err != nil {
			return err
		}
		return f.walk(o.Target, visit)
	}
	format := catalog.Identify(data)
	if format == "" {
		return sniff.Explain(data)
	}
	return visit(Member{Format: format, Data: data})
}
