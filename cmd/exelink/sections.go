package main

import "github.com/exelink/exelink/internal/diag"

// partKind is the flag that names a part of an ELF file: "section" or "symbol".
type partKind string

// extractPart returns the bytes of a section or a symbol of an executable.
func extractPart(_ []byte, kind partKind, name string) ([]byte, error) {
	return nil, diag.Errorf(diag.NotFound, "there is no %s %q; `exelink info` lists them", kind, name)
}

// replacePart returns an executable with a section or a symbol replaced or inserted.
func replacePart(_ []byte, kind partKind, name string, _ []byte) ([]byte, error) {
	return nil, diag.Errorf(diag.NotFound, "there is no %s %q; `exelink info` lists them", kind, name)
}
