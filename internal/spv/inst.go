package spv

import (
	"encoding/binary"
	"unsafe"
)

// ID is a result id. No instruction has the id 0.
type ID = uint32

// Inst is an instruction. The zero Inst is an OpNop without operands, and every
// accessor yields zeros past the end, so a chain of look-ups needs one check.
type Inst struct {
	Words []uint32 // numbered as in the specification: word 0 holds the opcode
	At    uint32   // where it starts in Module.Words
}

// Exists reports whether in is an instruction of a module.
func (in Inst) Exists() bool { return len(in.Words) > 0 }

// End returns where the next instruction starts.
func (in Inst) End() uint32 { return in.At + uint32(len(in.Words)) }

// Op returns the opcode.
func (in Inst) Op() Op { return Op(in.Word(0)) }

// Word returns word i.
func (in Inst) Word(i int) uint32 {
	if uint(i) < uint(len(in.Words)) {
		return in.Words[i]
	}
	return 0
}

// From returns the words from i on.
func (in Inst) From(i int) []uint32 { return in.Words[min(i, len(in.Words)):] }

// Result returns the result id, or 0.
func (in Inst) Result() ID {
	if i := in.Op().facts().result; i != 0 {
		return in.Word(int(i))
	}
	return 0
}

// Type returns the result type, or 0.
func (in Inst) Type() ID {
	if in.Op().facts().result == 2 {
		return in.Word(1)
	}
	return 0
}

// Operands returns the words after the result type and the result id.
func (in Inst) Operands() []uint32 { return in.From(1 + int(in.Op().facts().result)) }

// Operand returns Operands()[i].
func (in Inst) Operand(i int) uint32 { return in.Word(1 + int(in.Op().facts().result) + i) }

// Text returns the string that starts at word i, and the words after it.
func (in Inst) Text(i int) (string, []uint32) { return Text(in.From(i)) }

// Text returns the string at the start of words, and the words after it.
func Text(words []uint32) (string, []uint32) {
	n := textWords(words)
	text := make([]byte, 0, 4*n)
	for _, w := range words[:n] {
		for shift := 0; shift < 32 && byte(w>>shift) != 0; shift += 8 {
			text = append(text, byte(w>>shift))
		}
	}
	return unsafe.String(unsafe.SliceData(text), len(text)), words[n:]
}

// textWords counts the words up to the first with a NUL, or returns 0 if none has one.
func textWords(words []uint32) int {
	for i, w := range words {
		if (w-0x01010101)&^w&0x80808080 != 0 {
			return i + 1
		}
	}
	return 0
}

// AppendText appends a string with its NUL and its padding.
func AppendText(words []uint32, text string) []uint32 {
	for start := 0; start <= len(text); start += 4 {
		var chunk [4]byte
		copy(chunk[:], text[start:])
		words = append(words, binary.LittleEndian.Uint32(chunk[:]))
	}
	return words
}

// MaxWords is the length of the longest instruction.
const MaxWords = 0xffff

// Append appends an instruction. It must be no longer than MaxWords.
func Append(words []uint32, op Op, operands ...uint32) []uint32 {
	return append(append(words, uint32(1+len(operands))<<16|uint32(op)), operands...)
}

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// wordsOf borrows data as words if it can, and converts it otherwise.
func wordsOf(data []byte, order binary.ByteOrder) []uint32 {
	first := unsafe.Pointer(unsafe.SliceData(data))
	if littleEndian && order == binary.LittleEndian && uintptr(first)%4 == 0 {
		return unsafe.Slice((*uint32)(first), len(data)/4)
	}
	words := make([]uint32, len(data)/4)
	for i := range words {
		words[i] = order.Uint32(data[4*i:])
	}
	return words
}

// Bytes returns words in little-endian order. It may borrow them.
func Bytes(words []uint32) []byte {
	if littleEndian {
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
	}
	data := make([]byte, 0, 4*len(words))
	for _, w := range words {
		data = binary.LittleEndian.AppendUint32(data, w)
	}
	return data
}
