package judge

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"testing"
)

// Emulation is a run of AMD machine code, for a gfx8 or gfx9 chip, in testdata/judges/runkernel.
type Emulation struct {
	// File is the path of a code object. It may be empty if Image and Chip are given.
	File string
	// Image is the path of a memory image relocated to ImageBase, such as Loaded.Image.
	// Without it the emulator loads File itself.
	Image string
	// Chip, such as gfx803, overrides File's.
	Chip    string
	Buffers [][]byte
	// Launches run in order, on the same image and buffers.
	Launches []Launch
}

// ImageBase is the address of an emulation's image.
const ImageBase = 0x7f00_0000_0000

// Launch is one dispatch of a kernel.
type Launch struct {
	// Kernel is the name of a kernel of File. If it is empty, Header is the offset
	// in the image of a legacy kernel's amd_kernel_code_t.
	Kernel string
	Header uint64
	// Args is the argument segment, hidden arguments included.
	Args []byte
	// Pointers maps an offset in Args to the index of the buffer whose address goes there.
	Pointers map[int]int
	// Groups and Workgroup count a zero as one.
	Groups, Workgroup [3]uint32
	DynamicShared     uint32
}

// TryEmulate returns the buffers as the last launch left them. An access outside
// a buffer is an error, and so is an instruction that the emulator lacks.
func TryEmulate(t testing.TB, e Emulation) ([][]byte, error) {
	t.Helper()
	request, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	stdout, stderr, ok := Try(t, "runkernel", Write(t, "request.json", request))
	if !ok {
		return nil, errors.New(stderr)
	}
	var buffers [][]byte
	err = json.Unmarshal([]byte(stdout), &buffers)
	return buffers, err
}

// Emulate is TryEmulate for a run that must succeed.
func Emulate(t testing.TB, e Emulation) [][]byte {
	t.Helper()
	buffers, err := TryEmulate(t, e)
	if err != nil {
		t.Fatalf("the emulator failed on %s%s: %v", e.File, e.Image, err)
	}
	return buffers
}

// RunKernels runs each kernel(out) in turn on four lanes, and returns out[0] to out[3].
// The image may be empty, as in an Emulation.
func RunKernels(t testing.TB, file, image string, kernels ...string) (out [4]uint32) {
	t.Helper()
	e := Emulation{File: file, Image: image, Buffers: [][]byte{make([]byte, 4096)}}
	for _, kernel := range kernels {
		e.Launches = append(e.Launches, Launch{Kernel: kernel, Args: make([]byte, 512), Pointers: map[int]int{0: 0}, Workgroup: [3]uint32{4}})
	}
	data := Emulate(t, e)[0]
	for i := range out {
		out[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	return out
}
