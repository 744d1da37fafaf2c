// Package wire is where bounds are checked. Its Reader is the one checked
// reader under every parser, and its Rope is output made without copying.
// All integers are little-endian.
package wire

import (
	"bytes"
	"encoding/binary"
	"unsafe"

	"github.com/exelink/exelink/internal/diag"
)

// Reader is a cursor that remembers its first error and from then on yields
// zeros, so that a decoder reads like its schema and checks once.
type Reader struct {
	data  []byte
	pos   uint64
	base  int64
	place string
	err   error
}

// NewReader reads data, which starts at offset base of its file. Errors name
// place until Seek or Slice gives another.
func NewReader(place string, data []byte, base int64) *Reader {
	return &Reader{data: data, base: base, place: place}
}

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Failf records damage at pos, unless an error came before it.
func (r *Reader) Failf(pos uint64, format string, args ...any) {
	if r.err == nil {
		r.err = diag.Corruptf(r.place, r.base+int64(min(pos, 1<<62)), format, args...)
	}
}

// Fail records err, unless an error came before it.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// Pos returns the cursor's distance from the start of the data.
func (r *Reader) Pos() uint64 { return r.pos }

// Len returns how many bytes remain, which is none after an error.
func (r *Reader) Len() uint64 {
	if r.err != nil || r.pos > uint64(len(r.data)) {
		return 0
	}
	return uint64(len(r.data)) - r.pos
}

// Seek moves to the structure named place. The next read checks pos.
func (r *Reader) Seek(place string, pos uint64) *Reader {
	r.place, r.pos = place, pos
	return r
}

// Bytes borrows the next n bytes.
func (r *Reader) Bytes(n uint64) []byte {
	if r.err != nil || r.pos > uint64(len(r.data)) || n > uint64(len(r.data))-r.pos {
		r.Failf(r.pos, "%d bytes are needed, %d remain", n, r.Len())
		return nil
	}
	start := r.pos
	r.pos += n
	return r.data[start:r.pos:r.pos]
}

// Slice borrows the n bytes at pos, and leaves the cursor after them.
func (r *Reader) Slice(place string, pos, n uint64) []byte {
	return r.Seek(place, pos).Bytes(n)
}

// Count returns count if that many items of the given size remain, and 0
// otherwise. A count in a file is only a claim: pass it through here before it
// sizes an allocation or a loop.
func (r *Reader) Count(count, size uint64) int {
	if size > 0 && count > r.Len()/size {
		r.Failf(r.pos, "%d items of %d bytes are needed, %d bytes remain", count, size, r.Len())
	}
	if r.err != nil {
		return 0
	}
	return int(count)
}

// U8 reads one byte.
func (r *Reader) U8() uint8 {
	if b := r.Bytes(1); len(b) == 1 {
		return b[0]
	}
	return 0
}

// U16 reads a 16-bit integer.
func (r *Reader) U16() uint16 {
	if b := r.Bytes(2); len(b) == 2 {
		return binary.LittleEndian.Uint16(b)
	}
	return 0
}

// U32 reads a 32-bit integer.
func (r *Reader) U32() uint32 {
	if b := r.Bytes(4); len(b) == 4 {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

// U64 reads a 64-bit integer.
func (r *Reader) U64() uint64 {
	if b := r.Bytes(8); len(b) == 8 {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

// Word reads a 64-bit integer if wide, and a 32-bit one otherwise.
func (r *Reader) Word(wide bool) uint64 {
	if wide {
		return r.U64()
	}
	return uint64(r.U32())
}

// CString borrows the bytes up to the next NUL, and moves past that.
func (r *Reader) CString() []byte {
	n := -1
	if r.Len() > 0 {
		n = bytes.IndexByte(r.data[r.pos:], 0)
	}
	if n < 0 {
		r.Failf(r.pos, "the string has no end")
		return nil
	}
	s := r.Bytes(uint64(n))
	r.pos++
	return s
}

// View returns b as a string without copying it. The string must not outlive
// the operation: clone it before it goes into the IR.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Same reports whether a and b are the very same bytes in memory, which is how
// an edit says that it had no effect.
func Same(a, b []byte) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// Align rounds n up to a multiple of alignment. An alignment of 0 means 1.
func Align(n, alignment uint64) uint64 {
	if alignment <= 1 {
		return n
	}
	return (n + alignment - 1) / alignment * alignment
}
