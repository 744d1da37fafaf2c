package vulkan

import (
	"slices"

	"github.com/exelink/exelink/internal/lower/llvm"
	"github.com/exelink/exelink/internal/spv"
)

var conversionRules = map[spv.Op]rule{
	spv.OpUConvert: converting(llvm.Value.Resize), spv.OpSConvert: converting(llvm.Value.ResizeSigned),
	spv.OpConvertSToF: converting(func(x llvm.Value, to llvm.Type) llvm.Value { return x.Cast("sitofp", to) }),
	spv.OpConvertUToF: converting(func(x llvm.Value, to llvm.Type) llvm.Value { return x.Cast("uitofp", to) }),
	// Out of range these give some value in SPIR-V, but poison in LLVM.
	spv.OpConvertFToS: converting(func(x llvm.Value, to llvm.Type) llvm.Value { return x.Cast("fptosi", to).Freeze() }),
	spv.OpConvertFToU: converting(func(x llvm.Value, to llvm.Type) llvm.Value { return x.Cast("fptoui", to).Freeze() }),

	spv.OpFConvert: func(s *step) []llvm.Value {
		mode, _ := s.module.Decoration(s.Result(), spv.DecorationFPRoundingMode)
		return converting(func(x llvm.Value, to llvm.Type) llvm.Value { return round(x, to, spv.FPRoundingMode(mode)) })(s)
	},
	spv.OpQuantizeToF16: unary(func(x llvm.Value) llvm.Value {
		const smallestNormal = 0x1p-14
		nearest := x.Resize(llvm.F16).Resize(x.Type)
		return nearest.Apply("fabs").Is("olt", x.Like(smallestNormal)).Select(x.Like(0).Apply("copysign", x), nearest)
	}),
	spv.OpBitcast: func(s *step) []llvm.Value { return s.reinterpret(s.components(0)) },
}

// round converts a float to the nearest, and steps by one unit if that went the wrong way.
func round(x llvm.Value, to llvm.Type, mode spv.FPRoundingMode) llvm.Value {
	nearest := x.Resize(to)
	if mode == spv.FPRoundingModeRTE {
		return nearest
	}
	back, bits := nearest.Resize(x.Type), nearest.Pattern()
	overshot := back.Apply("fabs").Is("ogt", x.Apply("fabs"))
	wrong := overshot
	switch mode {
	case spv.FPRoundingModeRTP:
		wrong = back.Is("olt", x)
	case spv.FPRoundingModeRTN:
		wrong = back.Is("ogt", x)
	}
	return wrong.Select(bits.Add(overshot.Select(bits.Like(-1), bits.Like(1))).Bitcast(to), nearest)
}

// reinterpret regroups bits into the result's components, lowest first.
func (s *step) reinterpret(scalars []llvm.Value) (result []llvm.Value) {
	from, to := scalars[0].Type.Bits(), s.resultType()
	if from >= to.Bits() {
		for _, v := range scalars {
			result = append(result, split(v.Pattern(), to.Bits())...)
		}
	} else {
		for group := range slices.Chunk(each(scalars, llvm.Value.Pattern), to.Bits()/from) {
			result = append(result, join(group))
		}
	}
	return each(result, func(v llvm.Value) llvm.Value { return v.Bitcast(to) })
}

// split cuts an integer into pieces, lowest first.
func split(v llvm.Value, bits int) []llvm.Value {
	if bits >= v.Type.Bits() {
		return one(v.Resize(llvm.Int(bits)))
	}
	return generate(v.Type.Bits()/bits, func(i int) llvm.Value { return v.Op("lshr", v.Like(float64(i*bits))).Resize(llvm.Int(bits)) })
}

// join undoes split.
func join(pieces []llvm.Value) llvm.Value {
	bits := pieces[0].Type.Bits()
	return fold(generate(len(pieces), func(i int) llvm.Value {
		wide := pieces[i].Resize(llvm.Int(bits * len(pieces)))
		return wide.Op("shl", wide.Like(float64(i*bits)))
	}), llvm.Value.Or)
}
