// Package flat reads FlatBuffers with every offset checked, which the generated
// Go accessors do not do, and writes them with google/flatbuffers' Builder.
// It knows no schema: callers give slot numbers.
package flat

import (
	"encoding/binary"
	"fmt"

	"github.com/exelink/exelink/internal/wire"
	"github.com/exelink/exelink/ir"
)

// tableCost is what visiting a table is charged: about what its IR takes.
const tableCost = 32

// Reader holds the first error of all the tables of one buffer.
type Reader struct {
	in      *wire.Reader
	budget  wire.Budget
	unknown []ir.Extra
}

// Slot is a field of a table. Errors use its name.
type Slot struct {
	Index int // negative if this revision lacks the field
	Name  string
}

// Table is a table of a buffer. The zero Table has no fields.
type Table struct {
	r       *Reader
	pos     uint64
	size    uint64
	offsets []byte // the vtable after its two sizes
}

// Root returns the root table of the buffer whose root offset is at data[start].
// Positions and errors count from the start of data.
func Root(data []byte, start int) (*Reader, Table) {
	r := &Reader{in: wire.NewReader("root table", data, 0), budget: wire.NewBudget(len(data))}
	return r, r.table("root table", r.follow("root table", uint64(start)))
}

// Err returns the first error.
func (r *Reader) Err() error { return r.in.Err() }

// Unknown returns an Extra for each kind of slot that Table.Known found.
func (r *Reader) Unknown() []ir.Extra { return r.unknown }

func (r *Reader) follow(place string, pos uint64) uint64 {
	offset := r.in.Seek(place, pos).U32()
	if offset == 0 {
		r.in.Failf(pos, "the offset is zero")
	}
	return pos + uint64(offset)
}

func (r *Reader) table(place string, pos uint64) Table {
	r.in.Fail(r.budget.Spend(place, tableCost))
	vtable := int64(pos) - int64(int32(r.in.Seek(place, pos).U32()))
	if vtable < 0 {
		r.in.Failf(pos, "the vtable lies before the file")
	}
	vtableSize := uint64(r.in.Seek(place, uint64(vtable)).U16())
	size := uint64(r.in.U16())
	if vtableSize < 4 || vtableSize%2 != 0 {
		r.in.Failf(uint64(vtable), "a vtable cannot have %d bytes", vtableSize)
	}
	offsets := r.in.Bytes(vtableSize - 4)
	r.in.Slice(place, pos, size)
	if r.Err() != nil {
		return Table{}
	}
	return Table{r: r, pos: pos, size: size, offsets: offsets}
}

// vector returns the elements of the vector that the offset at pos leads to.
func (r *Reader) vector(place string, pos, size uint64) (start uint64, elements []byte) {
	count := r.in.Seek(place, r.follow(place, pos)).U32()
	start = r.in.Pos()
	elements = r.in.Bytes(uint64(r.in.Count(uint64(count), size)) * size)
	r.in.Fail(r.budget.Spend(place, uint64(len(elements))))
	if r.Err() != nil {
		return 0, nil
	}
	return start, elements
}

func (r *Reader) text(place string, pos uint64) []byte {
	_, text := r.vector(place, pos, 1)
	if end := r.in.Pos(); r.in.U8() != 0 {
		r.in.Failf(end, "the string does not end in NUL")
	}
	return text
}

// Exists reports whether t is a table of the buffer, and not the zero Table.
func (t Table) Exists() bool { return t.r != nil }

// Has reports whether the field is stored.
func (t Table) Has(s Slot) bool { return t.offset(s) != 0 }

func (t Table) offset(s Slot) uint64 {
	if s.Index < 0 || 2*s.Index >= len(t.offsets) {
		return 0
	}
	return uint64(binary.LittleEndian.Uint16(t.offsets[2*s.Index:]))
}

// Position returns where a field of the given size is stored, or 0 if it is not.
func (t Table) Position(s Slot, size uint64) uint64 {
	offset := t.offset(s)
	if offset == 0 {
		return 0
	}
	if offset+size > t.size {
		t.Failf(s, "the field lies outside its table of %d bytes", t.size)
		return 0
	}
	return t.pos + offset
}

// Failf records that a field breaks its schema's rules.
func (t Table) Failf(s Slot, format string, args ...any) {
	if t.r != nil {
		t.r.in.Seek(s.Name, t.pos).Failf(t.pos+t.offset(s), format, args...)
	}
}

// Known says that the schema gives this kind of table n slots. Any later slot
// can be seen but not copied, since it may hold a number or an offset.
func (t Table) Known(kind string, n int) Table {
	const enough = 16
	if t.r != nil {
		t.r.in.Fail(t.r.budget.Spend(kind, uint64(len(t.offsets))))
	}
	for i := n; 2*i < len(t.offsets) && len(t.r.unknown) < enough; i++ {
		if t.Has(Slot{Index: i}) {
			t.r.noteUnknown(fmt.Sprintf("unknown slot %d of %s", i, kind))
		}
	}
	return t
}

func (r *Reader) noteUnknown(name string) {
	for _, e := range r.unknown {
		if e.Name == name {
			return
		}
	}
	r.unknown = append(r.unknown, ir.Extra{Name: name, Class: ir.Behaviour})
}

// Struct borrows an inline struct or scalar, or returns nil.
func (t Table) Struct(s Slot, size uint64) []byte {
	if pos := t.Position(s, size); pos != 0 {
		return t.r.in.Slice(s.Name, pos, size)
	}
	return nil
}

// U8 reads a byte, which is 0 if missing.
func (t Table) U8(s Slot) uint8 {
	if b := t.Struct(s, 1); b != nil {
		return b[0]
	}
	return 0
}

// U32 reads a 32-bit integer, which is 0 if missing.
func (t Table) U32(s Slot) uint32 { return t.U32Or(s, 0) }

// U32Or reads a 32-bit integer that has a default in the schema.
func (t Table) U32Or(s Slot, missing uint32) uint32 {
	if b := t.Struct(s, 4); b != nil {
		return binary.LittleEndian.Uint32(b)
	}
	return missing
}

// U64 reads a 64-bit integer, which is 0 if missing.
func (t Table) U64(s Slot) uint64 {
	if b := t.Struct(s, 8); b != nil {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

// Text borrows a string's bytes, which may be binary.
func (t Table) Text(s Slot) []byte {
	if pos := t.Position(s, 4); pos != 0 {
		return t.r.text(s.Name, pos)
	}
	return nil
}

// String copies a string.
func (t Table) String(s Slot) string { return string(t.Text(s)) }

// VectorAt borrows a vector of scalars or structs, and says where its first
// element lies.
func (t Table) VectorAt(s Slot, elementSize uint64) (start uint64, elements []byte) {
	if pos := t.Position(s, 4); pos != 0 {
		return t.r.vector(s.Name, pos, elementSize)
	}
	return 0, nil
}

// Vector borrows a vector of scalars or structs.
func (t Table) Vector(s Slot, elementSize uint64) []byte {
	_, elements := t.VectorAt(s, elementSize)
	return elements
}

// U32s copies a vector of 32-bit integers.
func (t Table) U32s(s Slot) []uint32 {
	raw := t.Vector(s, 4)
	values := make([]uint32, len(raw)/4)
	for i := range values {
		values[i] = binary.LittleEndian.Uint32(raw[4*i:])
	}
	return values
}

// Table reads a table, which is the zero Table if missing.
func (t Table) Table(s Slot) Table {
	if pos := t.Position(s, 4); pos != 0 {
		return t.r.table(s.Name, t.r.follow(s.Name, pos))
	}
	return Table{}
}

// Tables reads a vector of tables.
func (t Table) Tables(s Slot) []Table {
	return eachOffset(t, s, func(pos uint64) Table { return t.r.table(s.Name, t.r.follow(s.Name, pos)) })
}

// Unions reads the values of a vector of unions. One of the type NONE is the zero Table.
func (t Table) Unions(s Slot) []Table {
	return eachOffset(t, s, func(pos uint64) Table {
		if t.r.in.Seek(s.Name, pos).U32() == 0 {
			return Table{}
		}
		return t.r.table(s.Name, t.r.follow(s.Name, pos))
	})
}

// Strings copies a vector of strings.
func (t Table) Strings(s Slot) []string {
	return eachOffset(t, s, func(pos uint64) string { return string(t.r.text(s.Name, pos)) })
}

func eachOffset[T any](t Table, s Slot, read func(pos uint64) T) []T {
	start, offsets := t.VectorAt(s, 4)
	var items []T
	for i := 0; i < len(offsets); i += 4 {
		items = append(items, read(start+uint64(i)))
		if t.r.Err() != nil {
			return nil
		}
	}
	return items
}
