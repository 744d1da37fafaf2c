package link

import (
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/ir"
)

// formatForRuntime returns the format in which an IREE release loads x. The wanted
// format may be empty, a name, or a name with a revision.
func formatForRuntime(_ *ir.Executable, _ ir.Format, runtime string) (ir.Format, error) {
	return "", diag.Errorf(diag.Unsupported, "release %s is not known yet; name the revision with --to", runtime)
}

// refusesDynamicShared reports whether an IREE release refuses HIP1 exports that
// ask for dynamic shared memory. It is false for "".
func refusesDynamicShared(string) bool { return false }
