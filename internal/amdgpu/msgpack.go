package amdgpu

import (
	"iter"
	"math"

	"github.com/tinylib/msgp/msgp"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/wire"
)

// packReader reads MessagePack. Like wire.Reader, it remembers its first error.
type packReader struct {
	rest []byte
	end  int64 // the file offset of the end of rest
	err  error
}

func newPackReader(data []byte, offset int64) *packReader {
	return &packReader{rest: data, end: offset + int64(len(data))}
}

func (r *packReader) offset() int64 { return r.end - int64(len(r.rest)) }

func (r *packReader) advance(rest []byte, err error) bool {
	if r.err == nil && err != nil {
		r.err = diag.Corruptf("metadata", r.offset(), "%v", err)
	}
	if r.err != nil {
		rest = nil
	}
	r.rest = rest
	return r.err == nil
}

// keys yields the keys of a map. The caller reads or skips each value.
func (r *packReader) keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		n, rest, err := msgp.ReadMapHeaderBytes(r.rest)
		for r.advance(rest, err); n > 0 && r.err == nil && yield(r.text()); n-- {
		}
	}
}

// items yields the indices of an array. The caller reads or skips each value.
func (r *packReader) items() iter.Seq[int] {
	return func(yield func(int) bool) {
		n, rest, err := msgp.ReadArrayHeaderBytes(r.rest)
		r.advance(rest, err)
		for i := 0; i < int(n) && r.err == nil && yield(i); i++ {
		}
	}
}

// text borrows a string.
func (r *packReader) text() string {
	s, rest, err := msgp.ReadStringZC(r.rest)
	r.advance(rest, err)
	return wire.View(s)
}

func (r *packReader) number() uint32 {
	n, rest, err := msgp.ReadUint64Bytes(r.rest)
	r.advance(rest, err)
	return uint32(min(n, math.MaxUint32))
}

// skip returns the next value, still encoded. Metadata is nearly all short strings
// and small numbers, which are stepped over here without a call.
func (r *packReader) skip() []byte {
	start, at := r.rest, 0
	for pending := 1; pending > 0; pending-- {
		lead := byte(0xc1) // which is never valid
		if at < len(start) {
			lead = start[at]
		}
		switch size := int(lead & 31); {
		case lead>>5 == 5 && at+size < len(start): // fixstr
			at += 1 + size
		case lead < 0x80 || lead&^1 == 0xc2: // fixint, false, true
			at++
		case lead < 0x90: // fixmap
			at, pending = at+1, pending+2*size
		case lead < 0xa0: // fixarray
			at, pending = at+1, pending+size&15
		case lead == 0xdc && at+2 < len(start): // array 16
			at, pending = at+3, pending+int(start[at+1])<<8+int(start[at+2])
		default:
			if r.rest = start[at:]; !r.advance(msgp.Skip(r.rest)) {
				return nil
			}
			at = len(start) - len(r.rest)
		}
	}
	r.rest = start[at:]
	return start[:at]
}

// replaceValues returns a copy of an encoded map in which the given keys have new
// values, already encoded. A nil value removes the key.
func replaceValues(encoded []byte, values map[string][]byte) []byte {
	var body []byte
	var count uint32
	r := newPackReader(encoded, 0)
	for key := range r.keys() {
		value := r.skip()
		if replacement, ok := values[key]; ok {
			value = replacement
		}
		if value != nil {
			body = append(msgp.AppendString(body, key), value...)
			count++
		}
	}
	return append(msgp.AppendMapHeader(nil, count), body...)
}
