package spv

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/parallel"
)

const mostBytes = math.MaxInt32

// Is reports whether data starts with SPIR-V's magic number, in either byte order.
func Is(data []byte) bool { return byteOrder(data) != nil }

func byteOrder(data []byte) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(data) >= 4 && order.Uint32(data) == Magic {
			return order
		}
	}
	return nil
}

// LittleEndian returns a module in the byte order that Vulkan and IREE read.
func LittleEndian(data []byte) []byte {
	if byteOrder(data) != binary.BigEndian {
		return data
	}
	return Bytes(wordsOf(data, binary.BigEndian))
}

// FromMLIR reports whether MLIR wrote a module, as it does all of IREE's. Its older
// releases put their number in the wrong half of the word.
func FromMLIR(data []byte) bool {
	const mlir = 22
	order := byteOrder(data)
	if order == nil || len(data) < 4*HeaderWords {
		return false
	}
	generator := order.Uint32(data[8:])
	return generator>>16 == mlir || generator == mlir
}

// MayLink reports whether a module declares the Linkage capability, without parsing it.
func MayLink(data []byte) bool {
	order := byteOrder(data)
	for at := 4 * HeaderWords; order != nil && at+8 <= len(data) && order.Uint32(data[at:]) == 2<<16|uint32(OpCapability); at += 8 {
		if Capability(order.Uint32(data[at+4:])) == CapabilityLinkage {
			return true
		}
	}
	return false
}

// Parse reads a module of either byte order. The result may borrow from data.
func Parse(data []byte) (*Module, error) {
	order := byteOrder(data)
	switch {
	case order == nil:
		return nil, diag.Corruptf("SPIR-V header", 0, "the magic number is missing")
	case len(data) < 4*HeaderWords:
		return nil, diag.Corruptf("SPIR-V header", 0, "%d bytes are needed, %d remain", 4*HeaderWords, len(data))
	case len(data)%4 != 0:
		return nil, diag.Corruptf("SPIR-V module", int64(len(data)&^3), "the last word has only %d bytes", len(data)%4)
	case len(data) > mostBytes:
		return nil, diag.Errorf(diag.Limit, "the SPIR-V module has %d bytes, and the limit is 2 GiB; split it", len(data))
	}
	return ParseWords(wordsOf(data, order))
}

// ParseWords is Parse for words that start with a header.
func ParseWords(words []uint32) (*Module, error) {
	m := &Module{Words: words, Version: Version(words[1]), Generator: words[2], Bound: max(words[3], 1)}
	if !m.Version.known() {
		return nil, diag.Errorf(diag.Unsupported, "the SPIR-V header has version %v (%#x), and only 1.0 to 1.6 are known; compile for one of those", m.Version, words[1])
	}
	p := parser{Module: m, irregular: make([]uint32, 0, 64)}
	// The bound is only a claim. Tables indexed by id must stay in proportion to the file.
	if uint64(m.Bound) > 4*uint64(len(words))+1024 {
		p.sparse = map[ID]uint32{}
	} else {
		m.defs = make([]uint32, m.Bound)
	}
	for _, pass := range []func() error{p.findDefinitions, p.readPreamble, p.assignRoles} {
		if err := pass(); err != nil {
			return nil, err
		}
	}
	if p.sparse != nil {
		return p.compact()
	}
	var err error
	if len(words) > manyWords {
		err = parallel.Do(p.checkUses, m.index)
	} else if err = p.checkUses(); err == nil {
		err = m.index()
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// manyWords is the size from which a module is worth a second core.
const manyWords = 1 << 17

type parser struct {
	*Module
	sparse    map[ID]uint32 // stands in for defs
	irregular []uint32      // where the instructions start that have no roles yet
}

func (p *parser) def(id ID) Inst {
	if at := p.sparse[id]; at != 0 {
		return p.At(at)
	}
	return p.Def(id)
}

// corrupt returns the error for damage in the instruction at the given word.
func (m *Module) corrupt(at uint32, format string, args ...any) error {
	return diag.Corruptf("SPIR-V "+Op(m.Words[at]).String(), 4*int64(at), format, args...)
}

// findDefinitions splits the words into instructions, and those into functions and
// sections. It also assigns the roles that the opcode alone decides.
func (p *parser) findDefinitions() error {
	words, size, defs := p.Words, uint32(len(p.Words)), p.defs
	roles := make([]Role, size+rolesInFacts)
	outer := make([]uint32, 0, min(size/8, 1<<16))
	var open *Function
	for at := uint32(HeaderWords); at < size; {
		op, length := Op(words[at]), words[at]>>16
		f := op.facts()
		switch result := uint32(f.result); {
		case length > size-at:
			return p.corrupt(at, "%d words are needed, %d remain", length, size-at)
		case length <= result:
			return p.corrupt(at, "the instruction cannot have %d words", length)
		case result == 0:
		case words[at+result]-1 < uint32(max(len(defs), 1))-1 && defs[words[at+result]] == 0:
			defs[words[at+result]] = at
		default:
			if err := p.define(words[at+result], at); err != nil {
				return err
			}
		}
		switch {
		case length >= uint32(f.shortest) && length <= uint32(f.longest):
			binary.LittleEndian.PutUint64(roles[at:], f.roles&(1<<(8*length)-1))
		case open == nil && plainlyNamesOneID(words[at:at+length]):
			roles[at+1] = Use
		default:
			p.irregular = append(p.irregular, at)
		}
		switch {
		case op == OpFunction && open == nil:
			p.Functions = append(p.Functions, Function{ID: words[at+2], Start: at})
			open = &p.Functions[len(p.Functions)-1]
		case op == OpFunctionEnd && open != nil:
			open.End, open = at+length, nil
		case op == OpFunction || op == OpFunctionEnd:
			return p.corrupt(at, "the starts and ends of functions do not pair up")
		case open == nil:
			outer = append(outer, at)
		case !open.HasBody:
			open.HasBody = op == OpLabel
		}
		at += length
	}
	if open != nil {
		return p.corrupt(open.Start, "the function has no end")
	}
	p.Roles = roles[:size]
	p.sortIntoSections(outer)
	return nil
}

func (p *parser) define(id ID, at uint32) error {
	switch {
	case id == 0 || id >= p.Bound:
		return p.corrupt(at, "id %d lies outside the header's bound of %d", id, p.Bound)
	case p.sparse == nil && p.defs[id] == 0:
		p.defs[id] = at
	case p.sparse != nil && p.sparse[id] == 0:
		p.sparse[id] = at
	default:
		return p.corrupt(at, "id %d is defined twice", id)
	}
	return nil
}

func (p *parser) sortIntoSections(outer []uint32) {
	inOrder, last := true, Capabilities
	for _, at := range outer {
		s := Op(p.Words[at]).Section()
		p.sections[s+1]++
		inOrder, last = inOrder && s >= last, s
	}
	for s := range Globals + 1 {
		p.sections[s+1] += p.sections[s]
	}
	if p.outer = outer; inOrder {
		return
	}
	p.outer = make([]uint32, len(outer))
	next := p.sections
	for _, at := range outer {
		s := Op(p.Words[at]).Section()
		p.outer[next[s]] = at
		next[s]++
	}
}

func (p *parser) readPreamble() error {
	for in := range p.Section(Imports) {
		if p.sets == nil {
			p.sets = map[ID]Set{}
		}
		name, _ := in.Text(2)
		p.sets[in.Result()] = Set(name)
	}
	models := 0
	for in := range p.Section(Models) {
		if in.Op() == OpMemoryModel {
			p.Addressing, p.Memory = AddressingModel(in.Word(1)), MemoryModel(in.Word(2))
			models++
		}
	}
	for in := range p.Section(EntryPoints) {
		if in.Op() == OpEntryPoint {
			name, rest := in.Text(3)
			p.EntryPoints = append(p.EntryPoints, EntryPoint{name, ExecutionModel(in.Word(1)), in.Word(2), rest, in.At})
		}
	}
	switch end := 4 * int64(len(p.Words)); {
	case models != 1:
		return diag.Corruptf("SPIR-V module", end, "it has %d OpMemoryModel instructions, and needs one", models)
	case p.sections[EntryPoints] == p.sections[EntryPoints+1] && !p.Has(CapabilityLinkage) && !p.Has(CapabilityGraphARM):
		return diag.Corruptf("SPIR-V module", end, "it has no entry point, and is no library")
	}
	return nil
}

// checkUses finds a module that was cut between two instructions. Debug data and
// decorations that refer to nothing, as some of glslang's do, are harmless.
func (p *parser) checkUses() error {
	defs, words := p.defs, p.Words[:len(p.Roles)]
	// Other words look up an id that is defined, which costs less than a branch on the role.
	defined := ID(slices.IndexFunc(defs, func(at uint32) bool { return at != 0 }))
	for i, role := range p.Roles {
		if id := defined ^ (words[i]^defined)&-uint32(role&Use); id >= uint32(len(defs)) || defs[id] == 0 {
			return p.explainUses()
		}
	}
	return p.checkEntryPoints()
}

func (p *parser) explainUses() error {
	for in := range p.Instructions() {
		for i, id := range in.Words {
			switch op := in.Op(); {
			case p.Roles[in.At+uint32(i)] != Use:
			case id >= p.Bound:
				return p.corrupt(in.At, "id %d lies outside the header's bound of %d", id, p.Bound)
			case p.defs[id] != 0 || p.Unknown != nil || p.IsDebug(in) || op.Section() == Names:
			case op.Section() == Annotations && i == 1 && op != OpGroupDecorate && op != OpGroupMemberDecorate && Decoration(in.Word(2)) != DecorationLinkageAttributes:
			default:
				return p.corrupt(in.At, "id %d is never defined", id)
			}
		}
	}
	return p.checkEntryPoints()
}

func (p *parser) checkEntryPoints() error {
	for _, e := range p.EntryPoints {
		if p.Def(e.Function).Op() != OpFunction {
			return p.corrupt(e.At, "id %d of entry point %q is no function", e.Function, e.Name)
		}
	}
	return nil
}

// compact parses a copy of a module whose ids are far apart, with them numbered from 1.
func (p *parser) compact() (*Module, error) {
	if p.Unknown != nil {
		return nil, diag.Errorf(diag.Limit, "the SPIR-V header claims %d ids for %d words, and unknown %s rules out renumbering them; run spirv-opt --compact-ids", p.Bound, len(p.Words), p.Unknown.What)
	}
	words, dense := append([]uint32(nil), p.Words...), map[ID]ID{}
	for i, role := range p.Roles {
		if role != Literal {
			if dense[words[i]] == 0 {
				dense[words[i]] = ID(len(dense) + 1)
			}
			words[i] = dense[words[i]]
		}
	}
	words[3] = uint32(len(dense) + 1)
	return ParseWords(words)
}
