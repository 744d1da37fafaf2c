package vulkan

import (
	"math"

	"github.com/exelink/exelink/internal/lower/llvm"
	"github.com/exelink/exelink/internal/spv"
)

var reductionRules = map[spv.Op]rule{
	spv.OpGroupNonUniformIAdd: reduce(llvm.Value.Add, constantly(0)), spv.OpGroupNonUniformFAdd: reduce(llvm.Value.Add, constantly(0)),
	spv.OpGroupNonUniformIMul: reduce(llvm.Value.Mul, constantly(1)), spv.OpGroupNonUniformFMul: reduce(llvm.Value.Mul, constantly(1)),

	spv.OpGroupNonUniformUMin: reduce(intrinsic2("umin"), constantly(-1)),
	spv.OpGroupNonUniformUMax: reduce(intrinsic2("umax"), constantly(0)),
	spv.OpGroupNonUniformSMin: reduce(intrinsic2("smin"), func(x llvm.Value) llvm.Value { return mostNegative(x).Not() }),
	spv.OpGroupNonUniformSMax: reduce(intrinsic2("smax"), mostNegative),
	spv.OpGroupNonUniformFMin: reduce(intrinsic2("minnum"), constantly(math.Inf(1))),
	spv.OpGroupNonUniformFMax: reduce(intrinsic2("maxnum"), constantly(math.Inf(-1))),

	spv.OpGroupNonUniformBitwiseAnd: reduce(llvm.Value.And, constantly(-1)), spv.OpGroupNonUniformLogicalAnd: reduce(llvm.Value.And, constantly(-1)),
	spv.OpGroupNonUniformBitwiseOr: reduce(llvm.Value.Or, constantly(0)), spv.OpGroupNonUniformLogicalOr: reduce(llvm.Value.Or, constantly(0)),
	spv.OpGroupNonUniformBitwiseXor: reduce(llvm.Value.Xor, constantly(0)), spv.OpGroupNonUniformLogicalXor: reduce(llvm.Value.Xor, constantly(0)),
}

func constantly(n float64) func(llvm.Value) llvm.Value {
	return func(x llvm.Value) llvm.Value { return x.Like(n) }
}

func mostNegative(x llvm.Value) llvm.Value { return x.Like(-math.Ldexp(1, x.Type.Bits()-1)) }

// reduce makes the rule for a reduction and its scans. They work with any set of
// active lanes, and never read an inactive one.
func reduce(combine func(x, y llvm.Value) llvm.Value, identity func(like llvm.Value) llvm.Value) rule {
	return scoped(func(s *step) []llvm.Value {
		size := s.cluster(2)
		cluster := s.Const(llvm.I64, 1<<size-1).Shift("shl", s.lane().And(s.I32(uint32(-size))))
		active := s.activeLanes().And(cluster)
		previous := highestBit(active.And(s.lanesBelow())).Resize(llvm.I32)
		scanned := s.scan(s.components(1), previous, size, combine)
		switch spv.GroupOperation(s.literal(0)) {
		case spv.GroupOperationInclusiveScan:
			return scanned
		case spv.GroupOperationExclusiveScan:
			return each(scanned, func(v llvm.Value) llvm.Value {
				return isLane(previous).Select(s.shuffle(v, s.orOwn(previous)), identity(v))
			})
		}
		return each(scanned, func(v llvm.Value) llvm.Value { return s.shuffle(v, highestBit(active)) })
	})
}

func isLane(lane llvm.Value) llvm.Value { return lane.Is("sge", lane.Like(0)) }

func (s *step) orOwn(lane llvm.Value) llvm.Value { return isLane(lane).Select(lane, s.lane()) }

// scan combines each lane's values with those of all before it. Each lane starts
// with a link to the active lane before it, or -1, and each round doubles how far
// the links reach.
func (s *step) scan(values []llvm.Value, link llvm.Value, size int, combine func(x, y llvm.Value) llvm.Value) []llvm.Value {
	for reach := 1; reach < size && s.spend(len(values)); reach *= 2 {
		linked, from := isLane(link), s.orOwn(link)
		values = each(values, func(v llvm.Value) llvm.Value { return linked.Select(combine(s.shuffle(v, from), v), v) })
		if 2*reach < size {
			link = s.shuffle(link, from)
		}
	}
	return values
}
