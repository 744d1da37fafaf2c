package main

import (
	"cmp"
	"math/bits"
)

// scalarOp is a scalar instruction that mgpusim lacks or gets wrong.
type scalarOp struct {
	shape   string
	setsSCC bool // to whether the result is nonzero
	apply   func(a, b uint64) uint64
}

func firstSet(count, width int) uint64 {
	if count == width {
		return 0xffffffff
	}
	return uint64(count)
}

func extract(v, offset, count uint64, signed bool) uint64 {
	v = v >> offset & (1<<count - 1)
	if signed && count > 0 {
		return uint64(int64(v<<(64-count)) >> (64 - count))
	}
	return v
}

var sop1 = map[uint32]scalarOp{
	1:  {"lli", false, func(a, _ uint64) uint64 { return a }}, // of an aperture too
	4:  {"iii", true, func(a, _ uint64) uint64 { return ^a }},
	5:  {"lli", true, func(a, _ uint64) uint64 { return ^a }},
	9:  {"lli", false, func(a, _ uint64) uint64 { return bits.Reverse64(a) }},
	12: {"iii", true, func(a, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }},
	13: {"ili", true, func(a, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }},
	16: {"iii", false, func(a, _ uint64) uint64 { return firstSet(bits.TrailingZeros64(a), 64) }},
	17: {"ili", false, func(a, _ uint64) uint64 { return firstSet(bits.TrailingZeros64(a), 64) }},
	18: {"iii", false, func(a, _ uint64) uint64 { return firstSet(bits.LeadingZeros32(uint32(a)), 32) }},
	19: {"ili", false, func(a, _ uint64) uint64 { return firstSet(bits.LeadingZeros64(a), 64) }},
	22: {"iii", false, func(a, _ uint64) uint64 { return uint64(int8(a)) }},
	23: {"iii", false, func(a, _ uint64) uint64 { return uint64(int16(a)) }},
	48: {"iii", true, func(a, _ uint64) uint64 { return uint64(max(int32(a), -int32(a))) }},
}

var sop2 = map[uint32]scalarOp{
	26: {"iii", true, func(a, b uint64) uint64 { return ^(a ^ b) }},
	27: {"lll", true, func(a, b uint64) uint64 { return ^(a ^ b) }},
	37: {"iii", true, func(a, b uint64) uint64 { return extract(a, b&31, b>>16&127, false) }},
	38: {"iii", true, func(a, b uint64) uint64 { return extract(uint64(int32(a)), b&31, b>>16&127, true) }},
	39: {"lli", true, func(a, b uint64) uint64 { return extract(a, b&63, b>>16&127, false) }},
	40: {"lli", true, func(a, b uint64) uint64 { return extract(a, b&63, b>>16&127, true) }},
	45: {"iii", false, func(a, b uint64) uint64 { return uint64(int64(int32(a)) * int64(int32(b)) >> 32) }},
	46: {"iii", false, func(a, b uint64) uint64 { return a<<1 + b }},
	47: {"iii", false, func(a, b uint64) uint64 { return a<<2 + b }},
	48: {"iii", false, func(a, b uint64) uint64 { return a<<3 + b }},
	49: {"iii", false, func(a, b uint64) uint64 { return a<<4 + b }},
	50: {"iss", false, func(a, b uint64) uint64 { return a | b<<16 }},
}

func (w *wave) runScalar(code []byte) {
	dst, a, b := field(w.word, 16, 7), field(w.word, 0, 8), field(w.word, 8, 8)
	w.pc += 4
	var done bool
	switch format := w.word >> 23; {
	case format == 0x17f: // SOPP: all but the branches only pace the hardware
		done = dst == 0 || dst == 12 || dst == 14 || dst == 15
	case format == 0x17e:
		w.pc += 4 * bit(a == literal || b == literal)
		done = w.compareScalars(dst, a, b)
	case format == 0x17d:
		w.pc += 4 * bit(a == literal)
		done = w.control(b, dst, a) || w.applyScalar(sop1[b], dst, a, 0)
	case format>>5 == 0xb:
		done = w.withImmediate(format&31, dst, int32(int16(w.word)))
	default:
		w.pc += 4 * bit(a == literal || b == literal)
		done = w.applyScalar(sop2[format&127], dst, a, b)
	}
	if !done {
		w.inst = must(decoder.Decode(code))
		alu.Run(w)
	}
}

func (w *wave) applyScalar(op scalarOp, dst, a, b uint32) bool {
	if op.apply == nil {
		return false
	}
	w.write(dst, op.shape[0], 0, op.apply(w.read(a, op.shape[1], 0), w.read(b, op.shape[2], 0)))
	if op.setsSCC {
		w.scc = byte(bit(w.read(dst, op.shape[0], 0) != 0))
	}
	return true
}

// control runs the SOP1 instructions that involve the program counter or their own result.
func (w *wave) control(op, dst, src uint32) bool {
	switch op {
	case 24: // s_bitset0_b32
		w.scalar[dst] &^= 1 << (w.read(src, 'i', 0) & 31)
	case 26: // s_bitset1_b32
		w.scalar[dst] |= 1 << (w.read(src, 'i', 0) & 31)
	case 28: // s_getpc_b64
		w.write(dst, 'l', 0, w.pc)
	case 29: // s_setpc_b64
		w.pc = w.read(src, 'l', 0)
	case 30: // s_swappc_b64
		to := w.read(src, 'l', 0)
		w.write(dst, 'l', 0, w.pc)
		w.pc = to
	default:
		return false
	}
	return true
}

func (w *wave) compareScalars(op, a, b uint32) bool {
	switch op {
	case 12, 13: // s_bitcmp0_b32, s_bitcmp1_b32
		w.scc = byte(bit(w.read(a, 'i', 0)>>(w.read(b, 'i', 0)&31)&1 == uint64(op&1)))
	case 18, 19: // s_cmp_eq_u64, s_cmp_lg_u64
		w.scc = byte(bit((w.read(a, 'l', 0) == w.read(b, 'l', 0)) == (op == 18)))
	default:
		return false
	}
	return true
}

func (w *wave) withImmediate(op, dst uint32, k int32) bool {
	holds := func(order int, test uint32) byte {
		return byte(bit([]bool{order == 0, order != 0, order > 0, order >= 0, order < 0, order <= 0}[test]))
	}
	switch d := &w.scalar[dst]; {
	case op == 0: // s_movk_i32
		*d = uint32(k)
	case op >= 2 && op <= 7: // s_cmpk_*_i32
		w.scc = holds(cmp.Compare(int32(*d), k), op-2)
	case op >= 8 && op <= 13: // s_cmpk_*_u32
		w.scc = holds(cmp.Compare(*d, uint32(uint16(k))), op-8)
	case op == 14: // s_addk_i32
		sum := int64(int32(*d)) + int64(k)
		*d, w.scc = uint32(sum), byte(bit(sum != int64(int32(sum))))
	case op == 15: // s_mulk_i32
		*d *= uint32(k)
	case op == 18, op == 20: // s_setreg: the rounding mode stays, and denormals are always kept
		w.pc += 4 * bit(op == 20)
	default:
		return false
	}
	return true
}
