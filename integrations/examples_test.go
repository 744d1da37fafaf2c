package integrations

import "testing"

func TestMake(t *testing.T) {
	s := newShell(t, "make")
	s.run(`cp "$ROOT/integrations/make/Makefile" . && make`, "exelink merge")
	s.hasBothKernels("kernels.rocm")
	s.run("make", "up to date")
}

func TestGoGenerate(t *testing.T) {
	s := newShell(t)
	s.run(`cp "$ROOT"/integrations/go-generate/* . && go generate && go run . > embedded.rocm`)
	s.hasBothKernels("embedded.rocm")
}
