package inspect

import (
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/ir"
)

// CheckRuntime says whether an IREE release can load the file.
func CheckRuntime(_ []byte, release string) ([]ir.Notice, error) {
	return nil, diag.Errorf(diag.Unsupported, "release %s is not known yet; leave out --runtime", release)
}
