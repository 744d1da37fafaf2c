// Package bundle reads and writes clang's offload bundles, which hold the same
// program for several targets. It leaves the entries' contents alone.
//
//	plain:      magic, u64 count, (u64 offset, u64 size, u64 id length, id)..., contents
//	compressed: "CCOB", u16 version, u16 method, total size, plain size, u64 hash, stream
//
// The two sizes have 32 bits until version 3, and version 1 lacks the total size.
// Bundles may follow one another, with zeros between.
package bundle

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/exelink/exelink/internal/wire"
)

var le = binary.LittleEndian

const (
	plainMagic      = "__CLANG_OFFLOAD_BUNDLE__"
	compressedMagic = "CCOB"
	// PageSize is how HIP aligns bundles and their entries.
	PageSize = 4096
	// HostID is the id of the empty entry that stands for the host's code.
	HostID = "host-x86_64-unknown-linux-gnu-"
)

// Form is how a bundle is stored.
type Form struct {
	Method  Method
	Version int    // of the compressed header; 0 lets Write choose
	Align   uint64 // of the entries
}

// Bundle is one bundle of a file.
type Bundle struct {
	// Form has its Align only after Entries.
	Form
	Offset    uint64 // in the file
	Raw       []byte // the bytes in the file
	Room      uint64 // the size of Raw and of the zeros after it
	PlainSize uint64

	stream []byte
	hash   uint64
}

// Entry is the code for one target.
type Entry struct {
	ID   string // "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"
	Data []byte
	// Offset is where the entry lies in the plain bundle. Write ignores it.
	Offset uint64
}

// Host reports whether the entry is for the host.
func (e *Entry) Host() bool { return strings.HasPrefix(e.ID, "host-") }

// Target returns the target id, such as "gfx90a:xnack-", or "" if there is none.
func (e *Entry) Target() string {
	// Older ids lack the triple's empty fourth part, so try the chip's name first.
	if i := strings.Index(e.ID, "-gfx"); i >= 0 {
		return e.ID[i+1:]
	}
	if parts := strings.SplitN(e.ID, "-", 6); len(parts) == 6 {
		return parts[5]
	}
	return ""
}

// Is reports whether data starts like a bundle.
func Is(data []byte) bool {
	return bytes.HasPrefix(data, []byte(plainMagic)) || bytes.HasPrefix(data, []byte(compressedMagic))
}

// Split returns the bundles in data, which starts at the given offset of its file.
// It goes by their sizes, since their contents can hold a magic too.
func Split(data []byte, offset uint64, budget *Budget) ([]*Bundle, error) {
	var bundles []*Bundle
	for rest := skipZeros(data); len(rest) > 0; {
		b := &Bundle{Offset: offset + uint64(len(data)-len(rest))}
		if err := b.measure(rest, budget); err != nil {
			return nil, err
		}
		next := skipZeros(rest[len(b.Raw):])
		b.Room = uint64(len(rest) - len(next))
		bundles, rest = append(bundles, b), next
	}
	return bundles, nil
}

var zeroPage [PageSize]byte

// skipZeros is quick on the long gaps that stripping leaves in a library.
func skipZeros(data []byte) []byte {
	for bytes.HasPrefix(data, zeroPage[:]) {
		data = data[PageSize:]
	}
	return bytes.TrimLeft(data, "\x00")
}

// measure finds the end of the bundle that data starts with.
func (b *Bundle) measure(data []byte, budget *Budget) error {
	r := wire.NewReader("offload bundle", data, int64(b.Offset))
	switch {
	case bytes.HasPrefix(data, []byte(compressedMagic)):
		b.readHeader(r, data, budget)
	case bytes.HasPrefix(data, []byte(plainMagic)):
		_, b.PlainSize, _ = readPlain(r)
		b.Raw = r.Slice("offload bundle", 0, b.PlainSize)
	default:
		r.Failf(0, "a bundle should start here, but the bytes are % x", data[:min(len(data), 8)])
	}
	return r.Err()
}

// readPlain reads a plain bundle's table. No field states its size.
func readPlain(r *wire.Reader) (entries []Entry, size, align uint64) {
	const rowSize = 24
	count := r.Seek("bundle table", uint64(len(plainMagic))).U64()
	entries, align = make([]Entry, r.Count(count, rowSize)), PageSize
	var total uint64
	for i := range entries {
		offset, length := r.U64(), r.U64()
		entries[i].ID, entries[i].Offset = string(r.Bytes(r.U64())), offset
		next := r.Pos()
		if entries[i].Data = r.Slice("bundle entry", offset, length); r.Err() != nil {
			return nil, 0, 0
		}
		size, total, align = max(size, offset+length), total+length, wire.AlignmentOf(offset, align)
		r.Seek("bundle table", next)
	}
	size = max(size, r.Pos())
	// A few entries may share their contents. Thousands would multiply the work.
	const sharing = 16
	if total/sharing > size {
		r.Failf(0, "the entries overlap, and add up to %d bytes in a bundle of %d", total, size)
	}
	return entries, size, align
}

// Entries returns the entries, the host's included. They borrow from the file,
// unless the bundle is compressed.
func (b *Bundle) Entries(budget *Budget) ([]Entry, error) {
	r := wire.NewReader("", b.Raw, int64(b.Offset))
	if b.Method != None {
		plain, err := b.inflate(budget)
		if err != nil {
			return nil, err
		}
		r = wire.NewReader("", plain, 0)
	}
	entries, _, align := readPlain(r)
	if r.Err() != nil {
		return nil, b.within(r.Err())
	}
	b.Align = align
	return entries, nil
}

// Write returns a bundle of the given entries.
func Write(entries []Entry, form Form, effort Effort) (wire.Rope, error) {
	end := uint64(len(plainMagic) + 8)
	for _, e := range entries {
		end += 24 + uint64(len(e.ID))
	}
	table := le.AppendUint64([]byte(plainMagic), uint64(len(entries)))
	offsets := make([]uint64, len(entries))
	for i, e := range entries {
		offsets[i] = wire.Align(end, form.Align)
		end = offsets[i] + uint64(len(e.Data))
		for _, n := range []uint64{offsets[i], uint64(len(e.Data)), uint64(len(e.ID))} {
			table = le.AppendUint64(table, n)
		}
		table = append(table, e.ID...)
	}
	plain := wire.RopeOf(table)
	for i, e := range entries {
		plain.PadTo(offsets[i])
		plain.Add(e.Data)
	}
	if form.Method == None {
		return plain, nil
	}
	return compress(plain.Bytes(), form, effort)
}

// Join returns a file of bundles with bundles[i] swapped for edited[i], where that
// is not nil. Bundles that started on a page of their own still do.
func Join(bundles []*Bundle, edited []*wire.Rope) wire.Rope {
	paged := !slices.ContainsFunc(bundles, func(b *Bundle) bool { return (b.Offset-bundles[0].Offset)%PageSize != 0 })
	var out wire.Rope
	for i, b := range bundles {
		if paged {
			out.PadTo(wire.Align(out.Len(), PageSize))
		}
		if edited[i] == nil {
			out.Add(b.Raw)
		} else {
			out.Append(*edited[i])
		}
	}
	return out
}
