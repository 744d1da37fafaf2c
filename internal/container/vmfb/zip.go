package vmfb

import (
	"bytes"
	"errors"
	"hash/crc32"
	"math"
	"slices"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/wire"
)

const (
	localMagic, centralMagic     = "PK\x03\x04", "PK\x01\x02"
	end64Magic, locatorMagic     = "PK\x06\x06", "PK\x06\x07"
	endMagic                     = "PK\x05\x06"
	zip64Field, paddingField     = 0x0001, 0xfeca
	zip64Version, madeOnUnix     = 45, 0x031e
	stored, firstOfJanuary1980   = 0, 0x21
	hasDescriptor, inZip64Fields = 1 << 3, math.MaxUint32

	moduleName = "module.fb"
)

// zipMember is what a zip's headers say about a member.
type zipMember struct {
	name             string
	method           uint16
	crc              uint32
	size, storedSize uint64
	headerAt         uint64
}

func readLocalHeader(r *wire.Reader) zipMember {
	z := zipMember{headerAt: r.Pos()}
	r.Seek("zip header", z.headerAt+6)
	flags := r.U16()
	z.method = r.U16()
	r.U32()
	z.crc, z.storedSize, z.size = r.U32(), uint64(r.U32()), uint64(r.U32())
	nameSize, extraSize := r.U16(), r.U16()
	z.name = string(r.Bytes(uint64(nameSize)))
	for extra := wire.NewReader("", r.Bytes(uint64(extraSize)), 0); extra.Len() >= 4; {
		id, value := extra.U16(), extra.Bytes(uint64(extra.U16()))
		if id == zip64Field && len(value) >= 16 {
			z.size, z.storedSize = le.Uint64(value), le.Uint64(value[8:])
		}
	}
	if flags&hasDescriptor != 0 && z.headerAt > 0 {
		r.Failf(z.headerAt, "the member %q does not state its size", z.name)
	}
	return z
}

// readZip gives the segments their headers. The runtime reads none of this, but a
// module whose directory is missing has been cut short.
func (m *Module) readZip() error {
	r := wire.NewReader("", m.file, 0).Seek("zip header", m.base())
	at := func(magic string) bool { return r.Len() > 0 && bytes.HasPrefix(m.file[r.Pos():], []byte(magic)) }
	pending, all := m.external, []*Segment(nil)
	for at(localMagic) {
		member := readLocalHeader(r)
		s := &Segment{Offset: r.Pos()}
		s.Data = r.Slice("zip member", s.Offset, member.storedSize)
		if len(pending) > 0 && pending[0].Offset == s.Offset && pending[0].end() == s.end() {
			s, pending = pending[0], pending[1:]
		}
		s.member, all = &member, append(all, s)
	}
	if len(pending) > 0 {
		r.Seek("external segment", r.Pos()).Failf(pending[0].Offset, "it is no member of the zip")
	}
	m.external = all

	r.Seek("zip directory", r.Pos())
	for at(centralMagic) {
		r.Bytes(28)
		variable := uint64(r.U16()) + uint64(r.U16()) + uint64(r.U16())
		r.Bytes(12 + variable)
	}
	if at(end64Magic) {
		r.U32()
		r.Bytes(r.U64())
	}
	if at(locatorMagic) {
		r.Bytes(20)
	}
	if !at(endMagic) {
		r.Failf(r.Pos(), "the end record is missing")
	}
	r.Bytes(20)
	tailAt := r.Pos() // the comment goes with its length
	r.Bytes(uint64(r.U16()))
	if r.Err() == nil {
		m.tail = m.file[tailAt:]
	}
	return r.Err()
}

// appendCommon appends the fields that local and central headers share.
func (z *zipMember) appendCommon(b []byte, extraSize int) []byte {
	b = append16(b, zip64Version, 0, z.method, 0, firstOfJanuary1980)
	b = append32(b, z.crc, inZip64Fields, inZip64Fields)
	return append16(b, uint16(len(z.name)), uint16(extraSize))
}

// localHeader returns the header for the given offset, padded to align the data.
func (z *zipMember) localHeader(at, alignment uint64) []byte {
	const fixedSize, extraSize = 30, 4 + 20
	end := at + fixedSize + uint64(len(z.name)) + extraSize
	padding := int(wire.Align(end, alignment) - end)
	b := append(z.appendCommon([]byte(localMagic), extraSize+padding), z.name...)
	b = append(append16(b, paddingField, uint16(padding)), make([]byte, padding)...)
	return append64(append16(b, zip64Field, 16), z.size, z.storedSize)
}

// directory returns the central directory and the end records for the given
// offset, without the length of the comment.
func directory(members []zipMember, at uint64) []byte {
	var b []byte
	for _, z := range members {
		b = z.appendCommon(append16(append(b, centralMagic...), madeOnUnix), 4+24)
		b = append(append32(append16(b, 0, 0, 0), 0, inZip64Fields), z.name...)
		b = append64(append16(b, zip64Field, 24), z.size, z.storedSize, z.headerAt)
	}
	count, size := uint64(len(members)), uint64(len(b))
	b = append32(append16(append64(append(b, end64Magic...), 44), zip64Version, zip64Version), 0, 0)
	b = append64(b, count, count, size, at)
	b = append32(append64(append32(append(b, locatorMagic...), 0), at+size), 1)
	shortCount := uint16(min(count, math.MaxUint16))
	b = append16(append(b, endMagic...), 0, 0, shortCount, shortCount)
	return append32(b, uint32(min(size, inZip64Fields)), inZip64Fields)
}

func append16(b []byte, values ...uint16) []byte { return appendAll(b, values, le.AppendUint16) }
func append32(b []byte, values ...uint32) []byte { return appendAll(b, values, le.AppendUint32) }
func append64(b []byte, values ...uint64) []byte { return appendAll(b, values, le.AppendUint64) }

func appendAll[T any](b []byte, values []T, add func([]byte, T) []byte) []byte {
	for _, v := range values {
		b = add(b, v)
	}
	return b
}

// CheckSums holds every member of a zip against its checksum. IREE ignores them, but
// they are the only way to notice damaged weights.
func (m *Module) CheckSums() error {
	if !m.Zip {
		return nil
	}
	r := wire.NewReader("", m.file, 0)
	first := readLocalHeader(r)
	tables := &Segment{Offset: m.start, Data: r.Bytes(first.storedSize), member: &first}
	errs := []error{r.Err()}
	for _, s := range slices.Concat([]*Segment{tables}, m.external) {
		if s.member.method == stored && crc32.ChecksumIEEE(s.Data) != s.member.crc {
			errs = append(errs, diag.Errorf(diag.Invalid, "the zip member %q at offset %#x does not match its checksum, so it was damaged or patched after compiling; copy or build the module again", s.member.name, s.Offset))
		}
	}
	return errors.Join(errs...)
}
