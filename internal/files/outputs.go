package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/exelink/exelink/internal/diag"
)

// Output collects what is to be written. Nothing touches the disk before Commit.
type Output struct {
	Path string
	// Like names a file whose permission to execute a new output inherits.
	Like   string
	pieces [][]byte
	report bool
}

// Write copies p.
func (o *Output) Write(p []byte) (int, error) {
	o.pieces = append(o.pieces, bytes.Clone(p))
	return len(p), nil
}

// WritePieces borrows the pieces of a wire.Rope.
func (o *Output) WritePieces(pieces [][]byte) error {
	o.pieces = append(o.pieces, pieces...)
	return nil
}

// NewOutput returns an output that borrows data.
func NewOutput(path string, data []byte) *Output {
	return &Output{Path: path, pieces: [][]byte{data}}
}

// NewReport is NewOutput for a file about the inputs, which must not replace one.
func NewReport(path string, data []byte) *Output {
	return &Output{Path: path, pieces: [][]byte{data}, report: true}
}

// replacement is a finished temporary file beside the file that it will replace.
type replacement struct{ name, temporary, target string }

// Commit writes every output beside its destination, and only then renames them
// all. Links are followed, modes are kept, and devices and pipes are written to
// directly.
func (s *Set) Commit(outputs ...*Output) error {
	var replacements []replacement
	var streams []*Output
	if err := checkDistinct(outputs); err != nil {
		return err
	}
	defer s.removeStaged()
	for _, o := range outputs {
		old, err := os.Stat(o.Path)
		switch {
		case o.Like == o.Path && o.Path != Standard && err == nil && old.Mode()&fs.ModeNamedPipe != 0:
			return diag.FileErrorf(diag.Usage, o.Path, "a pipe cannot be edited in place; name the output with -o")
		case IsStandardOutput(o.Path) || o.Path == standardError || err == nil && !old.Mode().IsRegular() && !old.IsDir():
			streams = append(streams, o)
		case err == nil && old.IsDir():
			return diag.FileErrorf(diag.IO, o.Path, "this is a folder; name a file in it")
		case o.report && err == nil && s.isInput(old):
			return diag.FileErrorf(diag.Usage, o.Path, "this is an input, and a report would replace it; name another file")
		default:
			r, err := s.stage(o, old)
			if err != nil {
				return explain(o.Path, "write", err)
			}
			replacements = append(replacements, r)
		}
	}
	for _, o := range streams {
		if err := s.stream(o); err != nil {
			return explain(o.Path, "write", err)
		}
	}
	if err := s.CheckMapped(); err != nil {
		return err
	}
	s.releaseForRename()
	return s.rename(replacements)
}

func (s *Set) stream(o *Output) error {
	if IsStandardOutput(o.Path) {
		return writePieces(s.Stdout, o.pieces)
	}
	if o.Path == standardError {
		return writePieces(s.Stderr, o.pieces)
	}
	f, err := os.OpenFile(o.Path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(writePieces(f, o.pieces), f.Close())
}

// stage writes o to a temporary file. old describes what it replaces, or is nil.
func (s *Set) stage(o *Output, old fs.FileInfo) (replacement, error) {
	r := replacement{name: o.Path}
	var err error
	if r.target, err = followLinks(o.Path); err != nil {
		return r, err
	}
	precious := old != nil && s.isInput(old)
	if precious {
		// A rename needs only the folder's permission, but the file's says what its owner wants.
		if f, err := os.OpenFile(r.target, os.O_WRONLY, 0); errors.Is(err, fs.ErrPermission) {
			return r, err
		} else if err == nil {
			_ = f.Close() // nothing was written
		}
	}
	folder, _ := filepath.Split(r.target)
	r.temporary = fmt.Sprintf("%s.exelink-%016x.tmp", folder, rand.Uint64())
	f, err := s.create(r.temporary, newMode(o, old))
	if err != nil {
		return r, err
	}
	err = s.writeFile(f, o.pieces)
	if err == nil && old != nil {
		keepOwner(f, old)
		_ = f.Chmod(old.Mode()) // some file systems have no modes
	}
	// Only the sole copy of something is worth a sync, which costs more than the link.
	if err == nil && precious {
		err = f.Sync()
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	return r, err
}

func newMode(o *Output, old fs.FileInfo) fs.FileMode {
	if old != nil {
		return 0o600 // until it has the old file's owner
	}
	if o.Like != "" {
		if like, err := os.Stat(o.Like); err == nil && like.Mode().IsRegular() {
			return 0o666 | like.Mode()&0o111
		}
	}
	return 0o666
}

var errInterrupted = diag.Errorf(diag.IO, "interrupted, so nothing was changed; run the command again")

func (s *Set) create(path string, mode fs.FileMode) (*os.File, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.abandoned {
		return nil, errInterrupted
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		if s.staged == nil {
			s.staged = map[string]bool{}
		}
		s.staged[path] = true
	}
	return f, err
}

func (s *Set) rename(replacements []replacement) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.abandoned {
		return errInterrupted
	}
	for _, r := range replacements {
		if err := os.Rename(r.temporary, r.target); err != nil {
			return explain(r.name, "write", err)
		}
		delete(s.staged, r.temporary)
	}
	return nil
}

func (s *Set) removeStaged() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for path := range s.staged {
		_ = os.Remove(path) // there is nothing else to try
	}
	clear(s.staged)
}

// Abandon removes the temporary files and makes every later Commit fail.
// It is for a signal handler.
func (s *Set) Abandon() {
	s.mutex.Lock()
	s.abandoned = true
	s.mutex.Unlock()
	s.removeStaged()
}

// writeEach is writePieces for any writer. It joins small pieces.
func writeEach(w io.Writer, pieces [][]byte) error {
	buffered := bufio.NewWriterSize(w, 256<<10)
	for _, p := range pieces {
		if _, err := buffered.Write(p); err != nil {
			return err
		}
	}
	return buffered.Flush()
}
