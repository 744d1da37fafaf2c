// Command embedded carries a merged executable inside itself. Run go generate first.
package main

import (
	_ "embed"
	"os"
)

//go:generate exelink merge --strip kernels/a.rocm kernels/b.rocm -o kernels.rocm

//go:embed kernels.rocm
var kernels []byte

func main() {
	// A real program would hand the bytes to its GPU runtime.
	if _, err := os.Stdout.Write(kernels); err != nil {
		os.Exit(1)
	}
}
