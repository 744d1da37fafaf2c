package vulkan

import (
	"github.com/exelink/exelink/internal/lower/llvm"
	"github.com/exelink/exelink/internal/spv"
)

func shift(name string) rule {
	return binary(func(x, amount llvm.Value) llvm.Value { return x.Shift(name, amount) })
}

var bitRules = map[spv.Op]rule{
	spv.OpShiftLeftLogical: shift("shl"), spv.OpShiftRightLogical: shift("lshr"), spv.OpShiftRightArithmetic: shift("ashr"),
	spv.OpBitwiseAnd: binary(llvm.Value.And), spv.OpBitwiseOr: binary(llvm.Value.Or), spv.OpBitwiseXor: binary(llvm.Value.Xor),
	spv.OpNot:        unary(llvm.Value.Not),
	spv.OpBitReverse: unary(intrinsic("bitreverse")),
	spv.OpBitCount:   converting(func(x llvm.Value, to llvm.Type) llvm.Value { return x.Apply("ctpop").Resize(to) }),

	spv.OpBitFieldUExtract: extractField("lshr"), spv.OpBitFieldSExtract: extractField("ashr"),
	spv.OpBitFieldInsert: func(s *step) []llvm.Value {
		return binary(func(base, field llvm.Value) llvm.Value {
			offset, count := s.scalar(2), s.scalar(3).Resize(base.Type)
			mask := lowest(base.Like(-1), "lshr", count).Shift("shl", offset)
			return base.And(mask.Not()).Or(field.Shift("shl", offset).And(mask))
		})(s)
	},
}

// lowest moves the top count bits of x to the bottom. The count may be 0, or the width.
func lowest(x llvm.Value, shift string, count llvm.Value) llvm.Value {
	return count.Is("eq", x.Like(0)).Select(x.Like(0), x.Shift(shift, count.Neg()))
}

func extractField(shift string) rule {
	return func(s *step) []llvm.Value {
		return unary(func(base llvm.Value) llvm.Value {
			offset, count := s.scalar(1).Resize(base.Type), s.scalar(2).Resize(base.Type)
			return lowest(base.Shift("shl", offset.Add(count).Neg()), shift, count)
		})(s)
	}
}

// lowestBit and highestBit return the position of a set bit, or -1 if there is none.
func lowestBit(x llvm.Value) llvm.Value {
	return x.Is("eq", x.Like(0)).Select(x.Like(-1), x.CountZeros("cttz"))
}

func highestBit(x llvm.Value) llvm.Value {
	return x.Like(float64(x.Type.Bits() - 1)).Sub(x.CountZeros("ctlz"))
}
