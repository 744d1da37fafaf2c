package main

import (
	"log"
	"math"

	"github.com/sarchlab/akita/v4/mem/vm"
	"github.com/sarchlab/mgpusim/v4/amd/emu/cdna3"
	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

// Operand codes.
const (
	vcc         = 106
	exec        = 126
	sdwa        = 249
	literal     = 255
	firstVector = 256
)

// The arithmetic that gfx8 and gfx9 share has the same opcodes in both, and it
// reaches memory only through this program.
var (
	alu     = cdna3.NewALU(nil)
	decoder = insts.NewDisassembler()
)

// wave is one wavefront. It implements mgpusim's emu.InstEmuState.
type wave struct {
	*machine
	pc      uint64
	scc     byte
	scalar  [128]uint32
	vector  [512][lanes]uint32 // the accumulation registers are the upper half
	shared  []byte
	private [lanes][]byte
	inst    *insts.Inst
	// word and next are the instruction's first two words.
	word, next uint32
}

func newWave(m *machine, pc uint64, shared []byte) *wave {
	return &wave{machine: m, pc: pc, shared: shared}
}

func field(word uint32, low, width int) uint32 { return word >> low & (1<<width - 1) }

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// runToBarrier reports whether the wavefront ended instead.
func (w *wave) runToBarrier() (ended bool) {
	for ; w.steps < maxSteps; w.steps++ {
		code := w.at(w.pc, 8)
		w.word, w.next = le.Uint32(code), le.Uint32(code[4:])
		switch encoding := w.word >> 26; {
		case w.word == 0xbf810000: // s_endpgm
			return true
		case w.word == 0xbf8a0000: // s_barrier
			w.pc += 4
			return false
		case w.word>>30 == 2:
			w.runScalar(code)
		case w.word>>31 == 0, encoding == 0x34:
			w.runVector()
		default:
			w.pc += 8
			w.runMemory(encoding)
		}
	}
	log.Fatal("the kernel did not end")
	return true
}

func (w *wave) unsupported() {
	log.Fatalf("unsupported instruction %08x %08x near %#x", w.word, w.next, w.pc-imageBase)
}

func (w *wave) active(yield func(int) bool) {
	mask := w.EXEC()
	for lane := range lanes {
		if mask>>lane&1 != 0 && !yield(lane) {
			return
		}
	}
}

var inlineFloats = [...]float64{0.5, -0.5, 1, -1, 2, -2, 4, -4, 1 / (2 * math.Pi)}

// read returns an operand of the given kind; see operation.shape.
func (w *wave) read(code uint32, kind byte, lane int) uint64 {
	var v uint64
	switch {
	case code >= firstVector:
		v = uint64(w.vector[code-firstVector][lane]) | uint64(w.vector[(code-firstVector+1)%512][lane])<<32
	case code < 128:
		v = uint64(w.scalar[code]) | uint64(w.scalar[(code+1)%128])<<32
	case code <= 192:
		v = uint64(code - 128)
	case code <= 208:
		v = uint64(192 - int64(code))
	case code == 235:
		v = sharedAperture
	case code == 237:
		v = privateAperture
	case code >= 240 && code <= 248:
		v = fromFloat(inlineFloats[code-240], width(kind))
	case code == 253:
		v = uint64(w.scc)
	case code == literal && kind == 'd':
		v = uint64(w.next) << 32
	case code == literal:
		v = uint64(w.next)
	default:
		w.unsupported()
	}
	return v & (1<<width(kind) - 1)
}

func (w *wave) write(code uint32, kind byte, lane int, v uint64) {
	for i := range uint32(width(kind)+31) / 32 {
		if code >= firstVector {
			w.vector[code-firstVector+i][lane] = uint32(v >> (32 * i))
		} else {
			w.scalar[code+i] = uint32(v >> (32 * i))
		}
	}
}

func kindOf(o *insts.Operand) byte {
	if o.RegCount > 1 {
		return 'l'
	}
	return 'i'
}

func (w *wave) ReadOperand(o *insts.Operand, lane int) uint64 {
	if o == w.inst.SImm16 {
		return uint64(o.IntValue)
	}
	return w.read(uint32(o.Code), kindOf(o), lane)
}

func (w *wave) WriteOperand(o *insts.Operand, lane int, v uint64) {
	w.write(uint32(o.Code), kindOf(o), lane, v)
}

func (w *wave) ReadOperandBytes(*insts.Operand, int, int) []byte { w.unsupported(); return nil }
func (w *wave) WriteOperandBytes(*insts.Operand, int, []byte)    { w.unsupported() }

func (w *wave) PID() vm.PID       { return 0 }
func (w *wave) Inst() *insts.Inst { return w.inst }
func (w *wave) EXEC() uint64      { return w.read(exec, 'l', 0) }
func (w *wave) SetEXEC(v uint64)  { w.write(exec, 'l', 0, v) }
func (w *wave) VCC() uint64       { return w.read(vcc, 'l', 0) }
func (w *wave) SetVCC(v uint64)   { w.write(vcc, 'l', 0, v) }
func (w *wave) SCC() byte         { return w.scc }
func (w *wave) SetSCC(v byte)     { w.scc = v }
func (w *wave) PC() uint64        { return w.pc }
func (w *wave) SetPC(v uint64)    { w.pc = v }
