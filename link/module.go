package link

import (
	"debug/elf"
	"slices"
	"strconv"
	"strings"

	"github.com/exelink/exelink/internal/catalog"
	"github.com/exelink/exelink/internal/container/bundle"
	"github.com/exelink/exelink/internal/container/vmfb"
	"github.com/exelink/exelink/internal/elfedit"
	"github.com/exelink/exelink/internal/sniff"
	"github.com/exelink/exelink/ir"
)

// module is an IREE module whose segments have been told apart.
type module struct {
	*vmfb.Module
	strings map[string][]*vmfb.Segment
	// backends holds those whose format string the host code has.
	backends map[string]bool

	members  []Member
	segments []*vmfb.Segment // of the members
	// lookalikes start like one of the module's executables, but were taken for weights.
	lookalikes []*vmfb.Segment
}

// The backends whose executables exelink decodes.
const hipBackend, hsaBackend, vulkanBackend = "HIP", "HSA", "Vulkan"

// formatStrings tells by its start which backend a format string asks a device for.
var formatStrings = []struct{ prefix, backend string }{
	{"rocm-", hipBackend}, {"gfx", hsaBackend}, {"amdgcn-", hsaBackend}, {"vulkan-spirv", vulkanBackend},
	{"cuda-", "CUDA"}, {"metal-", "Metal"}, {"webgpu-", "WebGPU"}, {"vmvx-", "VMVX"}, {"embedded-", "CPU"}, {"system-", "CPU"},
}

func openModule(data []byte) (*module, error) {
	parsed, err := vmfb.Parse(data)
	if err != nil {
		return nil, err
	}
	m := &module{Module: parsed, strings: parsed.Strings(), backends: map[string]bool{}}
	for text := range m.strings {
		for _, f := range formatStrings {
			if strings.HasPrefix(text, f.prefix) {
				m.backends[f.backend] = true
			}
		}
	}
	m.findMembers()
	return m, nil
}

// candidate is a segment that may be an executable.
type candidate struct {
	Member
	segment *vmfb.Segment
	backend string
	sure    bool
}

func (m *module) findMembers() {
	var candidates []candidate
	served := map[string]bool{}
	for _, s := range m.Segments {
		if c, ok := m.consider(s); ok {
			candidates, served[c.backend] = append(candidates, c), served[c.backend] || c.sure
		}
	}
	for _, c := range candidates {
		// Host code that asks for a backend has an executable for it, if a damaged one.
		if !c.sure && served[c.backend] {
			m.lookalikes = append(m.lookalikes, c.segment)
			continue
		}
		c.Name = strconv.Itoa(len(m.members))
		m.members, m.segments = append(m.members, c.Member), append(m.segments, c.segment)
	}
}

func (m *module) consider(s *vmfb.Segment) (c candidate, ok bool) {
	if s.Hint() == vmfb.Weights {
		return c, false
	}
	c = candidate{Member: Member{Data: s.Data, Offset: int64(s.Offset)}, segment: s}
	if c.Format, c.backend = m.backendOf(s.Data); c.Format == "" {
		c.Foreign = c.backend
	}
	switch {
	case s.Hint() == vmfb.Executable:
		c.sure = true
		if c.backend == "" {
			c.Foreign = "an unknown backend"
		}
	case !m.backends[c.backend] || s.Embedded && c.Format == "":
		return c, false
	default:
		c.sure = !s.AlignedLikeWeights() || c.Format == "" || fillsSegment(s.Data, c.Format)
	}
	return c, true
}

// backendOf goes by how data starts. The format is empty for a foreign backend.
func (m *module) backendOf(data []byte) (format ir.Format, backend string) {
	switch format = catalog.Identify(data); format.Name() {
	case "rocm", "hip1":
		return format, hipBackend
	case "spve", "vke1":
		return format, vulkanBackend
	case "amd1":
		return format, hsaBackend
	case "hsaco":
		if m.backends[hipBackend] {
			return format, hipBackend
		}
		return format, hsaBackend
	}
	switch h, isELF := elfedit.Sniff(data); {
	case isELF && h.Machine == elf.EM_CUDA:
		return "", "CUDA"
	case isELF:
		return "", "CPU"
	case vmfb.Is(data):
		return "", "VMVX"
	case bundle.Is(data):
		return "", hipBackend
	}
	return "", sniff.Backend(data)
}

// fillsSegment reports whether data is a whole executable and nothing more. One that
// can do without its end is only the start of some weights.
func fillsSegment(data []byte, format ir.Format) bool {
	const morePadding = 128 // than any writer leaves
	decodes := func(data []byte) bool {
		_, err := Decode(data, &DecodeOptions{Format: format, NamesOnly: true})
		return err == nil
	}
	return decodes(data) && !decodes(data[:max(len(data)-morePadding, 0)])
}

// formats returns the members' formats, each once.
func (m *module) formats() []ir.Format {
	var formats []ir.Format
	for _, member := range m.members {
		if member.Format != "" && !slices.Contains(formats, member.Format) {
			formats = append(formats, member.Format)
		}
	}
	return formats
}
