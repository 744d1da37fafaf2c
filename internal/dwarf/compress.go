package dwarf

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/elfedit"
)

// An input's debug sections may inflate to this much. Real ones shrink by a
// factor of 3 to 10.
const (
	inflationFactor = 64
	inflationFloor  = 16 << 20
)

func isCompressed(s *elfedit.Section) bool {
	return s.Flags&elf.SHF_COMPRESSED != 0 || strings.HasPrefix(s.Name, ".zdebug_") && bytes.HasPrefix(s.Data, []byte("ZLIB"))
}

// inflate returns a section's contents, which may have at most limit bytes if
// they are compressed.
func inflate(s *elfedit.Section, limit uint64) ([]byte, error) {
	if !isCompressed(s) {
		return s.Data, nil
	}
	r := s.Reader()
	method, size := elf.CompressionType(r.U32()), uint64(0)
	if s.Flags&elf.SHF_COMPRESSED != 0 {
		r.Skip(4)
		size = r.U64()
		r.Skip(8)
	} else if field := r.Bytes(8); field != nil {
		method, size = elf.COMPRESS_ZLIB, binary.BigEndian.Uint64(field)
	}
	stream := r.Bytes(r.Len())
	if r.Err() != nil {
		return nil, r.Err()
	}
	if size > limit {
		return nil, diag.Errorf(diag.Limit, "%s claims to inflate to %d bytes, over %d times what is stored; build the file again without compression", s.Name, size, inflationFactor)
	}
	data, err := decompress(method, stream, size)
	if err != nil {
		return nil, s.Corruptf(0, "it does not inflate to %d bytes (%v)", size, err)
	}
	return data, nil
}

func decompress(method elf.CompressionType, stream []byte, size uint64) ([]byte, error) {
	var plain io.Reader
	switch method {
	case elf.COMPRESS_ZLIB:
		z, err := zlib.NewReader(bytes.NewReader(stream))
		if err != nil {
			return nil, err
		}
		plain = z
	case elf.COMPRESS_ZSTD:
		z, err := zstd.NewReader(bytes.NewReader(stream), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(max(size, inflationFloor)))
		if err != nil {
			return nil, err
		}
		defer z.Close()
		plain = z
	default:
		return nil, errors.New("the method is neither zlib nor zstd")
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(plain, data); err != nil {
		return nil, err
	}
	// Reading on is what checks the checksum.
	if extra, err := io.CopyN(io.Discard, plain, 1); extra > 0 {
		return nil, errors.New("there is more")
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return data, nil
}

// deflate compresses a section with zlib, which every reader knows.
func deflate(s *elfedit.Section) error {
	header := le.AppendUint64(nil, uint64(elf.COMPRESS_ZLIB))
	out := bytes.NewBuffer(le.AppendUint64(le.AppendUint64(header, uint64(len(s.Data))), s.Align))
	z := zlib.NewWriter(out)
	_, err := z.Write(s.Data)
	err = errors.Join(err, z.Close())
	s.Data, s.Flags, s.Align = out.Bytes(), s.Flags|elf.SHF_COMPRESSED, 8
	return err
}
