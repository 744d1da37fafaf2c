package main

import (
	"math"
	"strings"
)

func width(kind byte) int {
	switch kind {
	case 's', 'h':
		return 16
	case 'l', 'd':
		return 64
	}
	return 32
}

func isFloat(kind byte) bool { return strings.IndexByte("hfd", kind) >= 0 }

func toFloat(v uint64, width int) float64 {
	switch width {
	case 64:
		return math.Float64frombits(v)
	case 32:
		return float64(math.Float32frombits(uint32(v)))
	}
	sign, exponent, fraction := 1-2*float64(v>>15&1), int(v>>10&31), float64(v&1023)
	switch {
	case exponent == 31 && fraction != 0:
		return math.NaN()
	case exponent == 31:
		return math.Inf(int(sign))
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	}
	return sign * math.Ldexp(1024+fraction, exponent-25)
}

func fromFloat(f float64, width int) uint64 {
	switch width {
	case 64:
		return math.Float64bits(f)
	case 32:
		return uint64(math.Float32bits(float32(f)))
	}
	sign := bit(math.Signbit(f)) << 15
	if math.IsNaN(f) {
		return sign | 0x7e00
	}
	f = min(math.Abs(f), 65536)
	_, exponent := math.Frexp(max(f, 0x1p-14))
	return sign | uint64(exponent+13)<<10 + uint64(math.RoundToEven(math.Ldexp(f, 11-exponent)))
}

// class numbers a value as v_cmp_class does.
func class(v uint64, width int) uint64 {
	f := toFloat(v, width)
	if math.IsNaN(f) {
		return 1
	}
	smallest := map[int]float64{16: 0x1p-14, 32: 0x1p-126, 64: 0x1p-1022}[width]
	rank := bit(f != 0) + bit(math.Abs(f) >= smallest) + bit(math.IsInf(f, 0))
	if math.Signbit(f) {
		return 5 - rank
	}
	return 6 + rank
}

// minimum and maximum prefer a number to a NaN, as the hardware does.
func minimum(a, b float64) float64 {
	if math.IsNaN(a) || b < a {
		return b
	}
	return a
}

func maximum(a, b float64) float64 { return -minimum(-a, -b) }

func saturate(f, low, high float64) uint64 {
	if math.IsNaN(f) {
		return 0
	}
	return uint64(int64(min(max(f, low), high)))
}

// fixUp ends a division. The emulated v_div_scale never scales, so the quotient
// is redone wherever scaling would have mattered.
func fixUp(quotient, denominator, numerator float64) float64 {
	for _, f := range []float64{quotient, denominator, numerator} {
		if !(math.Abs(f) > 0x1p-60 && math.Abs(f) < 0x1p60) {
			return numerator / denominator
		}
	}
	return quotient
}
