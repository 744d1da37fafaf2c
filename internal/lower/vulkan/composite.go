package vulkan

import (
	"slices"

	"github.com/exelink/exelink/internal/lower/llvm"
	"github.com/exelink/exelink/internal/spv"
)

var compositeRules = map[spv.Op]rule{
	spv.OpUndef:      func(s *step) []llvm.Value { return s.zeros(s.result) },
	spv.OpCopyObject: copyObject, spv.OpCopyLogical: copyObject, spv.OpExpectKHR: copyObject,

	spv.OpCompositeConstruct: func(s *step) (scalars []llvm.Value) {
		for i := range s.operands {
			scalars = append(scalars, s.arg(i).scalars...)
		}
		return scalars
	},
	spv.OpCompositeConstructReplicateEXT: func(s *step) []llvm.Value {
		part := s.components(0)
		return slices.Repeat(part, s.width()/len(part))
	},
	spv.OpCompositeExtract: func(s *step) []llvm.Value {
		whole := s.valueOf(s.literal(0)) // not arg, which charges for all its scalars
		s.view = s.unknownView()
		return s.reach(whole.shape, whole.scalars, s.operands[1:])
	},
	spv.OpCompositeInsert: func(s *step) []llvm.Value {
		whole := s.arg(1)
		scalars := slices.Clone(whole.scalars)
		part := s.reach(whole.shape, scalars, s.operands[2:])
		copy(part, s.vector(0, len(part)))
		return scalars
	},

	spv.OpVectorExtractDynamic: func(s *step) []llvm.Value { return one(pick(s.components(0), s.scalar(1))) },
	spv.OpVectorInsertDynamic: func(s *step) []llvm.Value {
		vector, component, index := s.components(0), s.scalar(1), s.scalar(2)
		return generate(len(vector), func(i int) llvm.Value { return index.Is("eq", index.Like(float64(i))).Select(component, vector[i]) })
	},
	spv.OpVectorShuffle: func(s *step) []llvm.Value {
		both, picks := slices.Concat(s.components(0), s.components(1)), s.operands[2:]
		return generate(len(picks), func(i int) llvm.Value {
			if uint64(picks[i]) >= uint64(len(both)) { // 0xffffffff leaves the component undefined
				return s.Const(s.resultType(), 0)
			}
			return both[picks[i]]
		})
	},
}

func copyObject(s *step) []llvm.Value {
	v := s.arg(0)
	if v.descriptors && v.shape != s.result {
		s.invalid("the copy has another type")
	}
	s.view = v.view
	return v.scalars
}

// reach returns the scalars of the part that the indices lead to.
func (s *step) reach(whole *shape, scalars []llvm.Value, indices []uint32) []llvm.Value {
	for _, i := range indices {
		part, first := s.part(whole, uint64(i))
		if s.err != nil {
			return nil
		}
		whole, scalars = part, scalars[first:][:part.scalars]
	}
	return scalars
}
