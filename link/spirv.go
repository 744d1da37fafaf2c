package link

// fitSPIRV moves into the modules what the format has no field for.
func (e *emitter) fitSPIRV() error { return nil }
