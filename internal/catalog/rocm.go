package catalog

import (
	"github.com/exelink/exelink/formats/rocm"
	"github.com/exelink/exelink/ir"
)

var rocmRows = func() []Row {
	codec := &Codec{rocm.Identify, rocm.Decode, rocm.Encode}
	code, codeOrSPIRV := []ir.Kind{ir.HSACO}, []ir.Kind{ir.HSACO, ir.Opaque}
	old, hip, amd := []string{".rocm"}, []string{".hip1"}, []string{".amd1"}
	return []Row{
		{Format: rocm.ROCM202105, Summary: "IREE for HIP: names, block sizes, one code object", Extensions: old, Kinds: code, Codec: codec},
		{Format: rocm.ROCM202310, Summary: "adds dynamic shared memory", Extensions: old, Kinds: code, Codec: codec},
		{Format: rocm.ROCM202402, Summary: "adds source locations", Extensions: old, Kinds: code, Codec: codec},
		{Format: rocm.ROCM202403, Summary: "adds stage locations and sources", Extensions: old, Kinds: code, Default: true, Codec: codec},
		{Format: rocm.HIP202408, Summary: "IREE for HIP: a list of code objects", Extensions: hip, Kinds: codeOrSPIRV, ManyImages: true, Codec: codec},
		{Format: rocm.HIP202511, Summary: "adds the 64-byte header", Extensions: hip, Kinds: codeOrSPIRV, ManyImages: true, Default: true, Codec: codec},
		{Format: rocm.AMD202410, Summary: "IREE for HSA: one code object", Extensions: amd, Kinds: code, Codec: codec},
		{Format: rocm.AMD202501, Summary: "names end in .kd", Extensions: amd, Kinds: code, Codec: codec},
		{Format: rocm.AMD202511, Summary: "adds the 64-byte header and the chip", Extensions: amd, Kinds: code, Default: true, Codec: codec},
		{Format: rocm.HSACO, Summary: "an AMDGPU code object, versions 3 to 6", Extensions: []string{".hsaco", ".co"}, Kinds: code, Bare: true, Default: true, Codec: codec},
	}
}()
