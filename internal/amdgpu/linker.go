package amdgpu

import "github.com/exelink/exelink/internal/native"

// Linker edits code objects.
var Linker = native.Linker{
	Outline:    outline,
	Compatible: compatible,
}
