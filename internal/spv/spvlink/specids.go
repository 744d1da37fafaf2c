package spvlink

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/spv"
	"github.com/exelink/exelink/ir"
)

// use is what some entries ask of one specialization id.
type use struct {
	size   uint32
	values [2]uint64 // the least and the greatest that they run with
	read   bool      // by any entry; else values means nothing
	set    bool      // by the one table
	id     uint32    // in the output
	origin string    // of the first
}

func (u *use) add(other use) {
	if u.read && other.read {
		u.values = [2]uint64{min(u.values[0], other.values[0]), max(u.values[1], other.values[1])}
	} else if other.read {
		u.values = other.values
	}
	u.read, u.set = u.read || other.read, u.set || other.set
}

// clash says why two uses cannot share an id, or returns "".
func (u use) clash(other use) string {
	if u.size != other.size {
		return fmt.Sprintf("it has %d bytes here and %d in %s", other.size, u.size, u.origin)
	}
	if u.add(other); u.set && u.values[0] != u.values[1] {
		return fmt.Sprintf("its value differs from that in %s, and one table serves both", u.origin)
	}
	return ""
}

func (g *group) uses(storage Storage) map[specKey]*use {
	all := map[specKey]*use{}
	if len(g.entries) == 0 && len(g.image.Dropped) > 0 && !g.module.Has(spv.CapabilityLinkage) {
		return nil // the link leaves it out
	}
	for _, a := range g.module.SpecConstants() {
		size := g.module.SpecSize(a.Target)
		all[specKey{a.Arg(), size}] = &use{size: size, id: a.Arg(), origin: g.image.Origin}
	}
	for _, e := range g.entries {
		for _, c := range e.SpecConstants {
			if u := all[specKey{c.ID, c.Size}]; u != nil && c.Type != "" {
				u.add(use{values: [2]uint64{c.Value, c.Value}, read: true, set: c.Overridden && storage == OneTable && c.Size == tableValueSize})
			}
		}
	}
	if len(g.image.Dropped) > 0 && len(g.entries) > 0 { // the link removes what no entry reads
		maps.DeleteFunc(all, func(_ specKey, u *use) bool { return !u.read })
	}
	return all
}

// separateIDs picks new ids for constants that cannot keep theirs in one module. Ids
// are an interface, so the first to use one keeps it, and so do all that agree.
func separateIDs(groups []*group, storage Storage) (notices []ir.Notice) {
	const mostTries = 16 // of the earlier uses of an id, so that time stays linear
	taken, uses := map[uint32]bool{}, make([]map[specKey]*use, len(groups))
	var highest uint32
	for i, g := range groups {
		uses[i] = g.uses(storage)
		for _, a := range g.module.SpecConstants() {
			taken[a.Arg()], highest = true, max(highest, a.Arg())
		}
		for _, e := range g.entries {
			for _, c := range e.SpecConstants {
				taken[c.ID], highest = true, max(highest, c.ID)
			}
		}
	}
	settled := map[uint32][]*use{}
	for i, g := range groups {
		for _, key := range slices.SortedFunc(maps.Keys(uses[i]), func(a, b specKey) int { return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.size, b.size)) }) {
			u, earlier := uses[i][key], settled[key.id]
			if j := slices.IndexFunc(earlier, func(other *use) bool { return other.clash(*u) == "" }); j >= 0 {
				u.id = earlier[j].id
				earlier[j].add(*u)
			} else {
				for len(earlier) > 0 && taken[u.id] {
					highest++
					u.id = highest
				}
				if taken[u.id] = true; len(earlier) < mostTries {
					settled[key.id] = append(earlier, u)
				}
			}
			if u.id != key.id {
				notices = append(notices, g.renumber(key, u.id, earlier[0].clash(*u))...)
			}
		}
	}
	return notices
}

// renumber notes a new id, and returns a warning for each entry that reads the constant.
func (g *group) renumber(key specKey, id uint32, why string) (notices []ir.Notice) {
	if g.newIDs == nil {
		g.newIDs = map[specKey]uint32{}
	}
	g.newIDs[key] = id
	warn := func(entry, whose string) {
		n := diag.Warnf("spec-id-renumbered", g.image.Origin, "specialization constant %d%s is now %d, since %s", key.id, whose, id, why)
		n.Entry, n.Old, n.New = entry, strconv.Itoa(int(key.id)), strconv.Itoa(int(id))
		notices = append(notices, n)
	}
	for _, e := range g.entries {
		if slices.ContainsFunc(e.SpecConstants, func(c ir.SpecConstant) bool { return c.Type != "" && key == specKey{c.ID, c.Size} }) {
			warn(e.Name, fmt.Sprintf(" of entry %q", e.Name))
		}
	}
	if notices == nil {
		warn("", "")
	}
	return notices
}

func (g *group) withNewIDs(m *spv.Module) (*spv.Module, error) {
	if len(g.newIDs) == 0 {
		return m, nil
	}
	m, err := withoutGroups(m)
	if err != nil {
		return nil, err
	}
	e := newEditor(m)
	for _, a := range m.SpecConstants() {
		if id, renumbered := g.newIDs[specKey{a.Arg(), m.SpecSize(a.Target)}]; renumbered {
			e.setWord(m.At(a.At), 3, id)
		}
	}
	return e.module()
}

// dropStrayValues removes each value that its own file never read, if one table would
// give it to another's constant.
func dropStrayValues(entries []ir.Entry) (notices []ir.Notice) {
	owners := map[uint32]*ir.SpecConstant{}
	for _, stray := range []bool{false, true} {
		for i := range entries {
			e := &entries[i]
			var kept []ir.SpecConstant
			for _, c := range e.SpecConstants {
				switch owner := owners[c.ID]; {
				case stray != (c.Type == ""):
				case owner == nil:
					owners[c.ID] = &c
				case stray && (owner.Type != "" || owner.Value != c.Value):
					notices = append(notices, diag.Warnf("loss", e.Image.Origin, "its value %d for specialization constant %d is lost: none of its entries reads it, and another input uses that id", c.Value, c.ID))
					continue
				}
				kept = append(kept, c)
			}
			e.SpecConstants = kept
		}
	}
	return notices
}
