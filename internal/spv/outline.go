package spv

import (
	"encoding/binary"
	"slices"

	"github.com/exelink/exelink/ir"
)

// Outline is Reflect for those who only link, and parse the module then. It leaves out
// all but names and stages, unless there are specialization constants: their values
// decide whether two entries are the same.
func Outline(data []byte) (target string, entries []ir.Entry, err error) {
	if byteOrder(data) == binary.LittleEndian && len(data)%4 == 0 && len(data) > 4*HeaderWords && len(data) <= mostBytes && !MayLink(data) {
		if target, entries = skim(wordsOf(data, binary.LittleEndian)); entries != nil {
			return target, entries, nil
		}
	}
	return Reflect(data)
}

// skim finds the entry points of an ordinary module that is whole. For any other it
// returns nil, and leaves the rest to the parser.
func skim(words []uint32) (target string, entries []ir.Entry) {
	m := Module{Words: words, Version: Version(words[1]), Bound: words[3]}
	functions, called := make([]ID, 0, 16), make([]ID, 0, 64)
	models, open := 0, 0
	for at := uint32(HeaderWords); at < uint32(len(words)); at += words[at] >> 16 {
		op, length := Op(words[at]), words[at]>>16
		f := op.facts()
		if length == 0 || length < uint32(f.shortest) || length > uint32(len(words))-at || f.result != 0 && words[at+uint32(f.result)] >= m.Bound {
			return "", nil
		}
		switch op {
		case OpMemoryModel:
			m.Addressing, m.Memory, models = AddressingModel(words[at+1]), MemoryModel(words[at+2]), models+1
		case OpEntryPoint:
			name, _ := m.At(at).Text(3)
			entries, called = append(entries, ir.Entry{Name: name, Stage: ExecutionModel(words[at+1]).Stage()}), append(called, words[at+2])
		case OpSpecConstant, OpSpecConstantTrue, OpSpecConstantFalse:
			return "", nil
		case OpFunction:
			functions, open = append(functions, words[at+2]), open+1
		case OpFunctionEnd:
			open--
		case OpFunctionCall:
			called = append(called, words[at+3])
		}
	}
	slices.Sort(functions)
	missing := slices.ContainsFunc(called, func(id ID) bool { _, found := slices.BinarySearch(functions, id); return !found })
	if missing || models != 1 || open != 0 || !m.Version.known() {
		return "", nil
	}
	return m.Target(), entries
}
