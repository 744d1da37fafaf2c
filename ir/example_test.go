package ir_test

import (
	"errors"
	"fmt"

	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

func ExampleFormat_Name() {
	fmt.Println(ir.Format("rocm@2024-03").Name())
	// Output: rocm
}

func ExampleError() {
	_, err := link.Decode(nil, &link.DecodeOptions{Origin: "a.rocm"})
	fmt.Println(errors.Is(err, ir.ErrFormat))
	fmt.Println(err)
	// Output:
	// true
	// a.rocm: the file is empty; check the step that should have written it
}
