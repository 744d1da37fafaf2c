package spvlink

import (
	"cmp"
	"slices"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/spv"
)

// editor collects changes to a module, and makes them all in one copy. Ids keep
// their numbers, so it works around instructions that the grammar lacks.
type editor struct {
	*spv.Module
	changes []change
	words   []uint32 // of all changes
	bound   uint32
	version spv.Version
	err     error
}

// change puts words[from:to] in the place of the module's [start, end).
type change struct {
	start, end uint32
	from, to   int
	section    spv.Section // orders insertions at one place
}

func newEditor(m *spv.Module) *editor { return &editor{Module: m, bound: m.Bound, version: m.Version} }

func (e *editor) newID() spv.ID {
	e.bound++
	return e.bound - 1
}

func (e *editor) put(start, end uint32, op spv.Op, operands []uint32) {
	if len(operands) >= spv.MaxWords {
		e.err = errTooLong(op, len(operands)+1)
	}
	from := len(e.words)
	e.words = spv.Append(e.words, op, operands...)
	e.changes = append(e.changes, change{start, end, from, len(e.words), op.Section()})
}

func errTooLong(op spv.Op, words int) error {
	return diag.Errorf(diag.Limit, "an %v would have %d words, and SPIR-V allows %d; use shorter names, or fewer variables", op, words, spv.MaxWords)
}

func (e *editor) remove(in spv.Inst) {
	e.changes = append(e.changes, change{start: in.At, end: in.End()})
}

func (e *editor) replace(in spv.Inst, op spv.Op, operands ...uint32) {
	e.put(in.At, in.End(), op, operands)
}

// setWord replaces an instruction with a copy that differs in one word.
func (e *editor) setWord(in spv.Inst, i int, word uint32) {
	e.replace(in, in.Op(), in.From(1)...)
	e.words[len(e.words)-len(in.Words)+i] = word
}

// insert adds an instruction before the given word, after any that were added there before.
func (e *editor) insert(at uint32, op spv.Op, operands ...uint32) { e.put(at, at, op, operands) }

// add appends an instruction to its section.
func (e *editor) add(op spv.Op, operands ...uint32) {
	e.insert(e.SectionEnd(op.Section()), op, operands...)
}

func (e *editor) changed() bool { return len(e.changes) > 0 || e.version != e.Version }

// output returns the edited words. Of several changes to one instruction, the first counts.
func (e *editor) output() []uint32 {
	slices.SortStableFunc(e.changes, func(a, b change) int {
		if order := cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)); order != 0 || a.start != a.end {
			return order
		}
		return cmp.Compare(a.section, b.section)
	})
	size, done := len(e.Words)+len(e.words), uint32(0)
	for _, c := range e.changes {
		if c.start >= done {
			size, done = size-int(c.end-c.start), c.end
		}
	}
	out, done := make([]uint32, 0, size), 0
	for _, c := range e.changes {
		if c.start >= done {
			out, done = append(append(out, e.Words[done:c.start]...), e.words[c.from:c.to]...), c.end
		}
	}
	out = append(out, e.Words[done:]...)
	out[1], out[3] = uint32(e.version), e.bound
	return out
}

// module returns the edited module, for another pass.
func (e *editor) module() (*spv.Module, error) {
	if e.err != nil || !e.changed() {
		return e.Module, e.err
	}
	return spv.ParseWords(e.output())
}

// bytes returns the edited module, or the original if nothing changed.
func (e *editor) bytes(original []byte) ([]byte, error) {
	if e.err != nil || !e.changed() {
		return original, e.err
	}
	return spv.Bytes(e.output()), nil
}

// decorate adds a copy of a decoration to another id.
func (e *editor) decorate(target spv.ID, a *spv.Annotation) {
	op, operands := decoration(e.Module, a, nil)
	operands[0] = target
	e.add(op, operands...)
}

// decoration spells an annotation as an instruction, whose operands it appends to buffer.
func decoration(m *spv.Module, a *spv.Annotation, buffer []uint32) (spv.Op, []uint32) {
	op, operands := m.At(a.At).Op(), append(buffer, a.Target)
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
	return op, append(append(operands, uint32(a.Kind)), a.Args...)
}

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
	for _, a := range m.Annotations() {
		e.decorate(a.Target, &a)
	}
	return e.module()
}
