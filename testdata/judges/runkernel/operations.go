package main

import (
	"math"
	"math/bits"
)

// operation is a vector instruction. Without apply, mgpusim computes it.
type operation struct {
	// shape has a letter for the result and each source: s, i and l are integers
	// of 16, 32 and 64 bits, h, f and d are floats, and m is this lane's bit of a mask.
	shape            string
	apply, saturated func(*inputs) uint64
	carries          bool
}

type inputs struct {
	src   [3]uint64
	old   uint64
	lane  int
	carry bool
}

const (
	opMAD = 449
	opFMA = 459
)

func theirs(shape string) operation { return operation{shape: shape} }

func integer(shape string, f func(a, b, c uint64) uint64) operation {
	return operation{shape: shape, apply: func(in *inputs) uint64 { return f(in.src[0], in.src[1], in.src[2]) }}
}

// float gives f its integer sources as signed numbers.
func float(shape string, f func(a, b, c float64) float64) operation {
	return operation{shape: shape, apply: func(in *inputs) uint64 {
		var v [3]float64
		for i, kind := range []byte(shape[1:]) {
			if v[i] = float64(int32(in.src[i])); isFloat(kind) {
				v[i] = toFloat(in.src[i], width(kind))
			}
		}
		return fromFloat(f(v[0], v[1], v[2]), width(shape[0]))
	}}
}

func unary(shape string, f func(float64) float64) operation {
	return float(shape, func(a, _, _ float64) float64 { return f(a) })
}

func toInteger(shape string, low, high float64) operation {
	return integer(shape, func(a, _, _ uint64) uint64 { return saturate(toFloat(a, width(shape[1])), low, high) })
}

func accumulate(op operation) operation {
	return operation{shape: op.shape[:3], apply: func(in *inputs) uint64 { in.src[2] = in.old; return op.apply(in) }}
}

// sum adds or subtracts exactly, so that the carry is the result's bit 32.
func sum(shape string, carries bool, f func(a, b, c int64) int64) operation {
	exact := func(in *inputs) int64 { return f(int64(in.src[0]), int64(in.src[1]), int64(in.src[2])) }
	return operation{
		shape: shape, carries: carries,
		apply:     func(in *inputs) uint64 { in.carry = exact(in)>>32 != 0; return uint64(exact(in)) },
		saturated: func(in *inputs) uint64 { return uint64(min(max(exact(in), 0), 1<<width(shape[0])-1)) },
	}
}

func signedSum(f func(a, b, c int64) int64) operation {
	exact := func(in *inputs) int64 { return f(int64(int32(in.src[0])), int64(int32(in.src[1])), 0) }
	return operation{
		shape:     "iii",
		apply:     func(in *inputs) uint64 { return uint64(exact(in)) },
		saturated: func(in *inputs) uint64 { return uint64(min(max(exact(in), math.MinInt32), math.MaxInt32)) },
	}
}

func carrying(op operation) operation { op.carries = true; return op }

func plus(a, b, c int64) int64      { return a + b + c }
func minus(a, b, c int64) int64     { return a - b - c }
func reversed(a, b, c int64) int64  { return b - a - c }
func signed24(v uint64) uint64      { return extract(v, 0, 24, true) }
func same(a float64) float64        { return a }
func fraction(a float64) float64    { return a - math.Floor(a) }
func inverse(a float64) float64     { return 1 / a }
func inverseRoot(a float64) float64 { return 1 / math.Sqrt(a) }
func mantissa(a float64) float64    { m, _ := math.Frexp(a); return m }

func add(a, b, _ float64) float64      { return a + b }
func multiply(a, b, _ float64) float64 { return a * b }
func smaller(a, b, _ float64) float64  { return minimum(a, b) }
func larger(a, b, _ float64) float64   { return maximum(a, b) }
func ldexp(a, b, _ float64) float64    { return math.Ldexp(a, int(b)) }
func first(a, _, _ float64) float64    { return a }
func unfused(a, b, c float64) float64  { return float64(float32(a*b)) + c }

// legacyMultiply gives zero for zero times anything.
func legacyMultiply(a, b, _ float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return a * b
}

// dotProduct multiplies four pairs of bytes, and adds the third source.
func dotProduct(signed bool) operation {
	op := integer("iiii", func(a, b, c uint64) uint64 {
		c = extract(c, 0, 32, signed)
		for at := uint64(0); at < 32; at += 8 {
			c += extract(a, at, 8, signed) * extract(b, at, 8, signed)
		}
		return c
	})
	op.saturated = func(in *inputs) uint64 {
		if signed {
			return saturate(float64(int64(op.apply(in))), math.MinInt32, math.MaxInt32)
		}
		return min(op.apply(in), math.MaxUint32)
	}
	return op
}

func exponent(shape string) operation {
	return integer(shape, func(a, _, _ uint64) uint64 { _, e := math.Frexp(toFloat(a, width(shape[1]))); return uint64(e) })
}

func byteToFloat(n int) operation {
	return integer("fi", func(a, _, _ uint64) uint64 { return fromFloat(float64(byte(a>>(8*n))), 32) })
}

func lanesBelow(half int) operation {
	return operation{shape: "iii", apply: func(in *inputs) uint64 {
		return uint64(bits.OnesCount64(in.src[0]&((uint64(1)<<in.lane-1)>>(32*half)))) + in.src[1]
	}}
}

func permute(a, b, selectors uint64) (v uint64) {
	both := a<<32 | b
	for i := range 4 {
		switch s := selectors >> (8 * i) & 255; {
		case s < 8:
			v |= both >> (8 * s) & 255 << (8 * i)
		case s < 12 && both>>(16*(s-8)+15)&1 != 0, s > 12:
			v |= 255 << (8 * i)
		}
	}
	return v
}

var operations = map[uint32]operation{
	// VOP2
	256: integer("iiim", func(a, b, c uint64) uint64 { return []uint64{a, b}[c] }),
	257: theirs("fff"), 258: theirs("fff"), 259: theirs("fff"), 261: theirs("fff"), 262: theirs("iii"), 264: theirs("iii"),
	260: accumulate(float("dddd", math.FMA)),
	263: integer("iii", func(a, b, _ uint64) uint64 { return signed24(a) * signed24(b) >> 32 }),
	265: integer("iii", func(a, b, _ uint64) uint64 { return a & 0xffffff * (b & 0xffffff) >> 32 }),
	266: float("fff", smaller), 267: float("fff", larger),
	268: theirs("iii"), 269: theirs("iii"), 270: theirs("iii"), 271: theirs("iii"), 272: theirs("iii"),
	273: theirs("iii"), 274: theirs("iii"), 275: theirs("iii"), 276: theirs("iii"), 277: theirs("iii"),
	278: accumulate(float("ffff", unfused)),
	281: sum("iii", true, plus), 282: sum("iii", true, minus), 283: sum("iii", true, reversed),
	284: sum("iiim", true, plus), 285: sum("iiim", true, minus), 286: sum("iiim", true, reversed),
	287: float("hhh", add), 290: float("hhh", multiply), 301: float("hhh", larger), 302: float("hhh", smaller),
	288: float("hhh", func(a, b, _ float64) float64 { return a - b }),
	289: float("hhh", func(a, b, _ float64) float64 { return b - a }),
	294: sum("sss", false, plus), 295: sum("sss", false, minus), 296: sum("sss", false, reversed),
	297: integer("sss", func(a, b, _ uint64) uint64 { return a * b }),
	298: integer("sss", func(a, b, _ uint64) uint64 { return b << (a & 15) }),
	299: integer("sss", func(a, b, _ uint64) uint64 { return b >> (a & 15) }),
	300: integer("sss", func(a, b, _ uint64) uint64 { return uint64(int16(b) >> (a & 15)) }),
	303: integer("sss", func(a, b, _ uint64) uint64 { return max(a, b) }),
	304: integer("sss", func(a, b, _ uint64) uint64 { return uint64(max(int16(a), int16(b))) }),
	305: integer("sss", func(a, b, _ uint64) uint64 { return min(a, b) }),
	306: integer("sss", func(a, b, _ uint64) uint64 { return uint64(min(int16(a), int16(b))) }),
	308: sum("iii", false, plus), 309: sum("iii", false, minus), 310: sum("iii", false, reversed),
	313: accumulate(dotProduct(true)),
	315: accumulate(float("ffff", math.FMA)),
	317: integer("iii", func(a, b, _ uint64) uint64 { return ^(a ^ b) }),

	// VOP1
	321: theirs("ii"), 324: theirs("di"), 325: theirs("fi"), 326: theirs("fi"), 335: theirs("fd"), 336: theirs("df"),
	323: toInteger("id", math.MinInt32, math.MaxInt32), 341: toInteger("id", 0, math.MaxUint32), 342: theirs("di"),
	327: toInteger("if", 0, math.MaxUint32), 328: toInteger("if", math.MinInt32, math.MaxInt32),
	330: unary("hf", same), 331: unary("fh", same),
	337: byteToFloat(0), 338: byteToFloat(1), 339: byteToFloat(2), 340: byteToFloat(3),
	343: unary("dd", math.Trunc), 344: unary("dd", math.Ceil), 345: unary("dd", math.RoundToEven), 346: unary("dd", math.Floor),
	347: unary("ff", fraction), 348: theirs("ff"), 349: unary("ff", math.Ceil), 350: unary("ff", math.RoundToEven), 351: unary("ff", math.Floor),
	352: theirs("ff"), 353: theirs("ff"), 354: theirs("ff"), 355: theirs("ff"), 356: theirs("ff"), 359: theirs("ff"),
	357: unary("dd", inverse), 358: unary("dd", inverseRoot), 360: unary("dd", math.Sqrt),
	361: unary("ff", func(turns float64) float64 { return math.Sin(2 * math.Pi * turns) }),
	362: unary("ff", func(turns float64) float64 { return math.Cos(2 * math.Pi * turns) }),
	363: theirs("ii"),
	364: integer("ii", func(a, _, _ uint64) uint64 { return uint64(bits.Reverse32(uint32(a))) }),
	365: integer("ii", func(a, _, _ uint64) uint64 { return firstSet(bits.LeadingZeros32(uint32(a)), 32) }),
	366: integer("ii", func(a, _, _ uint64) uint64 { return firstSet(bits.TrailingZeros64(a), 64) }),
	367: integer("ii", func(a, _, _ uint64) uint64 { return firstSet(bits.LeadingZeros32(uint32(int32(a)^int32(a)>>31)), 32) }),
	368: exponent("id"), 369: unary("dd", mantissa), 370: unary("dd", fraction), 371: exponent("if"), 372: unary("ff", mantissa),
	376: integer("ll", func(a, _, _ uint64) uint64 { return a }),
	377: integer("hs", func(a, _, _ uint64) uint64 { return fromFloat(float64(a), 16) }),
	378: integer("hs", func(a, _, _ uint64) uint64 { return fromFloat(float64(int16(a)), 16) }),
	379: toInteger("sh", 0, math.MaxUint16), 380: toInteger("sh", math.MinInt16, math.MaxInt16),
	381: unary("hh", inverse), 382: unary("hh", math.Sqrt), 383: unary("hh", inverseRoot), 388: unary("hh", math.Floor),

	// VOP3
	opMAD: float("ffff", unfused), opFMA: float("ffff", math.FMA), 460: float("dddd", math.FMA),
	450: integer("iiii", func(a, b, c uint64) uint64 { return signed24(a)*signed24(b) + c }),
	451: integer("iiii", func(a, b, c uint64) uint64 { return a&0xffffff*(b&0xffffff) + c }),
	456: theirs("iiii"),
	457: integer("iiii", func(a, b, c uint64) uint64 { return extract(uint64(int32(a)), b&31, c&31, true) }),
	458: integer("iiii", func(a, b, c uint64) uint64 { return a&b | ^a&c }),
	462: integer("iiii", func(a, b, c uint64) uint64 { return (a<<32 | b) >> (c & 31) }),
	463: integer("iiii", func(a, b, c uint64) uint64 { return (a<<32 | b) >> (8 * (c & 3)) }),
	464: theirs("ffff"), 465: theirs("iiii"), 466: theirs("iiii"), 467: theirs("ffff"), 468: theirs("iiii"),
	469: theirs("iiii"), 470: theirs("ffff"), 471: theirs("iiii"), 472: theirs("iiii"),
	478: float("ffff", fixUp), 479: float("dddd", fixUp),
	480: carrying(float("ffff", first)), 481: carrying(float("dddd", first)), 482: float("ffff", math.FMA), 483: float("dddd", math.FMA),
	488: carrying(integer("liil", func(a, b, c uint64) uint64 { return a*b + c })),
	489: carrying(integer("liil", func(a, b, c uint64) uint64 { return uint64(int32(a))*uint64(int32(b)) + c })),
	491: integer("ssss", func(a, b, c uint64) uint64 { return a*b + c }),
	493: integer("iiii", permute), 494: float("hhhh", math.FMA),
	499: integer("iiii", func(a, b, c uint64) uint64 { return a ^ b + c }),
	509: theirs("iiii"), 510: theirs("iiii"), 511: theirs("iiii"), 512: theirs("iiii"), 520: theirs("llil"),
	513: integer("iiii", func(a, b, c uint64) uint64 { return a&b | c }),
	514: integer("iiii", func(a, b, c uint64) uint64 { return a | b | c }),
	518: float("hhhh", math.FMA),
	640: theirs("ddd"), 641: theirs("ddd"), 642: float("ddd", smaller), 643: float("ddd", larger), 644: float("ddi", ldexp),
	645: theirs("iii"), 646: theirs("iii"), 648: float("ffi", ldexp),
	647: integer("iii", func(a, b, _ uint64) uint64 { return uint64(int32(a)) * uint64(int32(b)) >> 32 }),
	651: integer("iii", func(a, b, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) + b }),
	652: lanesBelow(0), 653: lanesBelow(1),
	655: integer("lil", func(a, b, _ uint64) uint64 { return b << (a & 63) }),
	656: integer("lil", func(a, b, _ uint64) uint64 { return b >> (a & 63) }),
	657: integer("lil", func(a, b, _ uint64) uint64 { return uint64(int64(b) >> (a & 63)) }),
	659: integer("iii", func(a, b, _ uint64) uint64 { return (1<<(a&31) - 1) << (b & 31) }),
	673: float("fff", legacyMultiply),
	668: signedSum(plus), 669: signedSum(minus),
	672: integer("ihh", func(a, b, _ uint64) uint64 { return a | b<<16 }),
}

var packed = map[uint32]operation{
	1: operations[297], 2: operations[294], 3: operations[295], 4: operations[298], 5: operations[299], 6: operations[300],
	7: operations[304], 8: operations[306], 9: operations[491], 10: operations[294], 11: operations[295],
	14: float("hhhh", math.FMA), 15: float("hhh", add), 16: float("hhh", multiply), 17: float("hhh", smaller), 18: float("hhh", larger),
	48: float("ffff", math.FMA), 49: float("fff", multiply), 50: float("fff", add), 51: theirs("iii"),
}
