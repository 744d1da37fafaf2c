package bif

import (
	"debug/elf"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/elfedit"
	"github.com/exelink/exelink/internal/wire"
	"github.com/exelink/exelink/ir"
)

// codeHeaderSize is the size of amd_kernel_code_t, and the alignment of code.
const codeHeaderSize = 256

// codeHeader is amd_kernel_code_t, which precedes the code of an HSAIL kernel.
type codeHeader struct {
	entry                    uint64 // the distance to the first instruction
	rsrc1, rsrc2, properties uint32
	private, shared, gds     uint32
	kernargSize              uint64
	sgprs, vgprs             uint16
	kernargAlign, wavefront  uint8 // as powers of two
}

// machineCode returns the header and code of an HSAIL kernel, or nil.
func (p *Program) machineCode(k *kernel) []byte {
	switch {
	case p.inner != nil:
		return p.inner.kernelBytes(p.inner.kernels[linkage.around(k.name)])
	case p.Flavour == ir.HSAILOld && k.code != nil:
		// The stub before the header starts with its own length.
		r := wire.NewReader("", k.code.Data(), 0)
		return r.Seek("", uint64(r.U32())).Bytes(r.Len())
	}
	return nil
}

func (p *Program) codeHeader(k *kernel) (h codeHeader, ok bool) {
	code := p.machineCode(k)
	if len(code) < codeHeaderSize {
		return h, false
	}
	return codeHeader{
		entry: le.Uint64(code[16:]),
		rsrc1: le.Uint32(code[48:]), rsrc2: le.Uint32(code[52:]), properties: le.Uint32(code[56:]),
		private: le.Uint32(code[60:]), shared: le.Uint32(code[64:]), gds: le.Uint32(code[68:]),
		kernargSize: le.Uint64(code[72:]),
		sgprs:       le.Uint16(code[84:]), vgprs: le.Uint16(code[86:]),
		kernargAlign: code[100], wavefront: code[103],
	}, true
}

// encoding is one form of a kernel in a CAL file: its ISA, or the IL that old
// drivers put first.
type encoding struct {
	machine uint32
	size    uint64
	code    []byte
	notes   []elfedit.Note
}

const calDictionary elf.ProgType = 0x70000002

const (
	calMachineIL   = 25
	calProgramInfo = 1 // a note of keys and values
	maxEncodings   = 16
)

// readCAL looks into the ELF file that is the code of an AMDIL kernel. Edits never
// do: its notes belong to no section, so it is only ever copied whole.
func readCAL(data []byte) ([]encoding, error) {
	f, err := elfedit.Parse(data)
	if err != nil {
		return nil, err
	}
	if len(f.Segments) == 0 || f.Segments[0].Type != calDictionary {
		return nil, diag.Corruptf("program headers", 0, "the list of encodings is missing")
	}
	const entrySize = 20
	r := wire.NewReader("", data, 0)
	budget := wire.NewBudget(len(data))
	encodings := make([]encoding, min(f.Segments[0].FileSize/entrySize, maxEncodings))
	for i := range encodings {
		e := &encodings[i]
		e.machine = r.Seek("list of encodings", f.Segments[0].Offset+uint64(i)*entrySize).U32()
		r.U32()
		start := uint64(r.U32())
		e.size = uint64(r.U32())
		for _, s := range f.Sections {
			if s.Name == TextSection && s.Offset-start < e.size {
				e.code = s.Data
			}
		}
		for _, s := range f.Segments {
			if s.Type == elf.PT_NOTE && s.Offset-start < e.size && e.notes == nil && r.Err() == nil {
				e.notes, err = elfedit.Notes(r.Slice("notes", s.Offset, s.FileSize), int64(s.Offset))
				r.Fail(err)
				r.Fail(budget.Spend("notes", s.FileSize))
			}
		}
	}
	return encodings, r.Err()
}

// Stats is what a kernel needs of the hardware.
type Stats struct {
	SGPRs, VGPRs, Wavefront   uint32
	SharedBytes, ScratchBytes uint32 // for a work-group, and for a work-item
	CodeBytes                 uint64
}

// Stats reads a kernel's figures from its code.
func (p *Program) Stats(name string) (Stats, error) {
	k, err := p.kernel(name)
	if err != nil {
		return Stats{}, err
	}
	if h, ok := p.codeHeader(k); ok {
		size := uint64(len(p.machineCode(k)))
		return Stats{uint32(h.sgprs), uint32(h.vgprs), 1 << min(h.wavefront, 31), h.shared, h.private, size - min(h.entry, size)}, nil
	}
	if p.Flavour == ir.AMDIL && k.code != nil {
		encodings, err := readCAL(k.code.Data())
		for _, e := range encodings {
			if err == nil && e.machine != calMachineIL {
				return e.stats(), nil
			}
		}
	}
	return Stats{}, diag.Errorf(diag.NotFound, "kernel %q has no GPU code that states its registers; `exelink verify` says what it lacks", name)
}

func (e *encoding) stats() Stats {
	values := map[uint32]uint32{}
	for _, note := range e.notes {
		for pairs := note.Data; note.Type == calProgramInfo && len(pairs) >= 8; pairs = pairs[8:] {
			values[le.Uint32(pairs)] = le.Uint32(pairs[4:])
		}
	}
	const vgprs, sgprs, scratchWords, shared = 0x80001041, 0x80001042, 0x80001045, 0x80000082
	return Stats{values[sgprs], values[vgprs], 64, values[shared], 4 * values[scratchWords], uint64(len(e.code))}
}

// WavesPerSIMD returns how many wavefronts fit a GCN SIMD's vector registers.
func (s Stats) WavesPerSIMD() uint32 {
	const most, registers, granule = 10, 256, 4
	return uint32(min(most, registers/wire.Align(uint64(max(s.VGPRs, 1)), granule)))
}
