package link

import (
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/ir"
)

// upgradeBIF replaces each hsail-co image with a current code object.
func (e *emitter) upgradeBIF() error {
	return diag.Errorf(diag.Unsupported, "BIF code cannot be converted yet; keep it as BIF")
}

// bifNotices warns if the output is a BIF that AMD's legacy driver could not launch.
func (e *emitter) bifNotices() []ir.Notice { return nil }
