package bundle

import (
	"bytes"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/wire"
)

// Method is a way to compress a bundle.
type Method string

// The methods.
const (
	None Method = ""
	Zlib Method = "zlib"
	Zstd Method = "zstd"
)

// methods is indexed by the number in the header.
var methods = []Method{Zlib, Zstd}

// LastVersion is the newest version of the compressed header.
const LastVersion = 3

// Code for a dozen like chips compresses up to a hundred times.
const (
	inflateFactor = 512
	inflateFloor  = 256 << 20
)

// Budget bounds how much all the bundles of one file may inflate to.
type Budget struct{ left uint64 }

// NewBudget returns the budget for a file of the given size.
func NewBudget(size int) *Budget { return &Budget{inflateFloor + inflateFactor*uint64(size)} }

func (b *Bundle) spend(budget *Budget) error {
	if b.PlainSize > budget.left {
		return diag.Errorf(diag.Limit, "the bundle at offset %#x is said to inflate to %d bytes, and a file may inflate to %d MiB plus %d times its size; it is probably damaged, so copy or build it again", b.Offset, b.PlainSize, inflateFloor>>20, inflateFactor)
	}
	budget.left -= b.PlainSize
	return nil
}

func (b *Bundle) readHeader(r *wire.Reader, data []byte, budget *Budget) {
	r.Seek("compressed bundle", uint64(len(compressedMagic)))
	version, method := r.U16(), r.U16()
	if r.Err() != nil {
		return
	}
	if version < 1 || version > LastVersion || int(method) >= len(methods) {
		r.Fail(diag.Errorf(diag.Unsupported, "the compressed bundle at offset %#x has version %d and method %d, and only versions 1 to %d with zlib (0) or zstd (1) are known; a newer exelink may read it", b.Offset, version, method, LastVersion))
		return
	}
	b.Version, b.Method = int(version), methods[method]
	var total uint64
	if version > 1 {
		total = r.Word(version > 2)
	}
	b.PlainSize, b.hash = r.Word(version > 2), r.U64()
	headerSize := r.Pos()
	if version == 1 && r.Err() == nil {
		total = b.streamEnd(r, data, budget)
	}
	if total <= headerSize {
		r.Failf(0, "a total size of %d leaves no room for the contents", total)
	}
	if b.Raw = r.Slice("compressed bundle", 0, total); r.Err() == nil {
		b.stream = b.Raw[headerSize:]
	}
}

// streamEnd finds where the stream at r's cursor ends, as version 1 does not say.
func (b *Bundle) streamEnd(r *wire.Reader, data []byte, budget *Budget) uint64 {
	if b.Method == Zstd {
		skipFrames(r, data)
		return r.Pos()
	}
	if r.Fail(b.spend(budget)); r.Err() != nil {
		return 0
	}
	// The inflater takes no byte too many from a source that has ReadByte.
	source := bytes.NewReader(data[r.Pos():])
	r.Fail(b.inflateZlib(io.Discard, source))
	return uint64(len(data) - source.Len())
}

// skipFrames moves past zstd frames by their block headers, and returns the most
// that they can inflate to.
func skipFrames(r *wire.Reader, data []byte) (most uint64) {
	const runLength, compressed, blockLimit = 1, 2, 128 << 10
	for r.Len() > 0 {
		var h zstd.Header
		if h.Decode(data[r.Pos():]) != nil {
			break
		}
		r.Bytes(uint64(h.HeaderSize) + uint64(h.SkippableSize))
		for last := h.Skippable; !last && r.Err() == nil; {
			block := uint64(r.U16()) | uint64(r.U8())<<16
			size, inflated := block>>3, block>>3
			switch block >> 1 & 3 {
			case runLength:
				size = 1
			case compressed:
				inflated = blockLimit
			}
			r.Bytes(size)
			last, most = block&1 != 0, most+inflated
		}
		if h.HasCheckSum {
			r.U32()
		}
	}
	return most
}

func (b *Bundle) corruptf(format string, args ...any) error {
	return diag.Corruptf("compressed bundle", int64(b.Offset), format, args...)
}

func (b *Bundle) errPastSize() error {
	return b.corruptf("it inflates past its stated size of %d bytes", b.PlainSize)
}

func (b *Bundle) errShort() error {
	return b.corruptf("it inflates to less than its stated size of %d bytes", b.PlainSize)
}

// within says that err's offsets count in the inflated bundle.
func (b *Bundle) within(err error) error {
	return diag.Within(fmt.Sprintf("in the compressed bundle at offset %#x", b.Offset), err)
}

func (b *Bundle) inflateZlib(w io.Writer, source io.Reader) error {
	var n int64
	inflater, err := zlib.NewReader(source)
	if err == nil {
		n, err = io.Copy(w, io.LimitReader(inflater, int64(b.PlainSize)+1))
	}
	switch {
	case err != nil:
		return b.corruptf("its zlib stream cannot be read (%v)", err)
	case uint64(n) > b.PlainSize:
		return b.errPastSize()
	case uint64(n) < b.PlainSize:
		return b.errShort()
	}
	return nil
}

// The decoder starts no goroutine for DecodeAll, and stops at the buffer's capacity.
var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxWindow(1<<31))
})

func (b *Bundle) inflateZstd() ([]byte, error) {
	if skipFrames(wire.NewReader("", b.stream, 0), b.stream) < b.PlainSize {
		return nil, b.errShort()
	}
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	const slack = 64 // lets the decoder copy in whole words
	plain, err := decoder.DecodeAll(b.stream, make([]byte, 0, b.PlainSize+slack))
	switch {
	case errors.Is(err, zstd.ErrDecoderSizeExceeded), err == nil && uint64(len(plain)) > b.PlainSize:
		return nil, b.errPastSize()
	case err != nil:
		return nil, b.corruptf("its zstd stream cannot be read (%v)", err)
	case uint64(len(plain)) < b.PlainSize:
		return nil, b.errShort()
	}
	return plain, nil
}

func (b *Bundle) inflate(budget *Budget) (plain []byte, err error) {
	if err := b.spend(budget); err != nil {
		return nil, err
	}
	const bestZlibRatio = 1032
	switch {
	case b.Method == Zstd:
		plain, err = b.inflateZstd()
	case b.PlainSize/bestZlibRatio > uint64(len(b.stream)):
		err = b.errShort()
	default:
		buffer := bytes.NewBuffer(make([]byte, 0, b.PlainSize+bytes.MinRead+1))
		err = b.inflateZlib(buffer, bytes.NewReader(b.stream))
		plain = buffer.Bytes()
	}
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(plain, []byte(compressedMagic)):
		return nil, diag.Errorf(diag.Limit, "the compressed bundle at offset %#x nests another directly inside it, a depth that no HIP runtime reads; compress it only once", b.Offset)
	case !bytes.HasPrefix(plain, []byte(plainMagic)):
		return nil, b.corruptf("what it inflates to is no bundle")
	}
	return plain, nil
}

func hashOf(plain []byte) uint64 {
	sum := md5.Sum(plain)
	return le.Uint64(sum[:])
}

// CheckHash holds a compressed bundle against the hash in its header. Loaders ignore
// it, but clang's zstd streams have no checksum of their own.
func (b *Bundle) CheckHash(budget *Budget) error {
	if b.Method == None {
		return nil
	}
	plain, err := b.inflate(budget)
	if err == nil && b.hash != 0 && hashOf(plain) != b.hash { // zero is how a writer leaves it out
		return diag.Errorf(diag.Invalid, "the compressed bundle at offset %#x does not match its hash, so it was damaged or patched after compiling; copy or build it again", b.Offset)
	}
	return err
}
