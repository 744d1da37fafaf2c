package link_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

func mustDecode(name string) *ir.Executable {
	data, err := os.ReadFile("../testdata/" + name)
	if err != nil {
		log.Fatal(err)
	}
	x, err := link.Decode(data, &link.DecodeOptions{Origin: name})
	if err != nil {
		log.Fatal(err)
	}
	return x
}

func Example() {
	merged, _, err := link.Merge([]*ir.Executable{mustDecode("iree/a.rocm"), mustDecode("iree/b.rocm")}, nil)
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if _, err := link.Emit(context.Background(), &file, merged, &link.EmitOptions{Strip: &link.StripOptions{Sources: true}}); err != nil {
		log.Fatal(err)
	}
	written, err := link.Decode(file.Bytes(), nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(written.Format, len(written.Images), "image")
	for ordinal, e := range written.Entries {
		fmt.Println(ordinal, e.Name, e.Workgroup)
	}
	// Output:
	// rocm@2024-03 1 image
	// 0 add_dispatch_0_elementwise_4_f32 [128 1 1]
	// 1 mul_dispatch_0_elementwise_4_f32 [128 1 1]
}

func ExampleMerge_refusal() {
	_, _, err := link.Merge([]*ir.Executable{mustDecode("iree/a.rocm"), mustDecode("amdgpu/gfx942.hsaco")}, nil)
	if refusal, ok := errors.AsType[*ir.Error](err); ok {
		fmt.Println(refusal.Code, refusal.File)
	}
	// Output: target-mismatch amdgpu/gfx942.hsaco
}

func ExampleRename() {
	x, _, err := link.Rename(mustDecode("amdgpu/shared.hsaco"), map[string]string{"k_one": "k_two", "k_two": "k_one"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Entries[0].Name, x.Entries[1].Name)
	// Output: k_two k_one
}
