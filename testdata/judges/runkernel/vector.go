package main

import (
	"math"

	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

// Vector instructions go by their opcode in the long encoding, VOP3.
const (
	firstVOP2  = 256
	firstVOP1  = 320
	firstVOP3  = 448
	firstVOP3P = 896
)

// vectorInst is a vector instruction, whichever encoding it came in.
type vectorInst struct {
	op, dst, mask uint32 // mask is where comparisons and carries go
	src           [3]uint32
	neg, abs      uint32
	clamp         bool
	scale         uint32
	// SDWA's selectors: a byte, a half or the whole of each register.
	selects          [2]uint32
	dstSelect, spare uint32
	extends          uint32
}

const whole = 6

func (w *wave) decodeVector() vectorInst {
	v := vectorInst{selects: [2]uint32{whole, whole}, dstSelect: whole, mask: vcc}
	if w.word>>31 != 0 {
		w.pc += 8
		v.op, v.dst, v.mask = field(w.word, 16, 10), firstVector+field(w.word, 0, 8), field(w.word, 0, 8)
		v.src = [3]uint32{field(w.next, 0, 9), field(w.next, 9, 9), field(w.next, 18, 9)}
		v.abs, v.neg, v.clamp, v.scale = field(w.word, 8, 3), field(w.next, 29, 3), field(w.word, 15, 1) != 0, field(w.next, 27, 2)
		if operations[v.op].carries {
			v.mask, v.abs = field(w.word, 8, 7), 0
		}
		return v
	}
	v.dst, v.src = firstVector+field(w.word, 17, 8), [3]uint32{field(w.word, 0, 9), firstVector + field(w.word, 9, 8), vcc}
	switch op := field(w.word, 25, 6); op {
	case 0x3f:
		v.op = firstVOP1 + field(w.word, 9, 8)
	case 0x3e:
		v.op = field(w.word, 17, 8)
	case 23, 24: // v_madmk_f32 and v_madak_f32 hold a constant
		v.op, v.src[2] = opMAD, literal
		if w.chip == "gfx942" {
			v.op = opFMA
		}
		if op == 23 {
			v.src[1], v.src[2] = literal, v.src[1]
		}
	default:
		v.op = firstVOP2 + op
	}
	w.pc += 4 + 4*bit(v.src[0] == sdwa || v.src[0] == literal || v.src[1] == literal || v.src[2] == literal)
	if v.src[0] == sdwa {
		v.decodeSDWA(w.next, w.gfx8())
	}
	return v
}

func (v *vectorInst) decodeSDWA(word uint32, gfx8 bool) {
	v.src[0] = firstVector + field(word, 0, 8)
	for i := range 2 {
		controls := field(word, 16+8*i, 8)
		v.selects[i] = controls & 7
		v.extends |= field(controls, 3, 1) << i
		v.neg |= field(controls, 4, 1) << i
		v.abs |= field(controls, 5, 1) << i
		v.src[i] -= firstVector * field(controls, 7, 1)
	}
	if v.op >= firstVOP2 {
		v.dstSelect, v.spare, v.clamp = field(word, 8, 3), field(word, 11, 2), field(word, 13, 1) != 0
	} else if !gfx8 && field(word, 15, 1) != 0 {
		v.mask = field(word, 8, 7)
	}
}

func selected(selector uint32) (offset, count uint64) {
	if selector < 4 {
		return 8 * uint64(selector), 8
	}
	return 16 * uint64(selector-4), 16
}

func (w *wave) source(v *vectorInst, i int, kind byte, lane int) uint64 {
	value := w.read(v.src[i], kind, lane)
	if i < 2 && v.selects[i] != whole {
		offset, count := selected(v.selects[i])
		value = extract(w.read(v.src[i], 'i', lane), offset, count, v.extends>>i&1 != 0) & (1<<width(kind) - 1)
	}
	sign := uint64(1) << (width(kind) - 1)
	return value&^(sign*uint64(v.abs>>i&1)) ^ sign*uint64(v.neg>>i&1)
}

func (w *wave) result(v *vectorInst, kind byte, lane int, value uint64) {
	if v.clamp || v.scale != 0 {
		if !isFloat(kind) {
			w.unsupported()
		}
		f := toFloat(value, width(kind)) * []float64{1, 2, 4, 0.5}[v.scale]
		if v.clamp {
			f = minimum(maximum(f, 0), 1)
		}
		value = fromFloat(f, width(kind))
	}
	value &= 1<<width(kind) - 1
	if v.dstSelect != whole {
		offset, count := selected(v.dstSelect)
		value = extract(value, 0, count, v.spare == 1) << offset
		if v.spare == 2 {
			value |= w.read(v.dst, 'i', lane) &^ ((1<<count - 1) << offset)
		}
	}
	w.write(v.dst, kind, lane, value)
}

func (w *wave) runVector() {
	v := w.decodeVector()
	op, known := operations[v.op]
	switch {
	case v.op < firstVOP2:
		w.compare(&v)
	case v.op >= firstVOP3P:
		w.runPacked(&v)
	case w.move(&v):
	case known && op.apply != nil:
		w.apply(&v, op)
	default:
		w.delegate(&v, op.shape)
	}
}

func (w *wave) apply(v *vectorInst, op operation) {
	var carries uint64
	for lane := range w.active {
		in := inputs{lane: lane, old: w.read(v.dst, op.shape[0], lane)}
		for i, kind := range []byte(op.shape[1:]) {
			if kind == 'm' {
				in.src[i] = w.read(v.src[i], 'l', 0) >> lane & 1
			} else {
				in.src[i] = w.source(v, i, kind, lane)
			}
		}
		value := op.apply(&in)
		if v.clamp && op.saturated != nil {
			w.write(v.dst, op.shape[0], lane, op.saturated(&in))
		} else {
			w.result(v, op.shape[0], lane, value)
		}
		carries |= bit(in.carry) << lane
	}
	if op.carries {
		w.write(v.mask, 'l', 0, carries)
	}
}

// delegated shows mgpusim an instruction whose operands need no more decoding.
type delegated struct {
	*wave
	v     *vectorInst
	shape string
}

func (d delegated) ReadOperand(o *insts.Operand, lane int) uint64 {
	if o == d.inst.Dst {
		return d.read(d.v.dst, d.shape[0], lane)
	}
	return d.source(d.v, o.Code, d.shape[1+o.Code], lane)
}

func (d delegated) WriteOperand(_ *insts.Operand, lane int, value uint64) {
	d.result(d.v, d.shape[0], lane, value)
}

func (w *wave) delegate(v *vectorInst, shape string) {
	if shape == "" {
		w.unsupported()
	}
	format, first := insts.VOP3a, uint32(0)
	if v.op < firstVOP1 {
		format, first = insts.VOP2, firstVOP2
	} else if v.op < firstVOP3 {
		format, first = insts.VOP1, firstVOP1
	}
	w.inst = &insts.Inst{
		Format: insts.FormatTable[format], InstType: &insts.InstType{Opcode: insts.Opcode(v.op - first)},
		Dst: &insts.Operand{}, Src0: &insts.Operand{}, Src1: &insts.Operand{Code: 1}, Src2: &insts.Operand{Code: 2},
	}
	alu.Run(delegated{w, v, shape})
}

func (w *wave) move(v *vectorInst) bool {
	switch v.op {
	case firstVOP1 + 2: // v_readfirstlane_b32
		first := 0
		for first = range w.active {
			break
		}
		w.write(v.dst-firstVector, 'i', 0, w.read(v.src[0], 'i', first))
	case firstVOP1 + 81: // v_swap_b32
		a, b := &w.vector[v.dst-firstVector], &w.vector[v.src[0]-firstVector]
		for lane := range w.active {
			a[lane], b[lane] = b[lane], a[lane]
		}
	case 649: // v_readlane_b32
		w.write(v.dst-firstVector, 'i', 0, w.read(v.src[0], 'i', int(w.read(v.src[1], 'i', 0)%lanes)))
	case 650: // v_writelane_b32
		w.write(v.dst, 'i', int(w.read(v.src[1], 'i', 0)%lanes), w.read(v.src[0], 'i', 0))
	default:
		return false
	}
	return true
}

// compare relies on the opcode's low bits being the set of outcomes that pass:
// less, equal, greater and unordered.
func (w *wave) compare(v *vectorInst) {
	var passed uint64
	for lane := range w.active {
		switch group := v.op >> 5; {
		case group == 0: // v_cmp_class_*
			kind := "fdh"[v.op&15>>1]
			passed |= w.source(v, 1, 'i', lane) >> class(w.source(v, 0, kind, lane), width(kind)) & 1 << lane
		case group < 4:
			kind := "hfd"[group-1]
			a, b := toFloat(w.source(v, 0, kind, lane), width(kind)), toFloat(w.source(v, 1, kind, lane), width(kind))
			passed |= bit(uint64(v.op)&(bit(a < b)|bit(a == b)<<1|bit(a > b)<<2|bit(math.IsNaN(a) || math.IsNaN(b))<<3) != 0) << lane
		default:
			kind := "sil"[group-5]
			bias := bit(v.op&8 == 0) << (width(kind) - 1)
			a, b := w.source(v, 0, kind, lane)^bias, w.source(v, 1, kind, lane)^bias
			passed |= bit(uint64(v.op)&(bit(a < b)|bit(a == b)<<1|bit(a > b)<<2) != 0) << lane
		}
	}
	w.write(v.mask, 'l', 0, passed)
	if v.op >= 32 && v.op&16 != 0 { // v_cmpx_*
		w.SetEXEC(passed)
	}
}

// runPacked runs VOP3P, where each half of the result picks a half of each source.
func (w *wave) runPacked(v *vectorInst) {
	if op := v.op - firstVOP3P; op == 88 || op == 89 { // v_accvgpr_read, v_accvgpr_write
		for lane := range w.active {
			w.write(v.dst+256*(op-88), 'i', lane, w.read(v.src[0]+256*(89-op), 'i', lane))
		}
		return
	}
	if op := v.op - firstVOP3P; op == 40 || op == 41 { // v_dot4_i32_i8, v_dot4_u32_u8
		v.scale = 0 // these bits pick halves
		w.apply(v, dotProduct(op == 40))
		return
	}
	op, known := packed[v.op-firstVOP3P]
	if !known || v.clamp {
		w.unsupported()
	}
	size := width(op.shape[0])
	pair := "il"[size/32]
	picks := [2]uint32{field(w.word, 11, 3), v.scale | field(w.word, 14, 1)<<2}
	negates := [2]uint32{v.neg, v.abs}
	for lane := range w.active {
		var value uint64
		for half := range 2 {
			var in inputs
			for i, kind := range []byte(op.shape[1:]) {
				both := w.read(v.src[i], pair, lane)
				if v.src[i] >= 240 && v.src[i] <= 248 {
					both = w.read(v.src[i], kind, lane)
				}
				pick := picks[half] >> i & 1
				if op.apply == nil { // v_pk_mov_b32
					pick = picks[0] >> i & 1
				}
				in.src[i] = extract(both, uint64(size)*uint64(pick), uint64(size), false) ^ uint64(negates[half]>>i&1)<<(size-1)
			}
			part := in.src[half]
			if op.apply != nil {
				part = op.apply(&in)
			}
			value |= part & (1<<size - 1) << (size * half)
		}
		w.write(v.dst, pair, lane, value)
	}
}
