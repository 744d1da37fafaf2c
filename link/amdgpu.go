package link

func (e *emitter) checkChip() error { return nil }

func (e *emitter) fitAMDGPU() error { return nil }
