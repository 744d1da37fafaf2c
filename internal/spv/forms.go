package spv

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/wire"
	"github.com/exelink/exelink/ir"
)

// form is a type as reflection describes it. An array is described as its element,
// with lengths.
type form struct {
	name        string
	size, align uint32
	lengths     []uint32
	stride      uint32
	members     []ir.Field
	element     Inst   // the type under all arrays
	weight      uint64 // how many fields it takes to spell out
}

// forms describes types under one set of specialization values.
type forms struct {
	*Constants
	described map[formKey]*form
	nesting   int
	err       error
}

type formKey struct {
	id ID
	// follow adds the members that a buffer address points at. It is done for one
	// level only, since such types may contain themselves.
	follow bool
}

func saturate(n uint64) uint32 { return uint32(min(n, math.MaxUint32)) }

func (f *forms) of(id ID, follow bool) *form {
	key := formKey{id, follow}
	if known := f.described[key]; known != nil {
		return known
	}
	t := f.m.Def(id)
	described := &form{element: t, align: 1, weight: 1}
	if f.nesting++; f.nesting > maxDepth {
		f.err = diag.Errorf(diag.Limit, "SPIR-V type %d at offset %#x contains itself, or nests over %d deep; no compiler writes that, so build the module again", id, 4*t.At, maxDepth)
	} else if f.err == nil {
		f.describe(described, t, follow)
	}
	f.nesting--
	f.described[key] = described
	return described
}

func (f *forms) describe(d *form, t Inst, follow bool) {
	switch t.Op() {
	case OpTypeBool, OpTypeInt, OpTypeFloat:
		d.name, d.size = scalarName(t), scalarSize(t)
		d.align = d.size
	case OpTypeVector, OpTypeMatrix:
		part, n := f.of(t.Word(2), false), t.Word(3)
		d.name = shorten(part.name + "x" + strconv.Itoa(int(n)))
		if t.Op() == OpTypeMatrix {
			d.size, d.align = saturate(uint64(n)*wire.Align(uint64(part.size), uint64(part.align))), part.align
			break
		}
		d.size, d.align = saturate(uint64(n)*uint64(part.size)), saturate(uint64(part.size)<<bits.Len32(n-1))
		if f.m.IsOpenCL() {
			d.size = d.align // three components take the room of four
		}
	case OpTypeArray, OpTypeRuntimeArray:
		*d = *f.of(t.Word(2), follow)
		n := saturate(f.length(t))
		stride, ok := f.m.Decoration(t.Result(), DecorationArrayStride)
		if !ok {
			stride = saturate(wire.Align(uint64(d.size), uint64(d.align)))
		}
		d.lengths, d.stride, d.size = append([]uint32{n}, d.lengths...), stride, saturate(uint64(n)*uint64(stride))
		if d.weight++; len(d.lengths) > maxDimensions {
			f.err = diag.Errorf(diag.Limit, "SPIR-V array %d at offset %#x has over %d dimensions; flatten it", t.Result(), 4*t.At, maxDimensions)
		}
	case OpTypeStruct:
		f.describeStruct(d, t, follow)
	case OpTypePointer, OpTypeUntypedPointerKHR:
		d.name, d.size = "pointer", 8
		if f.m.Addressing == AddressingModelPhysical32 {
			d.size = 4
		}
		if d.align = d.size; follow && t.Op() == OpTypePointer {
			pointee := f.of(t.Word(3), false)
			d.name, d.members, d.weight = pointee.name+"*", pointee.members, pointee.weight
		}
	case OpTypeSampledImage:
		// A texel buffer has no sampler, and SPIR-V 1.6 no longer pretends that it does.
		if d.name = f.of(t.Word(2), false).name; Dim(f.m.Def(t.Word(2)).Word(3)) != DimBuffer {
			d.name = shorten("sampled_" + d.name)
		}
	case OpTypeImage:
		d.name = "image_" + strings.ToLower(Dim(t.Word(3)).String()) + strings.Repeat("_array", int(t.Word(5)&1)) + strings.Repeat("_ms", int(t.Word(6)&1))
	default:
		d.name = snakeCase(strings.TrimPrefix(t.Op().String(), "OpType"))
	}
}

const maxDimensions = 64

// shorten keeps the names of absurd types from growing with their depth.
func shorten(name string) string { return name[:min(len(name), 64)] }

func scalarName(t Inst) string {
	width := strconv.Itoa(int(t.Word(2)))
	switch {
	case t.Op() == OpTypeBool:
		return "bool"
	case t.Op() == OpTypeInt && t.Word(3) != 0:
		return "i" + width
	case t.Op() == OpTypeInt:
		return "u" + width
	case len(t.Words) > 3 && t.Word(3) == 0: // the encoding BFloat16KHR
		return "bf" + width
	}
	return "f" + width
}

func scalarSize(t Inst) uint32 {
	if t.Op() == OpTypeBool {
		return 4
	}
	return t.Word(2) / 8
}

func (f *forms) describeStruct(d *form, t Inst, follow bool) {
	id, packed, explicit := t.Result(), f.m.Decorated(t.Result(), DecorationCPacked), false
	d.name, d.members = cmp.Or(f.m.Name(id), "struct"), make([]ir.Field, len(t.Operands()))
	for i, memberType := range t.Operands() {
		member := f.of(memberType, follow)
		field := member.field(f.m.MemberName(id, i))
		if !packed {
			d.align = max(d.align, member.align)
		}
		var placed bool
		if field.Offset, placed = f.m.MemberDecoration(id, i, DecorationOffset); !placed && packed {
			field.Offset = d.size
		} else if !placed {
			field.Offset = saturate(wire.Align(uint64(d.size), uint64(member.align)))
		}
		if member.element.Op() == OpTypeMatrix && member.lengths == nil {
			field.Size = cmp.Or(f.matrixSize(id, i, member.element), field.Size)
		}
		f.locate(&field, id, i)
		d.members[i], explicit = field, explicit || placed
		d.size = max(d.size, saturate(uint64(field.Offset)+uint64(field.Size)))
		d.weight = min(d.weight+member.weight+uint64(len(field.Name)+len(field.Type))/64, math.MaxUint32)
	}
	if !explicit {
		d.size = saturate(wire.Align(uint64(d.size), uint64(d.align)))
	}
}

// matrixSize returns the size that a member's decorations give a matrix, or 0.
func (f *forms) matrixSize(owner ID, member int, matrix Inst) uint32 {
	stride, _ := f.m.MemberDecoration(owner, member, DecorationMatrixStride)
	vectors := matrix.Word(3)
	if f.m.Find(owner, member, DecorationRowMajor) != nil {
		vectors = f.m.Def(matrix.Word(2)).Word(3)
	}
	return saturate(uint64(vectors) * uint64(stride))
}

func (f *forms) locate(field *ir.Field, id ID, member int) {
	field.Location, field.Located = f.m.MemberDecoration(id, member, DecorationLocation)
	if builtIn, ok := f.m.MemberDecoration(id, member, DecorationBuiltIn); ok {
		field.BuiltIn = BuiltIn(builtIn).String()
	}
}

func (d *form) field(name string) ir.Field {
	return ir.Field{Name: name, Type: d.name, Size: d.size, Lengths: slices.Clip(d.lengths), Stride: d.stride, Members: d.members}
}

// snakeCase turns "RayGenerationKHR" into "ray_generation".
func snakeCase(name string) string {
	name = strings.TrimRight(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	var out []byte
	for i, c := range []byte(name) {
		if c >= 'A' && c <= 'Z' {
			if c += 'a' - 'A'; i > 0 {
				out = append(out, '_')
			}
		}
		out = append(out, c)
	}
	return string(out)
}
