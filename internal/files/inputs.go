// Package files reads the command's inputs and replaces its outputs, so that a
// file is always wholly old or wholly new. It knows nothing of their contents.
package files

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/edsrzf/mmap-go"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/parallel"
)

const (
	// Standard is the name of standard input and output.
	Standard = "-"
	// mapFrom is the size from which mapping a file costs less than reading it.
	mapFrom = 256 << 10
	// maxStream bounds what is read from a pipe or device, which may never end.
	maxStream = 1 << 30
)

// Set is the files of one run. Its methods may be called side by side.
type Set struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	mutex     sync.Mutex
	inputs    []input
	stdinUsed bool
	staged    map[string]bool // temporary files
	abandoned bool
}

type input struct {
	path    string
	info    fs.FileInfo
	mapping mmap.MMap
}

// Read returns a file's contents, which must not be written to.
func (s *Set) Read(path string) ([]byte, error) {
	if path == Standard {
		return s.readStdin()
	}
	f, err := open(path)
	if err != nil {
		return nil, explain(path, "read", err)
	}
	defer f.Close()
	in := input{path: path}
	if in.info, err = f.Stat(); err != nil {
		return nil, explain(path, "read", err)
	}
	var data []byte
	switch size := in.info.Size(); {
	case in.info.IsDir():
		return nil, diag.FileErrorf(diag.IO, path, "this is a folder; name the files in it")
	case !in.info.Mode().IsRegular() || size == 0:
		data, err = readStream(f)
	default:
		if size >= mapFrom {
			in.mapping, _ = mmap.Map(f, mmap.RDONLY, 0) // some file systems can only be read
		}
		if data = in.mapping; data == nil {
			data = make([]byte, size)
			_, err = io.ReadFull(f, data)
		}
	}
	if err != nil {
		return nil, explain(path, "read", err)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.inputs = append(s.inputs, in)
	return data, nil
}

func (s *Set) readStdin() ([]byte, error) {
	s.mutex.Lock()
	used := s.stdinUsed
	s.stdinUsed = true
	s.mutex.Unlock()
	if used {
		return nil, diag.Errorf(diag.Usage, "standard input can be read only once; name a file for the other input")
	}
	data, err := readStream(s.Stdin)
	return data, explain(Standard, "read", err)
}

func readStream(r io.Reader) ([]byte, error) {
	var chunks [][]byte
	for total, size := 0, 64<<10; total < maxStream; size = min(2*size, 16<<20) {
		chunk := make([]byte, size)
		n, err := io.ReadFull(r, chunk)
		chunks, total = append(chunks, chunk[:n]), total+n
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return bytes.Join(chunks, nil), nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, diag.Errorf(diag.Limit, "a pipe or device may supply at most %d GiB; save the data to a file, and name that", maxStream>>30)
}

// Paths returns the names of the regular files read so far, sorted.
func (s *Set) Paths() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var paths []string
	for _, in := range s.inputs {
		if in.info.Mode().IsRegular() {
			paths = append(paths, in.path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// CheckMapped returns an error if a mapped input has changed since it was opened.
// What was read from it may then be a mix of old bytes, new bytes and zeros.
func (s *Set) CheckMapped() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, in := range s.inputs {
		if in.mapping == nil {
			continue
		}
		now, err := os.Stat(in.path)
		if err == nil && os.SameFile(now, in.info) && (now.Size() != in.info.Size() || !now.ModTime().Equal(in.info.ModTime())) {
			return diag.In(in.path, parallel.ErrShrunk)
		}
	}
	return nil
}

// isInput reports whether an existing file has been read.
func (s *Set) isInput(info fs.FileInfo) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.ContainsFunc(s.inputs, func(in input) bool { return os.SameFile(in.info, info) })
}

// releaseForRename unmaps the inputs on Windows, which cannot replace a mapped file.
func (s *Set) releaseForRename() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for i := range s.inputs {
		if in := &s.inputs[i]; runtime.GOOS == "windows" && in.mapping != nil {
			_ = in.mapping.Unmap() // the rename reports what matters
		}
	}
}
