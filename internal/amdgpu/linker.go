package amdgpu

import (
	"github.com/exelink/exelink/internal/native"
	"github.com/exelink/exelink/ir"
)

// Linker edits code objects.
var Linker = native.Linker{
	Outline:    outline,
	Compatible: compatible,
	Survey:     func(*ir.Image) (native.Survey, error) { return native.Survey{}, nil },
}
