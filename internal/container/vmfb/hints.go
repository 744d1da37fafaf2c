package vmfb

import (
	"path"
	"slices"
	"strings"
)

// Hint is what the layout says about a segment. Nothing in the module's tables
// tells an executable from weights, and weights can start with anything.
type Hint int

// The hints.
const (
	Unsure Hint = iota
	Weights
	Executable
)

// Hint goes by the name that the compiler gave the segment in the zip.
func (s *Segment) Hint() Hint {
	switch name := s.Name(); {
	case strings.HasPrefix(name, "_const"):
		return Weights
	case strings.HasSuffix(name, "_fb.bin"), slices.Contains([]string{".fb", ".so", ".dll", ".dylib", ".wasm"}, path.Ext(name)):
		return Executable
	}
	return Unsure
}

// Name returns the segment's name in the zip, if it has one.
func (s *Segment) Name() string {
	if s.member == nil {
		return ""
	}
	return s.member.name
}

// AlignedLikeWeights is false for an external segment that cannot be weights.
func (s *Segment) AlignedLikeWeights() bool { return s.Embedded || s.Offset%baseAlign == 0 }

// Strings indexes the segments that host code can use as strings: the names of
// devices, formats and kernels among them.
func (m *Module) Strings() map[string][]*Segment {
	const longest = 1 << 16
	index := map[string][]*Segment{}
	for _, s := range m.Segments {
		if s.Hint() == Unsure && len(s.Data) <= longest && !slices.Contains(s.Data, 0) {
			index[string(s.Data)] = append(index[string(s.Data)], s)
		}
	}
	return index
}
