package acl

import (
	"slices"
	"strings"

	"github.com/exelink/exelink/internal/bif"
	"github.com/exelink/exelink/internal/diag"
)

// Target is a chip under one architecture.
type Target struct {
	_            [0]func()
	Architecture string // "amdil", "amdil64", "hsail", "hsail64", "x86" or "x86-64"
	Family, Chip string // "VI" and "Ellesmere"; empty if they are not known
	GFX          string // today's name, "gfx803"; empty before GCN
	// ID is the chip's e_flags in BIF 3.x, as drivers of late 2017 numbered them.
	ID uint32
}

func targetOf(t bif.Target) Target {
	target := Target{Architecture: t.Architecture.Name, Family: t.Chip.Family, Chip: t.Chip.Name, GFX: t.Chip.GFX}
	if len(t.IDs) > 0 {
		target.ID = t.IDs[0]
	}
	return target
}

// Targets lists the chips of each architecture.
func Targets() []Target {
	var all []Target
	for _, t := range bif.Targets() {
		all = append(all, targetOf(t))
	}
	return all
}

// LookupTarget finds a chip by its own name or else by today's, in either case.
func LookupTarget(architecture, chip string) (Target, error) {
	t, err := bif.LookupTarget(architecture, chip)
	return targetOf(t), err
}

// LookupTargetID finds a chip by its ID.
func LookupTargetID(architecture string, id uint32) (Target, error) {
	for _, t := range bif.Targets() {
		if strings.EqualFold(t.Architecture.Name, architecture) && slices.Contains(t.IDs, id) {
			target := targetOf(t)
			target.ID = id
			return target, nil
		}
	}
	return Target{}, diag.Errorf(diag.NotFound, "the architecture %q has no chip with the id %d; `exelink targets` lists them", architecture, id)
}
