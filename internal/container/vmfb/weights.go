package vmfb

import (
	"io"
	"math/rand/v2"
	"slices"

	"github.com/exelink/exelink/internal/diag"
)

// WriteWithWeights writes a module whose first external weights have been extended to
// the given size, for benchmarks. It still runs, since host code reads only their start.
func WriteWithWeights(w io.Writer, module []byte, size int) error {
	m, err := Parse(module)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(m.external, func(s *Segment) bool { return s.Hint() == Weights })
	if i < 0 || size < len(m.external[i].Data) {
		return diag.Errorf(diag.Usage, "the module has no weights to extend to %d bytes; use a zip module with a constant of 4 KiB or more", size)
	}
	weights := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(weights[copy(weights, m.external[i].Data):]) // cannot fail
	out, err := m.Write(&Edit{Segments: map[*Segment][]byte{m.external[i]: weights}})
	if err == nil {
		_, err = out.WriteTo(w)
	}
	return err
}
