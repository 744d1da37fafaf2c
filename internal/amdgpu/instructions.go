package amdgpu

import "math/bits"

// isa is the little that the linker knows of an instruction set: how long an
// instruction is, and which ones depend on where they stand.
type isa struct {
	generation int
	// The scalar instructions that handle the program counter, without operands.
	getPC, setPC, swapPC, endProgram uint32
	// Bit sets of opcodes.
	branches    uint64 // SOPP
	farBranches uint64 // SOPK: calls, forks and loops
	setImm      uint64 // SOPK: followed by a literal
	withK       uint64 // VOP2: followed by a literal
	jump        uint32 // the opcode of s_branch
}

const (
	sopk, sop1, sopc, sopp = 0xb, 0x17d, 0x17e, 0x17f // the top 4 or 9 bits
	sop1Opcode             = 0xff80ff00
	noOperation            = sopp << 23
	literal                = 255
)

func bitsOf(positions ...int) (set uint64) {
	for _, p := range positions {
		set |= 1 << p
	}
	return set
}

// isaOf returns nil for a processor whose code cannot be scanned.
func isaOf(p Processor) *isa {
	classic := bitsOf(2, 4, 5, 6, 7, 8, 9, 23, 24, 25, 26)
	set := &isa{generation: p.Generation, branches: classic, jump: 2, endProgram: noOperation | 1<<16}
	var getPC uint32
	switch p.Generation {
	case 6, 7:
		getPC, set.farBranches, set.setImm, set.withK = 0x1f, bitsOf(17), bitsOf(21), bitsOf(0x20, 0x21)
	case 8, 9:
		getPC, set.farBranches, set.setImm, set.withK = 0x1c, bitsOf(16, 21), bitsOf(20), bitsOf(0x17, 0x18, 0x24, 0x25)
	case 10:
		getPC, set.farBranches, set.setImm, set.withK = 0x1f, bitsOf(22, 27, 28), bitsOf(21), bitsOf(0x21, 0x22, 0x2c, 0x2d, 0x37, 0x38)
	case 11, 12:
		getPC, set.farBranches, set.setImm, set.withK = 0x47, bitsOf(20, 22, 23), bitsOf(19), bitsOf(0x2c, 0x2d, 0x37, 0x38)
		set.branches, set.jump, set.endProgram = 0x7ff<<32, 32, noOperation|48<<16
	default:
		return nil
	}
	set.getPC = sop1<<23 | getPC<<8
	set.setPC, set.swapPC = set.getPC+1<<8, set.getPC+2<<8
	return set
}

// wordAt returns 0 past the end of code.
func wordAt(code []byte, at int) uint32 {
	if at+4 > len(code) {
		return 0
	}
	return le.Uint32(code[at:])
}

func (set *isa) isFarBranch(w uint32) bool {
	return set.farBranches>>((w>>23)-sopk<<5)&1 != 0
}

// skipToSuspect skips the words that surely have nothing to do with the program
// counter. It sees all of a library's code, so it does little else.
func (set *isa) skipToSuspect(code []byte) []byte {
	first := uint32(sopk<<5+bits.TrailingZeros64(set.farBranches)) << 23
	span := uint32(sopk<<5+bits.Len64(set.farBranches))<<23 - first
	getPC, swapPC, at := set.getPC, set.swapPC, 0
	for ; at+4 <= len(code); at += 4 {
		if w := le.Uint32(code[at : at+4 : at+4]); w-first < span || w&sop1Opcode == getPC || w&sop1Opcode == swapPC {
			break
		}
	}
	return code[at:]
}

// branch returns the distance from the instruction w to where it may continue.
func (set *isa) branch(w uint32) (distance int, ok bool) {
	ok = set.branches>>((w>>16)-sopp<<7)&1 != 0 || set.isFarBranch(w)
	return 4 + 4*int(int16(w)), ok
}

// ends reports whether execution never reaches the word after w.
func (set *isa) ends(w uint32) bool {
	return w&^0xffff == set.endProgram || w&sop1Opcode == set.setPC || w>>16 == sopp<<7|set.jump
}

// size returns the length in bytes of the instruction that starts with w and next.
func (set *isa) size(w, next uint32) int {
	words, extra := 1, false
	switch opcode := w >> 23; {
	case w>>31 == 0:
		extra = set.extendsVector(w&0x1ff) || set.withK>>(w>>25)&1 != 0
	case w>>30 == 3:
		words, extra = set.wideSize(w, next)
	case opcode == sopp:
	case opcode == sop1:
		extra = w&0xff == literal
	case w>>28 == sopk && opcode != sopc:
		extra = set.setImm>>(opcode&31)&1 != 0
	default:
		fusedWithK := set.generation >= 11 && (opcode&0x7f == 69 || opcode&0x7f == 70)
		extra = w&0xff == literal || w>>8&0xff == literal || fusedWithK
	}
	if extra {
		words++
	}
	return 4 * words
}

// extendsVector reports whether a first operand announces another word: a literal,
// SDWA or DPP.
func (set *isa) extendsVector(operand uint32) bool {
	return operand == literal || set.generation >= 8 && (operand == 249 || operand == 250) || set.generation >= 10 && (operand == 233 || operand == 234)
}

// wideSize measures the encodings that start with the bits 11.
func (set *isa) wideSize(w, next uint32) (words int, extra bool) {
	switch g, encoding := set.generation, w>>26&0xf; {
	case g <= 7 && encoding <= 1: // SMRD
		return 1, g == 7 && w&0x1ff == literal
	case encoding == 2 && (g <= 7 || g == 10), encoding == 5 && (g == 8 || g == 9): // VINTRP
		return 1, false
	case g <= 9:
		return 2, false
	case g >= 11 && w>>24 == 0xce: // LDSDIR
		return 1, false
	case encoding == 5 || w>>24 == 0xcc: // VOP3, VOP3P
		return 2, set.extendsVector(next&0x1ff) || next>>9&0x1ff == literal || next>>18&0x1ff == literal
	case encoding == 2: // VOPD, whose opcodes 1 and 2 take a constant
		return 2, w&0x1ff == literal || next&0x1ff == literal || (w>>22&15)-1 < 2 || (w>>17&31)-1 < 2
	case encoding == 12 && g == 10: // MIMG
		return 2 + int(w>>1&3), false
	case encoding == 12 && g == 11:
		return 2, w&1 != 0
	case g == 12 && bitsOf(1, 4, 9, 11)>>encoding&1 != 0: // VBUFFER, VIMAGE, VSAMPLE, VFLAT
		return 3, false
	}
	return 2, false
}

// instructions yields the offset and first word of each instruction of a function.
func (set *isa) instructions(code []byte, visit func(at int, w uint32)) {
	for at := 0; at+4 <= len(code); {
		w := wordAt(code, at)
		visit(at, w)
		at += set.size(w, wordAt(code, at+4))
	}
}

// reference is an address that code computes from the program counter.
type reference struct {
	distance int64 // from the start of the code
	literals []int // the offsets of the words that hold it
}

// referenceAt reads the sequence that compilers write after the s_getpc_b64 at
// the given offset: s_add_u32 and s_addc_u32 on the same registers, with waits or
// a sign extension between them on newer chips.
func (set *isa) referenceAt(code []byte, at int) (ref reference, ok bool) {
	const add, addWithCarry, zero, minusOne, maxBetween = 0x80000000, 0x82000000, 128, 193, 4
	register := wordAt(code, at) >> 16 & 0x7f
	at += 4
	ref.distance = int64(at)
	for half, opcode := range []uint32{add, addWithCarry} {
		r := register + uint32(half)
		for skipped := 0; wordAt(code, at)&^0xff00 != opcode|r<<16|r; skipped++ {
			w := wordAt(code, at)
			signExtension := w == sop1<<23|(register+1)<<16|0x0f<<8|(register+1) && set.generation == 12
			if _, branches := set.branch(w); skipped == maxBetween || branches || w>>23 != sopp && !signExtension {
				return ref, false
			}
			at += 4
		}
		var value uint32
		switch wordAt(code, at) >> 8 & 0xff {
		case literal:
			at += 4
			value, ref.literals = wordAt(code, at), append(ref.literals, at)
		case minusOne:
			value--
		case zero:
		default:
			return ref, false
		}
		ref.distance += int64(uint64(value) << (32 * half))
		at += 4
	}
	return ref, at <= len(code)
}
