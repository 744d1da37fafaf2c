package spvlink

import (
	"slices"

	"github.com/exelink/exelink/internal/spv"
)

// withoutGroups returns m with plain decorations in the place of its groups, so that
// each annotation is an instruction that can be edited alone.
func withoutGroups(m *spv.Module) (*spv.Module, error) {
	groups := false
	for in := range m.Section(spv.Annotations) {
		op := in.Op()
		groups = groups || op == spv.OpDecorationGroup || op == spv.OpGroupDecorate || op == spv.OpGroupMemberDecorate
	}
	if !groups {
		return m, nil
	}
	e := newEditor(m)
	for in := range m.Section(spv.Annotations) {
		e.remove(in)
	}
	for in := range m.Section(spv.Names) {
		if m.Def(in.Word(1)).Op() == spv.OpDecorationGroup {
			e.remove(in)
		}
	}
	// A decoration may come both directly and through a group, and must not be repeated.
	var last spv.Annotation
	for _, a := range m.Annotations() {
		if a.Target != last.Target || a.Member != last.Member || a.Kind != last.Kind || !slices.Equal(a.Args, last.Args) {
			e.decorate(a.Target, &a)
		}
		last = a
	}
	return e.module()
}

// decorate adds a copy of a decoration to an id.
func (e *editor) decorate(target spv.ID, a *spv.Annotation) {
	op, operands := e.At(a.At).Op(), []uint32{target}
	if a.Member != spv.Whole {
		operands = append(operands, uint32(a.Member))
		switch op { // if it came through a group
		case spv.OpDecorate:
			op = spv.OpMemberDecorate
		case spv.OpDecorateString:
			op = spv.OpMemberDecorateString
		case spv.OpDecorateId:
			op = spv.OpMemberDecorateIdEXT
		}
	}
	e.add(op, append(append(operands, uint32(a.Kind)), a.Args...)...)
}
