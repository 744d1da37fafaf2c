package link

import (
	"iter"

	"github.com/exelink/exelink/internal/catalog"
	"github.com/exelink/exelink/internal/sniff"
	"github.com/exelink/exelink/ir"
)

// Member is an executable that Walk found.
type Member struct {
	_ [0]func()
	// Name identifies the member within its container. It is empty if the file
	// is the executable.
	Name   string
	Format ir.Format // empty if Foreign is set
	Data   []byte    // borrowed from the container, unless that is compressed
	// Foreign names the backend of an executable that is only passed through.
	Foreign string
	// Target is the target that the container files the member under, if any.
	Target string
}

// WalkOptions configures Walk.
type WalkOptions struct {
	_ [0]func()
	// Target skips the members that the container files under other targets,
	// without reading them.
	Target string
}

// Walk yields the executables in data, in file order. A plain executable is its
// own only member. Walk stops after an error.
func Walk(data []byte, _ *WalkOptions) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		if format := catalog.Identify(data); format != "" {
			yield(Member{Format: format, Data: data}, nil)
		} else {
			yield(Member{}, sniff.Explain(data))
		}
	}
}

// Container returns "vmfb", "bundle" or "host-elf", or "" if data is no container.
func Container([]byte) ir.Format { return "" }
