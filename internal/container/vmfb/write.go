package vmfb

import (
	"bytes"
	"hash/crc32"

	"github.com/exelink/exelink/internal/wire"
)

// executableAlign is what the compiler gives executables.
const executableAlign = 16

// Edit is a change to a module.
type Edit struct {
	// Segments holds new contents, none of them empty.
	Segments map[*Segment][]byte
	// DropDebug removes the debug database.
	DropDebug bool
	// RemapPath, if set, rewrites the paths in the debug database.
	RemapPath func(string) string
}

func (e *Edit) dataOf(s *Segment) []byte {
	if data, edited := e.Segments[s]; edited {
		return data
	}
	return s.Data
}

// Changes reports whether the edit has any effect.
func (m *Module) Changes(edit *Edit) bool {
	return len(edit.Segments) > 0 || m.changesDebug(edit)
}

func (m *Module) changesDebug(edit *Edit) bool {
	if !m.HasDebug || edit.DropDebug || edit.RemapPath == nil {
		return m.HasDebug && edit.DropDebug
	}
	c := m.copyDebug(edit.RemapPath)
	return c.remapped || c.err != nil
}

// Write returns the edited module, in the form that it had. It does not read the
// external segments that stay as they are.
func (m *Module) Write(edit *Edit) (wire.Rope, error) {
	body, place, members := m.placeSegments(edit)
	tables := m.patched(edit, place)
	if tables == nil {
		var err error
		if tables, err = m.rebuild(edit, place); err != nil {
			return wire.Rope{}, err
		}
	}
	var out wire.Rope
	// The compiler leaves the last four bytes out of the zip member.
	listed := tables[:len(tables)-prefixSize]
	first := storedMember(moduleName, listed)
	if m.Zip {
		out.Add(first.localHeader(0, baseAlign))
	}
	out.Add(tables)
	if body.Len() > 0 || m.Zip {
		out.PadTo(wire.Align(out.Len(), baseAlign))
	}
	for i := range members {
		members[i].headerAt += out.Len()
	}
	out.Append(body)
	if m.Zip {
		out.Add(directory(append([]zipMember{first}, members...), out.Len()))
	}
	out.Add(m.tail)
	return out, nil
}

// placeSegments returns all that follows BASE but the directory. Offsets count from BASE.
func (m *Module) placeSegments(edit *Edit) (body wire.Rope, place map[*Segment]uint64, members []zipMember) {
	place = make(map[*Segment]uint64, len(m.external))
	for _, s := range m.external {
		_, edited := edit.Segments[s]
		data, alignment := edit.dataOf(s), alignmentAt(s.Offset)
		if edited && s.Hint() != Weights {
			alignment = executableAlign
		}
		if s.member != nil {
			member := *s.member
			if edited {
				member = storedMember(member.name, data)
			}
			member.headerAt = body.Len()
			members = append(members, member)
			body.Add(member.localHeader(body.Len(), alignment))
		}
		body.PadTo(wire.Align(body.Len(), alignment))
		place[s] = body.Len()
		body.Add(data)
	}
	return body, place, members
}

func storedMember(name string, data []byte) zipMember {
	size := uint64(len(data))
	return zipMember{name: name, method: stored, crc: crc32.ChecksumIEEE(data), size: size, storedSize: size}
}

// patched returns the FlatBuffer with new offsets and lengths, or nil if the edit
// takes more than that. A patch needs no knowledge of the other tables.
func (m *Module) patched(edit *Edit, place map[*Segment]uint64) []byte {
	if m.changesDebug(edit) || m.start%baseAlign != 0 {
		return nil
	}
	tables := bytes.Clone(m.file[m.start:m.end])
	for _, r := range m.rodata {
		s := r.segment
		switch _, edited := edit.Segments[s]; {
		case s.Embedded && !edited:
			continue
		case s.Embedded, r.offsetAt == 0 && place[s] != 0:
			return nil
		case r.offsetAt != 0:
			le.PutUint64(tables[r.offsetAt-m.start:], place[s])
		}
		le.PutUint64(tables[r.lengthAt-m.start:], uint64(len(edit.dataOf(s))))
	}
	return tables
}
