package spirv_test

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"github.com/exelink/exelink/formats/spirv"
)

// A launcher learns what to bind, and which values to specialize with.
func ExampleDecode() {
	data, err := os.ReadFile("../../testdata/iree/scale3.spve")
	if err != nil {
		log.Fatal(err)
	}
	x, err := spirv.Decode(data, spirv.Identify(data))
	if err != nil {
		log.Fatal(err)
	}
	e := x.Entries[0]
	fmt.Println(x.Format, e.Name, e.Workgroup)
	for _, r := range e.Resources {
		fmt.Println(r.Set, r.Binding, r.Kind)
	}
	fmt.Println("constant", e.SpecConstants[0].ID, "is", e.SpecConstants[0].Value)
	// Output:
	// spve@2019-10 scale [4 1 1]
	// 0 0 storage_buffer
	// 0 1 storage_buffer
	// 0 2 storage_buffer
	// constant 100 is 3
}

// An executable of 2024 gets the header that today's runtime asks for.
func ExampleEncode() {
	data, err := os.ReadFile("../../testdata/iree/a.bare.vk1")
	if err != nil {
		log.Fatal(err)
	}
	x, err := spirv.Decode(data, spirv.VKE202408)
	if err != nil {
		log.Fatal(err)
	}
	var out bytes.Buffer
	if err := spirv.Encode(&out, x, spirv.VKE202605); err != nil {
		log.Fatal(err)
	}
	fmt.Println(spirv.Identify(out.Bytes()))
	// Output: vke1@2026-05
}
