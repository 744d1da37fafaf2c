//go:build !linux

package files

import "io"

func writePieces(w io.Writer, pieces [][]byte) error { return writeEach(w, pieces) }
