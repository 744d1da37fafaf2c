package flat

import (
	"encoding/binary"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/exelink/exelink/internal/diag"
)

// MaxSize is the most that a FlatBuffer can hold: its offsets have 31 bits, and
// the Builder panics when it cannot double its buffer.
const MaxSize = 1<<31 - 1<<20

// Ref refers to something already written. Zero stands for a missing field.
type Ref = flatbuffers.UOffsetT

// Builder writes a buffer from the leaves to the root.
type Builder struct{ b *flatbuffers.Builder }

// NewBuilder returns a builder for at most size bytes. Growing the buffer would
// take four times the memory, so size must be an upper bound.
func NewBuilder(size uint64) (*Builder, error) {
	if size > MaxSize {
		return nil, diag.Errorf(diag.Limit, "the output needs about %d bytes, and a FlatBuffer holds under 2 GiB; strip it, split it, or write a bare image", size)
	}
	return &Builder{flatbuffers.NewBuilder(int(size))}, nil
}

// Raw returns the underlying builder, for what the methods here do not cover.
func (b *Builder) Raw() *flatbuffers.Builder { return b.b }

// String writes a string, once however often it is asked for.
func (b *Builder) String(s string) Ref { return b.b.CreateSharedString(s) }

// Text writes binary data typed as a string.
func (b *Builder) Text(data []byte) Ref { return b.b.CreateByteString(data) }

// Vector writes a vector of scalars or structs from their little-endian bytes.
func (b *Builder) Vector(elements []byte, elementSize, alignment int) Ref {
	b.b.Prep(max(alignment, 4), len(elements))
	ref := b.b.CreateByteVector(elements)
	// The Builder has no bulk form for wider elements, so correct the count.
	binary.LittleEndian.PutUint32(b.b.Bytes[b.b.Head():], uint32(len(elements)/elementSize))
	return ref
}

// U32s writes a vector of 32-bit integers.
func (b *Builder) U32s(values []uint32) Ref { return b.Vector(Words(values...), 4, 4) }

// Words returns the little-endian bytes of values.
func Words(values ...uint32) []byte {
	raw := make([]byte, 0, 4*len(values))
	for _, v := range values {
		raw = binary.LittleEndian.AppendUint32(raw, v)
	}
	return raw
}

// List writes each item, then a vector of the tables or strings that gives.
func List[T any](b *Builder, items []T, write func(T) Ref) Ref {
	refs := make([]Ref, len(items))
	for i, item := range items {
		refs[i] = write(item)
	}
	return b.Refs(refs)
}

// Refs writes a vector of tables, strings or unions. Only a union's may be zero.
func (b *Builder) Refs(refs []Ref) Ref {
	b.b.StartVector(4, len(refs), 4)
	for _, ref := range slices.Backward(refs) {
		if ref == 0 {
			b.b.PrependUint32(0)
		} else {
			b.b.PrependUOffsetT(ref)
		}
	}
	return b.b.EndVector(len(refs))
}

// Field is a slot with its value.
type Field struct {
	slot Slot
	add  func(b *flatbuffers.Builder)
}

// Ref returns the field that refers to ref.
func (s Slot) Ref(ref Ref) Field {
	return Field{s, func(b *flatbuffers.Builder) { b.PrependUOffsetTSlot(s.Index, ref, 0) }}
}

// U8 returns the field that holds v.
func (s Slot) U8(v uint8) Field {
	return Field{s, func(b *flatbuffers.Builder) { b.PrependUint8Slot(s.Index, v, 0) }}
}

// U32 returns the field that holds v.
func (s Slot) U32(v uint32) Field { return s.U32Or(v, 0) }

// U32Or returns the field that holds v, for a slot with a default in the schema.
func (s Slot) U32Or(v, missing uint32) Field {
	return Field{s, func(b *flatbuffers.Builder) { b.PrependUint32Slot(s.Index, v, missing) }}
}

// U64 returns the field that holds v.
func (s Slot) U64(v uint64) Field {
	return Field{s, func(b *flatbuffers.Builder) { b.PrependUint64Slot(s.Index, v, 0) }}
}

// Struct returns the field that holds an inline struct of 32-bit members.
func (s Slot) Struct(members ...uint32) Field {
	return Field{s, func(b *flatbuffers.Builder) {
		for i := len(members) - 1; i >= 0; i-- {
			b.PrependUint32(members[i])
		}
		b.Slot(s.Index)
	}}
}

// Table writes a table. It leaves out fields whose slot the revision lacks.
func (b *Builder) Table(fields ...Field) Ref {
	slots := 0
	for _, f := range fields {
		slots = max(slots, f.slot.Index+1)
	}
	b.b.StartObject(slots)
	for _, f := range fields {
		if f.slot.Index >= 0 {
			f.add(b.b)
		}
	}
	return b.b.EndObject()
}

// Finish returns the buffer.
func (b *Builder) Finish(root Ref, identifier string) []byte {
	b.b.FinishWithFileIdentifier(root, []byte(identifier))
	return b.b.FinishedBytes()
}
