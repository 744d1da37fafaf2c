package amdgpu

import (
	"slices"

	"github.com/exelink/exelink/internal/diag"
)

// keepNeededInputs leaves out the inputs that nothing in the output could use.
func (l *linker) keepNeededInputs() {
	var needed, idle []*input
	for _, in := range l.inputs {
		if in.needed = l.alone || in.neededInItself(); in.needed {
			needed = append(needed, in)
		} else {
			idle = append(idle, in)
		}
	}
	if len(idle) == 0 {
		return
	}
	l.chooseWinners(slices.Concat(needed, idle))
	for _, in := range idle {
		// Only its kernels were folded away; the host may still ask for its other symbols.
		if !in.optional && l.winsAnySymbol(in) || len(needed) == 0 {
			in.needed, needed = true, append(needed, in)
		}
	}
	for i := 0; i < len(needed); i++ {
		for _, r := range needed[i].relas {
			if supplier := l.bind(needed[i], r.Symbol).in; !supplier.needed {
				supplier.needed, needed = true, append(needed, supplier)
			}
		}
	}
	l.inputs = slices.DeleteFunc(l.inputs, func(in *input) bool {
		if !in.needed {
			l.notices = append(l.notices, diag.Notef("input-removed", in.origin, "nothing needs its code object, so none of its bytes are in the output"))
		}
		return !in.needed
	})
}

func (in *input) neededInItself() bool {
	if !in.optional && (!slices.Contains(in.fates, dropped) || slices.Contains(in.fates, listed)) {
		return true
	}
	// A constructor can set a variable that another input reads.
	constructs := slices.ContainsFunc(in.kernels, func(k kernel) bool { return !k.launchable() })
	for i := 0; constructs && i < len(in.relas); i++ {
		if s := &in.symbols[in.relas[i].Symbol]; in.relas[i].Symbol != 0 && (undefined(s) || weak(s)) {
			return true
		}
	}
	return false
}

func (l *linker) winsAnySymbol(in *input) bool {
	for i := range in.symbols {
		if s := &in.symbols[i]; in.exports(i) && l.winners[s.Name].in == in && !marker(s) {
			return true
		}
	}
	return false
}
