package catalog

import (
	"crypto/sha256"

	"github.com/exelink/exelink/internal/amdgpu"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/native"
	"github.com/exelink/exelink/ir"
)

// Linker returns the linker for a kind of image.
func Linker(kind ir.Kind) *native.Linker {
	switch kind {
	case ir.HSACO:
		return &amdgpu.Linker
	case ir.SPIRV:
		return spirvLinker
	case ir.AMDIL, ir.CPU, ir.HSAILOld, ir.HSAILCO:
		return bifLinker
	}
	return &opaqueLinker
}

// opaqueLinker carries code that it cannot read.
var opaqueLinker = native.Linker{
	Link: func(x *ir.Executable, _ native.Strip) (native.Linked, []ir.Notice, error) {
		return native.Linked{}, nil, errOpaque(x.Images[0], "linked")
	},
	Drop: func(image *ir.Image) ([]byte, []ir.Notice, error) {
		return image.Data, []ir.Notice{diag.Notef("bytes-kept", image.Origin, "the %s image keeps the bytes of its dropped entries", image.Target)}, nil
	},
	Rename: func(image *ir.Image, _ map[native.Key]string) ([]byte, []ir.Notice, error) {
		return nil, nil, errOpaque(image, "renamed in")
	},
	Strip: func(image *ir.Image, _ native.Strip) ([]byte, []ir.Notice, error) {
		return image.Data, []ir.Notice{diag.Warnf("not-inspected", image.Origin, "could not look inside the %s image, which may still hold paths", image.Target)}, nil
	},
	Fingerprints: func(image *ir.Image, keys []native.Key) ([]native.Fingerprint, error) {
		prints, sum := make([]native.Fingerprint, len(keys)), sha256.Sum256(image.Data)
		for i := range prints {
			prints[i].Sum = sum
		}
		return prints, nil
	},
	Verify: func(*ir.Image, []ir.Entry) error { return nil },
	Survey: func(*ir.Image) (native.Survey, error) { return native.Survey{}, nil },
}

func errOpaque(image *ir.Image, verb string) error {
	return diag.FileErrorf(diag.Unsupported, image.Origin, "the image holds %s code that the HIP runtime compiles, which cannot be %s; compile the program for a chip instead", image.Target, verb)
}
