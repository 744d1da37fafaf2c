package amdgpu

import "github.com/exelink/exelink/internal/native"

// Linker edits code objects.
var Linker = native.Linker{
	Outline:      outline,
	Compatible:   compatible,
	Imports:      imports,
	Link:         link,
	Drop:         drop,
	Rename:       rename,
	Strip:        stripImage,
	Fingerprints: fingerprints,
	Verify:       verify,
	Survey:       survey,
}
