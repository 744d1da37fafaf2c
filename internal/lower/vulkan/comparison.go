package vulkan

import (
	"math"

	"github.com/exelink/exelink/internal/lower/llvm"
	"github.com/exelink/exelink/internal/spv"
)

func compare(predicate string) rule {
	return binary(func(x, y llvm.Value) llvm.Value { return x.Is(predicate, y) })
}

func isNaN(x llvm.Value) llvm.Value { return x.Is("uno", x) }

var comparisonRules = map[spv.Op]rule{
	spv.OpIEqual: compare("eq"), spv.OpINotEqual: compare("ne"),
	spv.OpULessThan: compare("ult"), spv.OpULessThanEqual: compare("ule"),
	spv.OpUGreaterThan: compare("ugt"), spv.OpUGreaterThanEqual: compare("uge"),
	spv.OpSLessThan: compare("slt"), spv.OpSLessThanEqual: compare("sle"),
	spv.OpSGreaterThan: compare("sgt"), spv.OpSGreaterThanEqual: compare("sge"),

	spv.OpFOrdEqual: compare("oeq"), spv.OpFUnordEqual: compare("ueq"),
	spv.OpFOrdNotEqual: compare("one"), spv.OpFUnordNotEqual: compare("une"),
	spv.OpFOrdLessThan: compare("olt"), spv.OpFUnordLessThan: compare("ult"),
	spv.OpFOrdLessThanEqual: compare("ole"), spv.OpFUnordLessThanEqual: compare("ule"),
	spv.OpFOrdGreaterThan: compare("ogt"), spv.OpFUnordGreaterThan: compare("ugt"),
	spv.OpFOrdGreaterThanEqual: compare("oge"), spv.OpFUnordGreaterThanEqual: compare("uge"),
	spv.OpOrdered: compare("ord"), spv.OpUnordered: compare("uno"),

	spv.OpIsNan: unary(isNaN),
	spv.OpIsInf: unary(func(x llvm.Value) llvm.Value { return x.Apply("fabs").Is("oeq", x.Like(math.Inf(1))) }),

	spv.OpLogicalEqual: compare("eq"), spv.OpLogicalNotEqual: compare("ne"), spv.OpLogicalNot: unary(llvm.Value.Not),
	spv.OpLogicalAnd: binary(llvm.Value.And), spv.OpLogicalOr: binary(llvm.Value.Or),
	spv.OpAll: func(s *step) []llvm.Value { return one(fold(s.components(0), llvm.Value.And)) },
	spv.OpAny: func(s *step) []llvm.Value { return one(fold(s.components(0), llvm.Value.Or)) },

	spv.OpSelect: func(s *step) []llvm.Value {
		n := s.width()
		conditions, yes, no := s.components(0), s.vector(1, n), s.vector(2, n)
		s.view = s.unknownView()
		return generate(n, func(i int) llvm.Value { return conditions[min(i, len(conditions)-1)].Select(yes[i], no[i]) })
	},
}
