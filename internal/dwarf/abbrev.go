package dwarf

import (
	"encoding/binary"
	"math"

	"github.com/exelink/exelink/internal/wire"
)

// spec is one attribute of an abbreviation.
type spec struct {
	attribute attribute
	form      form
	role      role
	skip      uint64 // in a step, the bytes before it that need no attention
}

// abbreviation is the shape of an entry.
type abbreviation struct {
	tag     uint64
	specsAt uint64 // in .debug_abbrev
	steps   []spec // the attributes that have a role, or no fixed size
	tail    uint64 // the bytes after the last step
}

type abbrevKey struct {
	offset uint64
	encoding
}

type abbrevTable struct {
	start, end uint64
	dense      []abbreviation // codes 1, 2, 3 and so on, as compilers number them
	sparse     map[uint64]*abbreviation
	copies     map[reshaping]uint64 // the offsets of those that reshapeRoot made
}

type reshaping struct {
	root  *abbreviation
	specs string
}

func (t *abbrevTable) find(r *wire.Reader, code uint64) *abbreviation {
	if code-1 < uint64(len(t.dense)) {
		return &t.dense[code-1]
	}
	if a := t.sparse[code]; a != nil {
		return a
	}
	r.Failf(r.Pos(), "there is no abbreviation %d", code)
	return &abbreviation{}
}

// nextSpec reads an attribute's name and form, or the zeros after the last.
func nextSpec(r *wire.Reader) (s spec, ok bool) {
	s = spec{attribute: attribute(min(r.Uleb(), math.MaxUint16)), form: readForm(r)}
	if s.form == formImplicitConst {
		r.Sleb()
	}
	return s, s != spec{}
}

func (o *object) abbrevTable(key abbrevKey) (*abbrevTable, error) {
	if t := o.abbrevs[key]; t != nil {
		return t, nil
	}
	t := &abbrevTable{start: key.offset, sparse: map[uint64]*abbreviation{}, copies: map[reshaping]uint64{}}
	r := o.reader(debugAbbrev, key.offset)
	for code := r.Uleb(); code != 0; code = r.Uleb() {
		a := o.readAbbreviation(r, key.encoding)
		if code == uint64(len(t.dense))+1 {
			t.dense = append(t.dense, a)
		} else {
			t.sparse[code] = new(a)
		}
	}
	t.end = r.Pos()
	// A table takes several times its size in memory.
	r.Fail(o.budget.Spend(debugAbbrev.String(), 4*(t.end-t.start)))
	if o.abbrevs == nil {
		o.abbrevs = map[abbrevKey]*abbrevTable{}
	}
	o.abbrevs[key] = t
	return t, r.Err()
}

func (o *object) readAbbreviation(r *wire.Reader, e encoding) abbreviation {
	a := abbreviation{tag: r.Uleb()}
	r.U8() // whether there are children, which are read like any other entry
	a.specsAt = r.Pos()
	for s, ok := nextSpec(r); ok; s, ok = nextSpec(r) {
		s.role = o.roleOf(e, a.tag, s)
		size, fixed := e.fixedSize(s.form)
		switch {
		case fixed && s.role == roleNone:
			a.tail += size
		case fixed && size == 0:
			r.Fail(unsupportedf(debugAbbrev, "a DW_AT_high_pc that is the same for all entries"))
		default:
			s.skip, a.tail = a.tail, 0
			a.steps = append(a.steps, s)
		}
	}
	return a
}

func (o *object) roleOf(e encoding, tag uint64, s spec) role {
	if role := e.roleOf(tag, s.attribute, s.form); o.edit == nil || role < roleEntry {
		return role
	}
	return roleNone
}

// padding is the spec of an attribute that means nothing, and fills the bytes
// that another no longer needs.
func padding(f form) spec { return spec{attribute: atHiUser, form: f} }

// reshapeRoot gives the unit a copy of its abbreviations, in which some
// attributes of the root are replaced by others that take the same bytes.
// Other units may share the table, so it cannot be changed in place.
func (u *unit) reshapeRoot(root *abbreviation, replacements map[attribute][]spec) {
	t, in := u.abbrevs, u.in[debugAbbrev]
	var specs []byte
	r := u.reader(debugAbbrev, root.specsAt)
	at := r.Pos()
	for old, ok := nextSpec(r); ok; old, ok = nextSpec(r) {
		if replacements[old.attribute] == nil {
			specs = append(specs, in[at:r.Pos()]...)
		} else if old.form == formIndirect {
			u.r.Fail(unsupportedf(u.holder, "a unit that must change its shape, and uses DW_FORM_indirect"))
		}
		for _, s := range replacements[old.attribute] {
			specs = binary.AppendUvarint(binary.AppendUvarint(specs, uint64(s.attribute)), uint64(s.form))
		}
		at = r.Pos()
	}
	key := reshaping{root, string(specs)}
	offset, ok := t.copies[key]
	if !ok {
		offset = u.size(debugAbbrev)
		u.out[debugAbbrev] = append(append(append(u.out[debugAbbrev], in[t.start:root.specsAt]...), specs...), in[at:t.end]...)
		u.r.Fail(u.budget.Spend(debugAbbrev.String(), t.end-t.start))
		t.copies[key] = offset
	}
	le.PutUint32(u.out[u.holder][u.abbrevAt:], uint32(offset))
}
