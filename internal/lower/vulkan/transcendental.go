package vulkan

import (
	"math"

	"github.com/exelink/exelink/internal/lower/llvm"
	"github.com/exelink/exelink/internal/spv"
)

// The chip has instructions for sin, cos, exp2 and log2. The rest is built from
// those and from series, so that no device library is needed.
var transcendentalRules = map[spv.GLSLstd450]rule{
	spv.GLSLstd450Sin: inSingle(unary(intrinsic("sin"))), spv.GLSLstd450Cos: inSingle(unary(intrinsic("cos"))),
	spv.GLSLstd450Exp: inSingle(unary(intrinsic("exp"))), spv.GLSLstd450Exp2: inSingle(unary(intrinsic("exp2"))),
	spv.GLSLstd450Log: inSingle(unary(intrinsic("log"))), spv.GLSLstd450Log2: inSingle(unary(intrinsic("log2"))),
	spv.GLSLstd450Pow: inSingle(binary(intrinsic2("pow"))),

	spv.GLSLstd450Tan:   inSingle(unary(func(x llvm.Value) llvm.Value { return x.Apply("sin").Div(x.Apply("cos")) })),
	spv.GLSLstd450Asin:  inSingle(unary(func(x llvm.Value) llvm.Value { return angle(x, otherLeg(x)) })),
	spv.GLSLstd450Acos:  inSingle(unary(func(x llvm.Value) llvm.Value { return angle(otherLeg(x), x) })),
	spv.GLSLstd450Atan:  inSingle(unary(func(x llvm.Value) llvm.Value { return angle(x, x.Like(1)) })),
	spv.GLSLstd450Atan2: inSingle(binary(angle)),

	spv.GLSLstd450Cosh: inSingle(unary(func(x llvm.Value) llvm.Value { return halfExp(x).Add(halfExp(x.Neg())) })),
	spv.GLSLstd450Sinh: odd(func(x llvm.Value) llvm.Value { return halfExp(x).Sub(halfExp(x.Neg())) }, 1, 1.0/6, 1.0/120, 1.0/5040),
	spv.GLSLstd450Tanh: odd(func(x llvm.Value) llvm.Value {
		return x.Like(1).Sub(x.Like(2).Div(x.Add(x).Apply("exp").Add(x.Like(1))))
	}, 1, -1.0/3, 2.0/15, -17.0/315, 62.0/2835),
	spv.GLSLstd450Asinh: odd(func(x llvm.Value) llvm.Value { return logOfSum(x, 1) }, 1, -1.0/6, 3.0/40, -5.0/112, 35.0/1152),
	spv.GLSLstd450Acosh: inSingle(unary(func(x llvm.Value) llvm.Value { return logOfSum(x, -1) })),
	spv.GLSLstd450Atanh: odd(func(x llvm.Value) llvm.Value {
		return x.Like(1).Add(x).Div(x.Like(1).Sub(x)).Apply("log").Mul(x.Like(0.5))
	}, 1, 1.0/3, 1.0/5, 1.0/7, 1.0/9, 1.0/11),
}

// inSingle makes a rule compute halves as 32-bit floats, the widest that these
// functions are defined for.
func inSingle(r rule) rule {
	return func(s *step) []llvm.Value {
		t := s.resultType()
		if t != llvm.F16 && t != llvm.F32 {
			s.invalid("%v is defined only for 16- and 32-bit floats", spv.GLSLstd450(s.Word(4)))
		}
		widened := *s
		widened.frame = &frame{compiler: s.compiler, values: map[spv.ID]value{}}
		for i, id := range s.operands {
			v := s.arg(i)
			v.scalars = each(v.scalars, func(x llvm.Value) llvm.Value { return x.Resize(llvm.F32) })
			widened.values[id] = v
		}
		return each(r(&widened), func(x llvm.Value) llvm.Value { return x.Resize(t) })
	}
}

// series sums the odd powers of x with the given coefficients.
func series(x llvm.Value, coefficients ...float64) llvm.Value {
	square, sum := x.Mul(x), x.Like(coefficients[len(coefficients)-1])
	for i := len(coefficients) - 2; i >= 0; i-- {
		sum = fusedMultiplyAdd(sum, square, x.Like(coefficients[i]))
	}
	return sum.Mul(x)
}

// odd makes the rule for an odd function from a formula for positive arguments,
// and from its Taylor series for those near zero, where the formula cancels.
func odd(formula func(llvm.Value) llvm.Value, coefficients ...float64) rule {
	return inSingle(unary(func(x llvm.Value) llvm.Value {
		size := x.Apply("fabs")
		return size.Is("olt", x.Like(0.25)).Select(series(x, coefficients...), formula(size).Apply("copysign", x))
	}))
}

// halfExp returns exp(x)/2, without overflowing before the result does.
func halfExp(x llvm.Value) llvm.Value {
	root := x.Mul(x.Like(0.5)).Apply("exp")
	return root.Mul(x.Like(0.5)).Mul(root)
}

// logOfSum returns log(x + sqrt(x*x + k)), where x*x may overflow.
func logOfSum(x llvm.Value, k float64) llvm.Value {
	exact := x.Add(fusedMultiplyAdd(x, x, x.Like(k)).Apply("sqrt")).Apply("log")
	return x.Is("ogt", x.Like(0x1p32)).Select(x.Apply("log").Add(x.Like(math.Ln2)), exact)
}

func otherLeg(x llvm.Value) llvm.Value { return fusedMultiplyAdd(x.Neg(), x, x.Like(1)).Apply("sqrt") }

// angle is atan2. It folds the argument into [-tan(π/8), tan(π/8)], where eight
// terms of the series are enough.
func angle(y, x llvm.Value) llvm.Value {
	width, height, zero, unit := x.Apply("fabs"), y.Apply("fabs"), x.Like(0), x.Like(1)
	steep := height.Is("ogt", width)
	t := steep.Select(width, height).Div(steep.Select(height, width))
	t = width.Is("oeq", height).Select(width.Is("oeq", zero).Select(zero, unit), t)
	far := t.Is("ogt", x.Like(math.Sqrt2-1))
	t = far.Select(t.Sub(unit).Div(t.Add(unit)), t)
	a := series(t, 1, -1.0/3, 1.0/5, -1.0/7, 1.0/9, -1.0/11, 1.0/13, -1.0/15).Add(far.Select(x.Like(math.Pi/4), zero))
	a = steep.Select(x.Like(math.Pi/2).Sub(a), a)
	return x.Is("olt", zero).Select(x.Like(math.Pi).Sub(a), a).Apply("copysign", y)
}
