package link

import (
	"bytes"
	"debug/elf"
	"slices"
	"strconv"

	"github.com/exelink/exelink/formats/rocm"
	"github.com/exelink/exelink/internal/amdgpu"
	"github.com/exelink/exelink/internal/container/bundle"
	"github.com/exelink/exelink/internal/container/hostelf"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/elfedit"
)

// maxNesting is how many bundles may lie one inside another. Compilers nest none.
const maxNesting = 4

// fatBinary is the bundles of a file, or of an entry that holds more bundles.
type fatBinary struct {
	bundles []*bundle.Bundle
	budget  *bundle.Budget
	inHost  bool
	depth   int
	outer   *Member // the entry that holds the bundles, if any
	packed  bool    // whether that entry is compressed
}

func openFatBinary(data []byte) (f *fatBinary, err error) {
	f = &fatBinary{budget: bundle.NewBudget(len(data)), inHost: !bundle.Is(data), depth: 1}
	if f.inHost {
		f.bundles, err = hostelf.Bundles(data, f.budget)
	} else {
		f.bundles, err = bundle.Split(data, 0, f.budget)
	}
	return f, err
}

// inside opens a member of bundle i that is itself a bundle.
func (f *fatBinary) inside(i int, m Member) (inner *fatBinary, err error) {
	if f.depth == maxNesting {
		return nil, diag.Errorf(diag.Limit, "member %s nests bundles to a depth of over %d; no compiler writes that, so build the file again", m.Name, maxNesting)
	}
	inner = &fatBinary{budget: f.budget, inHost: f.inHost, depth: f.depth + 1, outer: &m, packed: f.packed || f.bundles[i].Method != bundle.None}
	inner.bundles, err = bundle.Split(m.Data, uint64(m.Offset), f.budget)
	return inner, err
}

// entries returns bundle i's entries, each also as a member whose contents have not
// been looked at.
func (f *fatBinary) entries(i int) ([]bundle.Entry, []Member, error) {
	b := f.bundles[i]
	entries, err := b.Entries(f.budget)
	if err != nil {
		return nil, nil, err
	}
	var prefix string
	if f.outer != nil {
		prefix = f.outer.Name + "/"
	}
	if len(f.bundles) > 1 {
		prefix += strconv.Itoa(i) + "/"
	}
	members := make([]Member, len(entries))
	for k, label := range bundle.Labels(entries) {
		members[k] = Member{Name: prefix + label, Data: entries[k].Data, Target: entries[k].Target(), Offset: int64(b.Offset)}
		if f.packed {
			members[k].Offset = f.outer.Offset
		} else if b.Method == bundle.None {
			members[k].Offset += int64(entries[k].Offset)
		}
	}
	return entries, members, nil
}

// identified returns a bundle's member with its Format or Foreign set.
func identified(m Member, e *bundle.Entry) Member {
	switch h, isELF := elfedit.Sniff(m.Data); {
	case e.Host():
		m.Foreign = "the host"
	case isELF && h.Machine == elf.EM_AMDGPU && h.Type == elf.ET_REL:
		m.Foreign = "AMDGPU, not linked yet"
	case isELF && h.Machine == elf.EM_AMDGPU:
		m.Format = rocm.HSACO
	case isELF && h.Machine == elf.EM_CUDA:
		m.Foreign = "CUDA"
	case bytes.HasPrefix(m.Data, []byte("\x03\x02\x23\x07")):
		m.Foreign = "HIP, as SPIR-V"
	case bytes.HasPrefix(m.Data, []byte("BC\xc0\xde")):
		m.Foreign = "LLVM, as bitcode"
	default:
		m.Foreign = "an unknown backend"
	}
	return m
}

func (f *fatBinary) walk(target string, visit func(Member) error) error {
	for i := range f.bundles {
		entries, members, err := f.entries(i)
		suits := amdgpu.RunsOn
		if slices.ContainsFunc(members, func(m Member) bool { return len(m.Data) > 0 && amdgpu.TargetsAgree(m.Target, target) }) {
			suits = amdgpu.TargetsAgree // HIP prefers a chip's own code to its family's
		}
		for k := 0; err == nil && k < len(members); k++ {
			switch m := members[k]; {
			case len(m.Data) == 0, target != "" && m.Target != "" && !suits(m.Target, target):
			case bundle.Is(m.Data):
				var inner *fatBinary
				if inner, err = f.inside(i, m); err == nil {
					err = inner.walk(target, visit)
				}
			default:
				if target != "" && f.bundles[i].Method != bundle.None {
					m.Data = bytes.Clone(m.Data) // so that keeping it does not keep the other targets
				}
				err = visit(identified(m, &entries[k]))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
