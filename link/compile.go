package link

import "github.com/exelink/exelink/internal/diag"

// compileSPIRV replaces each SPIR-V image with code objects for its entries.
func (e *emitter) compileSPIRV() error {
	return diag.Errorf(diag.Unsupported, "SPIR-V cannot be compiled yet; keep it as SPIR-V")
}
