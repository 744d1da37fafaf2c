package rocm_test

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"github.com/exelink/exelink/formats/rocm"
)

// A launcher learns each kernel's name and block size, and gets its code object.
func ExampleDecode() {
	data, err := os.ReadFile("../../testdata/iree/a.rocm")
	if err != nil {
		log.Fatal(err)
	}
	x, err := rocm.Decode(data, rocm.Identify(data))
	if err != nil {
		log.Fatal(err)
	}
	for ordinal, e := range x.Entries {
		fmt.Println(ordinal, e.Name, e.Workgroup, e.Image.Target)
	}
	// Output: 0 add_dispatch_0_elementwise_4_f32 [128 1 1] gfx90a
}

// An old executable gets the wrapper that today's runtime loads.
func ExampleEncode() {
	data, err := os.ReadFile("../../testdata/iree/a.rocm")
	if err != nil {
		log.Fatal(err)
	}
	x, err := rocm.Decode(data, rocm.ROCM202403)
	if err != nil {
		log.Fatal(err)
	}
	var out bytes.Buffer
	if err := rocm.Encode(&out, x, rocm.HIP202511); err != nil {
		log.Fatal(err)
	}
	fmt.Println(rocm.Identify(out.Bytes()))
	// Output: hip1@2025-11
}
