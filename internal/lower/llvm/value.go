package llvm

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Type is a type, as the IR spells it.
type Type string

// The types that have names here.
const (
	Void Type = "void"
	Bool Type = "i1"
	I8   Type = "i8"
	I16  Type = "i16"
	I32  Type = "i32"
	I64  Type = "i64"
	F16  Type = "half"
	F32  Type = "float"
	F64  Type = "double"

	// Pointers, by AMDGPU's address spaces.
	Global   Type = "ptr addrspace(1)"
	Shared   Type = "ptr addrspace(3)"
	Constant Type = "ptr addrspace(4)"
	Private  Type = "ptr addrspace(5)"
)

// Int returns the integer type of a width.
func Int(bits int) Type { return Type("i" + strconv.Itoa(bits)) }

var floatBits = map[Type]int{F16: 16, F32: 32, F64: 64}

// IsFloat reports whether t is a floating-point type.
func (t Type) IsFloat() bool { return floatBits[t] != 0 }

// IsInt reports whether t is an integer type, Bool included.
func (t Type) IsInt() bool { return strings.HasPrefix(string(t), "i") }

// IsPointer reports whether t is a pointer type.
func (t Type) IsPointer() bool { return strings.HasPrefix(string(t), "ptr") }

// Bits returns t's width. Any pointer fits in 64.
func (t Type) Bits() int {
	if t.IsFloat() {
		return floatBits[t]
	}
	if bits, err := strconv.Atoi(strings.TrimPrefix(string(t), "i")); err == nil {
		return bits
	}
	return 64
}

// suffix returns t as it appears in the name of an intrinsic.
func (t Type) suffix() string {
	if t.IsFloat() {
		return ".f" + strconv.Itoa(t.Bits())
	}
	return "." + string(t)
}

// Value is a constant or the result of an instruction. Its methods write
// instructions, and choose between integer and float forms by its type.
type Value struct {
	Type Type
	text string
	b    *Builder
}

// String returns v as an operand, with its type.
func (v Value) String() string { return string(v.Type) + " " + v.text }

// Named returns a parameter or a global.
func (b *Builder) Named(t Type, name string) Value { return Value{t, name, b} }

// Const returns the constant with the given bit pattern. A pointer is always null.
func (b *Builder) Const(t Type, bits uint64) Value {
	bits &= 1<<t.Bits() - 1
	switch {
	case t.IsPointer():
		return b.Named(t, "null")
	case t == F16:
		return b.Named(t, fmt.Sprintf("0xH%04X", bits))
	case t == F32: // written as a double, which could not spell every NaN
		return b.Named(t, fmt.Sprintf("bitcast (i32 %d to float)", bits))
	case t == F64:
		return b.Named(t, fmt.Sprintf("0x%016X", bits))
	}
	return b.Named(t, strconv.FormatUint(bits, 10))
}

// I32 returns a 32-bit constant.
func (b *Builder) I32(n uint32) Value { return b.Const(I32, uint64(n)) }

// Like returns the constant of v's type that is nearest to n.
func (v Value) Like(n float64) Value {
	switch v.Type {
	case F64:
		return v.b.Const(F64, math.Float64bits(n))
	case F32:
		return v.b.Const(F32, uint64(math.Float32bits(float32(n))))
	case F16:
		return v.b.Const(F32, uint64(math.Float32bits(float32(n)))).Resize(F16)
	}
	return v.b.Const(v.Type, uint64(int64(n)))
}

// Op writes a binary instruction.
func (v Value) Op(instruction string, w Value) Value {
	v.b.expect(v.Type == w.Type && !v.Type.IsPointer() && v.Type.IsFloat() == (instruction[0] == 'f'), instruction, v, w)
	return v.b.Compute(v.Type, "%s %s, %s", instruction, v, w.text)
}

func (v Value) arithmetic(instruction string, w Value) Value {
	if v.Type.IsFloat() {
		instruction = "f" + instruction
	}
	return v.Op(instruction, w)
}

// Add returns v + w.
func (v Value) Add(w Value) Value { return v.arithmetic("add", w) }

// Sub returns v - w.
func (v Value) Sub(w Value) Value { return v.arithmetic("sub", w) }

// Mul returns v * w.
func (v Value) Mul(w Value) Value { return v.arithmetic("mul", w) }

// Div returns v / w, for floats.
func (v Value) Div(w Value) Value { return v.Op("fdiv", w) }

// And returns v & w.
func (v Value) And(w Value) Value { return v.Op("and", w) }

// Or returns v | w.
func (v Value) Or(w Value) Value { return v.Op("or", w) }

// Xor returns v ^ w.
func (v Value) Xor(w Value) Value { return v.Op("xor", w) }

// Not returns ^v.
func (v Value) Not() Value { return v.Xor(v.Like(-1)) }

// Neg returns -v.
func (v Value) Neg() Value {
	if v.Type.IsFloat() {
		return v.b.Compute(v.Type, "fneg %s", v)
	}
	return v.Like(0).Sub(v)
}

// Shift is shl, lshr or ashr. The amount may have any width, and wraps round as
// it does in the hardware, where LLVM would make the result poison.
func (v Value) Shift(instruction string, amount Value) Value {
	return v.Op(instruction, amount.Resize(v.Type).And(v.Like(float64(v.Type.Bits()-1))))
}

// Is compares v with w by one of the predicates of icmp or fcmp.
func (v Value) Is(predicate string, w Value) Value {
	instruction := "icmp"
	if v.Type.IsFloat() {
		instruction = "fcmp"
	}
	v.b.expect(v.Type == w.Type, instruction, v, w)
	return v.b.Compute(Bool, "%s %s %s, %s", instruction, predicate, v, w.text)
}

// Select returns yes where v holds, and otherwise no.
func (v Value) Select(yes, no Value) Value {
	v.b.expect(v.Type == Bool && yes.Type == no.Type, "select", v, yes, no)
	return v.b.Compute(yes.Type, "select %s, %s, %s", v, yes, no)
}

// Cast writes a conversion.
func (v Value) Cast(instruction string, to Type) Value {
	if v.Type == to {
		return v
	}
	v.b.expect(!v.Type.IsPointer() && !to.IsPointer(), instruction, v)
	return v.b.Compute(to, "%s %s to %s", instruction, v, to)
}

// Bitcast returns v's bits as another type of the same width.
func (v Value) Bitcast(to Type) Value {
	v.b.expect(v.Type.Bits() == to.Bits(), "bitcast to "+string(to), v)
	return v.Cast("bitcast", to)
}

// Pattern returns v's bits as an integer.
func (v Value) Pattern() Value { return v.Bitcast(Int(v.Type.Bits())) }

// Resize converts a float, or an unsigned integer, to another width.
func (v Value) Resize(to Type) Value {
	if v.Type.IsFloat() {
		return v.resize("fpext", "fptrunc", to)
	}
	return v.resize("zext", "trunc", to)
}

// ResizeSigned converts a signed integer to another width.
func (v Value) ResizeSigned(to Type) Value { return v.resize("sext", "trunc", to) }

func (v Value) resize(widen, narrow string, to Type) Value {
	v.b.expect(v.Type.IsFloat() == to.IsFloat(), "conversion to "+string(to), v)
	if to.Bits() > v.Type.Bits() {
		return v.Cast(widen, to)
	}
	return v.Cast(narrow, to)
}

// Freeze turns poison into some value.
func (v Value) Freeze() Value { return v.b.Compute(v.Type, "freeze %s", v) }

// Apply calls an intrinsic whose result and name follow v's type.
func (v Value) Apply(intrinsic string, rest ...Value) Value {
	return v.b.Call(v.Type, intrinsic+v.Type.suffix(), append([]Value{v}, rest...)...)
}

// CountZeros is ctlz or cttz, and gives the width for zero.
func (v Value) CountZeros(intrinsic string) Value { return v.Apply(intrinsic, v.b.Const(Bool, 0)) }

// Ldexp returns v times two to a 32-bit power.
func (v Value) Ldexp(exponent Value) Value {
	return v.b.Call(v.Type, "ldexp"+v.Type.suffix()+".i32", v, exponent)
}

// Frexp splits v into a significand and a 32-bit exponent.
func (v Value) Frexp() (significand, exponent Value) {
	pair := v.b.Call("{ "+v.Type+", i32 }", "frexp"+v.Type.suffix()+".i32", v)
	return v.b.Compute(v.Type, "extractvalue %s, 0", pair), v.b.Compute(I32, "extractvalue %s, 1", pair)
}
