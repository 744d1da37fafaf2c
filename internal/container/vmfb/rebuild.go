package vmfb

import (
	"cmp"
	"slices"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/flat"
	"github.com/exelink/exelink/internal/wire"
)

// maxRebuilt keeps the Builder, which doubles its buffer, below the 2 GiB at
// which it panics.
const maxRebuilt = 1 << 29

// copier writes tables again, field by field.
type copier struct {
	m     *Module
	edit  *Edit
	place map[*Segment]uint64 // external segments' offsets from BASE
	b     *flat.Builder

	// plain leaves out segments, bytecode and padding, for a copy that is only compared.
	plain bool

	embedded map[*Segment]flat.Ref
	remapped bool // whether RemapPath changed a path
	err      error
}

func (m *Module) newCopier(edit *Edit, place map[*Segment]uint64, size uint64) *copier {
	b, _ := flat.NewBuilder(min(size, maxRebuilt))
	return &copier{m: m, edit: edit, place: place, b: b, embedded: map[*Segment]flat.Ref{}}
}

// rebuild returns the FlatBuffer with its size prefix, padded so that BASE follows.
func (m *Module) rebuild(edit *Edit, place map[*Segment]uint64) ([]byte, error) {
	size := m.end + m.end/8
	for s, data := range edit.Segments {
		if s.Embedded {
			size += uint64(len(data))
		}
	}
	r, root := m.root()
	c := m.newCopier(edit, place, size)
	ref := c.table(root, m.layout)
	if err := cmp.Or(r.Err(), c.err); err != nil {
		return nil, err
	}
	if unknown := r.Unknown(); len(unknown) > 0 {
		return nil, errUnknownField(unknown[0].Name)
	}
	// Finish pads to the largest alignment asked for. The prefix has to be part
	// of the buffer, or 64-bit fields would end up 4 bytes off.
	c.b.Raw().Prep(baseAlign, 0)
	c.b.Raw().FinishSizePrefixedWithFileIdentifier(ref, []byte(identifier))
	return c.b.Raw().FinishedBytes(), nil
}

func errUnknownField(what string) error {
	return diag.Errorf(diag.Unsupported, "this edit has to write the module's own tables again, and they have an %s, which cannot be copied; a newer exelink may know it, and `strip --sources` leaves those tables alone", what)
}

// copyDebug copies the debug database by itself, to learn about it.
func (m *Module) copyDebug(remap func(string) string) *copier {
	r, root := m.root()
	c := m.newCopier(&Edit{RemapPath: remap}, nil, 0)
	if c.plain = true; m.HasDebug {
		c.table(root.Table(m.layout.slot(debugDatabase.name)), debugDatabase.of)
	}
	c.err = cmp.Or(r.Err(), c.err)
	return c
}

// DebugDatabase returns the debug database, or nil. Two that say the same have the same
// bytes, which are about as many as in the file.
func (m *Module) DebugDatabase() []byte {
	if !m.HasDebug {
		return nil
	}
	return m.copyDebug(nil).written()
}

// Declarations is like DebugDatabase, for the tables that go with the bytecode: its
// imports, exports, types and attributes.
func (m *Module) Declarations() []byte {
	_, root := m.root()
	c := m.newCopier(&Edit{DropDebug: true}, nil, 0)
	c.plain = true
	c.table(root, m.layout)
	return c.written()
}

func (c *copier) written() []byte { return c.b.Raw().Bytes[c.b.Raw().Head():] }

// room reports whether n more bytes may be written.
func (c *copier) room(n int) bool {
	if c.err == nil && uint64(c.b.Raw().Offset())+uint64(n) > maxRebuilt {
		c.err = diag.Errorf(diag.Limit, "the module's own tables would take over %d MiB; compile it with its constants as parameters", maxRebuilt>>20)
	}
	return c.err == nil
}

func (c *copier) table(t flat.Table, schema *table) flat.Ref {
	t.Known(schema.name, len(schema.fields))
	fields := make([]flat.Field, 0, len(schema.fields))
	for i, f := range schema.fields {
		switch slot := (flat.Slot{Index: i, Name: f.name}); {
		case !t.Has(slot) || f.name == debugDatabase.name && c.edit.DropDebug:
		case c.plain && (f.kind == segmentsField || f.name == "bytecode_data"):
		case f.kind == wordField:
			fields = append(fields, slot.Struct(t.U32(slot))) // stored even if 0, which is not every default
		default:
			fields = append(fields, slot.Ref(c.referent(t, slot, f)))
		}
	}
	if !c.room(0) {
		return 0
	}
	return c.b.Table(fields...)
}

// referent copies what a field refers to.
func (c *copier) referent(t flat.Table, slot flat.Slot, f field) flat.Ref {
	switch f.kind {
	case textField:
		return c.text(t.Text(slot))
	case pathField:
		return c.path(t.String(slot))
	case vectorField:
		start, elements := t.VectorAt(slot, uint64(f.size))
		if c.plain {
			return c.vector(elements, f.size, 1)
		}
		return c.vector(elements, f.size, min(alignmentAt(start), 16))
	case tableField:
		return c.table(t.Table(slot), f.of)
	case tablesField:
		return c.list(t.Tables(slot), func(_ int, t flat.Table) flat.Ref { return c.table(t, f.of) })
	case segmentsField:
		return c.list(t.Tables(slot), c.segment)
	default:
		return c.locations(t, slot)
	}
}

func (c *copier) text(text []byte) flat.Ref {
	if !c.room(len(text)) {
		return 0
	}
	return c.b.Text(text)
}

func (c *copier) path(path string) flat.Ref {
	if c.edit.RemapPath != nil {
		remapped := c.edit.RemapPath(path)
		path, c.remapped = remapped, c.remapped || remapped != path
	}
	return c.text([]byte(path))
}

func (c *copier) vector(elements []byte, size int, alignment uint64) flat.Ref {
	if !c.room(len(elements)) {
		return 0
	}
	return c.b.Vector(elements, size, int(alignment))
}

func (c *copier) list(tables []flat.Table, write func(i int, t flat.Table) flat.Ref) flat.Ref {
	refs := make([]flat.Ref, len(tables))
	// The Builder works from the end, so this keeps the order in the file.
	for i, t := range slices.Backward(tables) {
		refs[i] = write(i, t)
	}
	if !c.room(4 * len(refs)) {
		return 0
	}
	return c.b.Refs(refs)
}

func (c *copier) locations(t flat.Table, slot flat.Slot) flat.Ref {
	kinds, tables := t.Vector(flat.Slot{Index: slot.Index - 1, Name: slot.Name}, 1), t.Unions(slot)
	if len(kinds) != len(tables) {
		t.Failf(slot, "there are %d types for %d locations", len(kinds), len(tables))
		return 0
	}
	return c.list(tables, func(i int, t flat.Table) flat.Ref {
		if !t.Exists() {
			return 0 // an unknown location
		}
		schema := locationDefs[kinds[i]]
		if schema == nil {
			c.err = cmp.Or(c.err, errUnknownField("unknown kind of debug location"))
			return 0
		}
		return c.table(t, schema)
	})
}

func (c *copier) segment(i int, t flat.Table) flat.Ref {
	if t.Known("RodataSegmentDef", rodataSlots).Has(rodataCompression) {
		c.err = cmp.Or(c.err, errUnknownField("unknown kind of compressed segment"))
	}
	s := c.m.rodata[i].segment
	data := c.edit.dataOf(s)
	if !s.Embedded {
		return c.b.Table(rodataOffset.U64(c.place[s]), rodataLength.U64(uint64(len(data))))
	}
	if c.embedded[s] == 0 {
		c.embedded[s] = c.vector(data, 1, alignmentAt(s.Offset))
	}
	return c.b.Table(rodataEmbedded.Ref(c.embedded[s]))
}

// alignmentAt returns the most that data at this offset of the file can have asked
// for. The file does not record what it did ask for.
func alignmentAt(offset uint64) uint64 { return wire.AlignmentOf(offset, baseAlign) }
