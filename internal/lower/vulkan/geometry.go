package vulkan

import (
	"github.com/exelink/exelink/internal/lower/llvm"
	"github.com/exelink/exelink/internal/spv"
)

var geometryRules = map[spv.GLSLstd450]rule{
	spv.GLSLstd450Determinant:   func(s *step) []llvm.Value { return one(s.square().determinant()) },
	spv.GLSLstd450MatrixInverse: func(s *step) []llvm.Value { return s.square().inverse() },

	spv.GLSLstd450Length:   func(s *step) []llvm.Value { return one(length(s.components(0))) },
	spv.GLSLstd450Distance: func(s *step) []llvm.Value { return one(length(difference(s.twoVectors()))) },
	spv.GLSLstd450Normalize: func(s *step) []llvm.Value {
		x := s.components(0)
		return scale(x, x[0].Like(1).Div(length(x)))
	},
	spv.GLSLstd450Cross: func(s *step) []llvm.Value {
		x, y := s.vector(0, 3), s.vector(1, 3)
		return generate(3, func(i int) llvm.Value {
			j, k := (i+1)%3, (i+2)%3
			return x[j].Mul(y[k]).Sub(y[j].Mul(x[k]))
		})
	},
	spv.GLSLstd450FaceForward: func(s *step) []llvm.Value {
		normal, incident := s.twoVectors()
		facing := dot(s.vector(2, len(normal)), incident).Is("olt", normal[0].Like(0))
		return each(normal, func(x llvm.Value) llvm.Value { return facing.Select(x, x.Neg()) })
	},
	spv.GLSLstd450Reflect: func(s *step) []llvm.Value {
		incident, normal := s.twoVectors()
		cosine := dot(normal, incident)
		return difference(incident, scale(normal, cosine.Add(cosine)))
	},
	spv.GLSLstd450Refract: func(s *step) []llvm.Value {
		incident, normal := s.twoVectors()
		cosine := dot(normal, incident)
		ratio, zero, unit := s.scalar(2).Resize(cosine.Type), cosine.Like(0), cosine.Like(1)
		k := unit.Sub(ratio.Mul(ratio).Mul(unit.Sub(cosine.Mul(cosine))))
		refracted := difference(scale(incident, ratio), scale(normal, ratio.Mul(cosine).Add(k.Apply("sqrt"))))
		return each(refracted, func(x llvm.Value) llvm.Value { return k.Is("olt", zero).Select(zero, x) })
	},
}

// twoVectors returns the first two operands, which are equally long.
func (s *step) twoVectors() (x, y []llvm.Value) {
	x = s.components(0)
	return x, s.vector(1, len(x))
}

func length(x []llvm.Value) llvm.Value {
	if len(x) == 1 {
		return x[0].Apply("fabs")
	}
	return dot(x, x).Apply("sqrt")
}

func difference(x, y []llvm.Value) []llvm.Value {
	return generate(len(x), func(i int) llvm.Value { return x[i].Sub(y[i]) })
}
