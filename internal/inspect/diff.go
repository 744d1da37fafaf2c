package inspect

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/exelink/exelink/internal/parallel"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

// Side is one of the two files of a diff.
type Side struct {
	Name    string
	Data    []byte
	Members []link.Member
}

// Change is a difference between two files.
type Change struct {
	Member string // empty if it concerns the whole file
	link.Change
}

// Diff compares two files, either of which may be a container. Where one has a program
// as several executables and the other as fewer, it compares what merging them would give.
func Diff(a, b Side) ([]Change, error) {
	inA, errA := outline(a)
	inB, errB := outline(b)
	if err := errors.Join(errA, errB); err != nil {
		return nil, err
	}
	matches := matchMembers(inA, inB)
	sameContainer := link.Container(a.Data) == link.Container(b.Data)
	changes := make([][]Change, len(matches)+1)
	err := parallel.Each(len(changes), func(i int) (err error) {
		if i < len(matches) {
			changes[i], err = matches[i].changes(sameContainer)
		} else if sameContainer {
			changes[i], err = diffHosts(a, b)
		}
		return err
	})
	return slices.Concat(changes...), err
}

// outlined is a member with what it takes to find its counterpart.
type outlined struct {
	link.Member
	origin  string
	device  string // its backend, and its chip if it has one
	entries string // their names, sorted
}

func outline(side Side) ([]*outlined, error) {
	all := make([]*outlined, len(side.Members))
	return all, parallel.Each(len(all), func(i int) error {
		m := &outlined{Member: side.Members[i], origin: side.Name, device: side.Members[i].Foreign}
		if all[i] = m; m.Name != "" {
			m.origin += "(" + m.Name + ")"
		}
		if m.Foreign != "" {
			return nil
		}
		x, err := link.Decode(m.Data, &link.DecodeOptions{Origin: m.origin, Format: m.Format, NamesOnly: true})
		if err != nil {
			return err
		}
		if m.device = string(x.Images[0].Kind); x.Images[0].Kind == ir.HSACO {
			m.device = x.Images[0].Target
		}
		names := make([]string, len(x.Entries))
		for i := range x.Entries {
			names[i] = x.Entries[i].Name
		}
		slices.Sort(names)
		m.entries = strings.Join(names, "\x00")
		return nil
	})
}

// match is members of the two files that stand for each other. One side may be empty.
type match struct{ a, b []*outlined }

// matchMembers pairs members by the surest sign first.
func matchMembers(a, b []*outlined) []match {
	var matches []match
	byKey := func(key func(*outlined) string) {
		groups, keys := map[string]*match{}, []string(nil)
		groupOf := func(m *outlined) *match {
			k := key(m)
			if groups[k] == nil {
				groups[k], keys = &match{}, append(keys, k)
			}
			return groups[k]
		}
		for _, m := range a {
			groupOf(m).a = append(groupOf(m).a, m)
		}
		for _, m := range b {
			groupOf(m).b = append(groupOf(m).b, m)
		}
		a, b = nil, nil
		for _, k := range keys {
			switch g := groups[k]; {
			case len(g.a) == len(g.b):
				for i := range g.a {
					matches = append(matches, match{g.a[i : i+1], g.b[i : i+1]})
				}
			case len(g.a) > 0 && len(g.b) > 0 && g.decodable():
				matches = append(matches, *g)
			default:
				a, b = append(a, g.a...), append(b, g.b...)
			}
		}
	}
	oneDeviceEach := oneDevice(a) && oneDevice(b)
	byKey(func(m *outlined) string { return m.Name + "\x00" + m.device + "\x00" + m.entries })
	byKey(func(m *outlined) string { return m.device + "\x00" + m.entries })
	byKey(func(m *outlined) string { return m.device })
	if oneDeviceEach {
		byKey(func(*outlined) string { return "" })
	}
	for i := range a {
		matches = append(matches, match{a: a[i : i+1]})
	}
	for i := range b {
		matches = append(matches, match{b: b[i : i+1]})
	}
	return matches
}

func oneDevice(members []*outlined) bool {
	return !slices.ContainsFunc(members, func(m *outlined) bool { return m.device != members[0].device })
}

func (m match) decodable() bool {
	return len(m.a) > 0 && len(m.b) > 0 && m.a[0].Foreign == "" && m.b[0].Foreign == ""
}

// name names the match after its members in the first file that has any.
func (m match) name() string {
	members := m.a
	if len(members) == 0 || members[0].Name == "" && len(m.b) > 0 {
		members = m.b
	}
	if len(members) > 1 {
		return members[0].Name + " to " + members[len(members)-1].Name
	}
	return members[0].Name
}

// changes compares the two sides. In containers of one kind, host code finds a member
// by its place, so that counts too.
func (m match) changes(sameContainer bool) ([]Change, error) {
	var found []link.Change
	single := len(m.a) == 1 && len(m.b) == 1
	if single && sameContainer && m.a[0].Name != m.b[0].Name {
		found = append(found, link.Change{Path: "place", Old: m.a[0].Name, New: m.b[0].Name, Class: ir.Behaviour})
	}
	switch {
	case single && m.a[0].Format == m.b[0].Format && bytes.Equal(m.a[0].Data, m.b[0].Data):
	case !m.decodable():
		found = append(found, link.Change{Path: "executable", Old: showMember(m.a), New: showMember(m.b), Class: ir.Behaviour})
	default:
		a, errA := joined(m.a)
		b, errB := joined(m.b)
		if err := errors.Join(errA, errB); err != nil {
			return nil, err
		}
		inside, err := link.Diff(a, b)
		if err != nil {
			return nil, err
		}
		found = append(found, inside...)
	}
	changes := make([]Change, len(found))
	for i := range found {
		changes[i] = Change{m.name(), found[i]}
	}
	return changes, nil
}

func joined(members []*outlined) (*ir.Executable, error) {
	xs := make([]*ir.Executable, len(members))
	err := parallel.Each(len(xs), func(i int) (err error) {
		xs[i], err = link.Decode(members[i].Data, &link.DecodeOptions{Origin: members[i].origin, Format: members[i].Format})
		return err
	})
	if err != nil || len(xs) == 1 {
		return xs[0], err
	}
	if x, _, err := link.Merge(xs, &link.MergeOptions{Duplicates: link.RenameLater}); err == nil {
		return x, nil
	}
	// What cannot be merged can still be compared.
	x := &ir.Executable{Format: xs[0].Format}
	for _, part := range xs {
		x.Entries, x.Images, x.Sources = append(x.Entries, part.Entries...), append(x.Images, part.Images...), append(x.Sources, part.Sources...)
	}
	return x, nil
}

func showMember(members []*outlined) string {
	if len(members) == 0 {
		return ""
	}
	m := members[0]
	return fmt.Sprintf("%s for %s, %s", cmp.Or(m.Format, "code"), m.device, showContents(m.Data))
}

// showContents spells bytes so that two that differ look different.
func showContents(pieces ...[]byte) string {
	hash, size := sha256.New(), 0
	for _, piece := range pieces {
		hash.Write(piece)
		size += len(piece)
	}
	return fmt.Sprintf("%d bytes, sha256 %x", size, hash.Sum(nil)[:8])
}
