package vulkan

import (
	"github.com/exelink/exelink/internal/lower/llvm"
	"github.com/exelink/exelink/internal/spv"
)

var packingRules = map[spv.GLSLstd450]rule{
	spv.GLSLstd450PackSnorm4x8: packNormal(8, -1, 127), spv.GLSLstd450UnpackSnorm4x8: unpackNormal(8, "sitofp", 127),
	spv.GLSLstd450PackUnorm4x8: packNormal(8, 0, 255), spv.GLSLstd450UnpackUnorm4x8: unpackNormal(8, "uitofp", 255),
	spv.GLSLstd450PackSnorm2x16: packNormal(16, -1, 32767), spv.GLSLstd450UnpackSnorm2x16: unpackNormal(16, "sitofp", 32767),
	spv.GLSLstd450PackUnorm2x16: packNormal(16, 0, 65535), spv.GLSLstd450UnpackUnorm2x16: unpackNormal(16, "uitofp", 65535),

	spv.GLSLstd450PackHalf2x16: func(s *step) []llvm.Value {
		return one(join(each(s.vector(0, 2), func(x llvm.Value) llvm.Value { return x.Resize(llvm.F16).Pattern() })))
	},
	spv.GLSLstd450UnpackHalf2x16: func(s *step) []llvm.Value {
		return each(split(s.scalar(0), 16), func(x llvm.Value) llvm.Value { return x.Bitcast(llvm.F16).Resize(llvm.F32) })
	},
	spv.GLSLstd450PackDouble2x32:   conversionRules[spv.OpBitcast],
	spv.GLSLstd450UnpackDouble2x32: conversionRules[spv.OpBitcast],
}

func packNormal(bits int, low, steps float64) rule {
	return func(s *step) []llvm.Value {
		return one(join(each(s.vector(0, 32/bits), func(x llvm.Value) llvm.Value {
			scaled := clampFloat(x, x.Like(low), x.Like(1)).Mul(x.Like(steps))
			return scaled.Apply("roundeven").Cast("fptosi", llvm.I32).Resize(llvm.Int(bits))
		})))
	}
}

func unpackNormal(bits int, convert string, steps float64) rule {
	return func(s *step) []llvm.Value {
		return each(split(s.scalar(0), bits), func(field llvm.Value) llvm.Value {
			x := field.Cast(convert, llvm.F32)
			return x.Div(x.Like(steps)).Apply("maxnum", x.Like(-1))
		})
	}
}
