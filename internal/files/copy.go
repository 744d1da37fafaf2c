package files

import (
	"errors"
	"io"
	"os"
	"unsafe"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/parallel"
)

// copyFrom is the size from which a piece of a mapped input is copied from its file.
const copyFrom = 1 << 20

// writeFile is writePieces, except that it has the system copy long runs of an input
// from file to file. So gigabytes of weights are never even mapped in.
func (s *Set) writeFile(f *os.File, pieces [][]byte) error {
	start := 0
	for i, piece := range pieces {
		source := s.openAt(piece)
		if source == nil {
			continue
		}
		err := writePieces(f, pieces[start:i])
		if err == nil {
			_, err = io.CopyN(f, source, int64(len(piece)))
		}
		_ = source.Close() // it was only read
		if errors.Is(err, io.EOF) {
			return diag.In(source.Name(), parallel.ErrShrunk)
		} else if err != nil {
			return err
		}
		start = i + 1
	}
	return writePieces(f, pieces[start:])
}

// openAt returns the input that a long piece is part of, at the piece's start, or nil.
func (s *Set) openAt(piece []byte) *os.File {
	if len(piece) < copyFrom {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, in := range s.inputs {
		offset := uintptr(unsafe.Pointer(&piece[0])) - uintptr(unsafe.Pointer(unsafe.SliceData(in.mapping)))
		if offset >= uintptr(len(in.mapping)) {
			continue
		}
		f, err := os.Open(in.path)
		if err != nil {
			return nil
		}
		if info, err := f.Stat(); err == nil && os.SameFile(info, in.info) {
			if _, err := f.Seek(int64(offset), io.SeekStart); err == nil {
				return f
			}
		}
		_ = f.Close() // the path leads elsewhere by now, but the mapping is still good
	}
	return nil
}
