package bif

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/exelink/exelink/internal/wire"
	"github.com/exelink/exelink/ir"
)

// aclArgType.
const (
	samplerArgument = iota + 1
	imageArgument
	counterArgument
	valueArgument
	pointerArgument
	semaphoreArgument
	queueArgument
)

// field is a member of aclArgData's union. Its name is that of its attribute.
type field struct {
	name   string
	usual  uint32   // the value that needs no attribute
	values []string // of an enumeration
}

var (
	dataTypes = []string{"", "i1", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "f32", "f64", "f80", "f128", "struct", "union", "event", "opaque", "unknown"}
	memories  = []string{"", "global", "scratch_emu", "lds_emu", "uav", "constant_emu", "gds_emu", "lds", "scratch", "constant", "gds", "uav_scratch", "uav_constant"}
	accesses  = []ir.Access{"", ir.Read, ir.Write, ir.ReadWrite}

	elementsField = field{name: "elements", usual: 1}
	bufferField   = field{name: "cb", usual: 1}
	offsetField   = field{name: "cb_offset"}
	idField       = field{name: "resource_id"}
	dataField     = field{name: "data_type", values: dataTypes}
	memoryField   = field{name: "memory", values: memories}
	alignField    = field{name: "align"}
	// Resource.Access and the qualifiers stand for these two.
	accessField, qualifiersField = field{name: "access"}, field{name: "qualifiers"}
)

// argumentKinds gives each aclArgType its resource kind and the members of its union.
var argumentKinds = map[uint32]struct {
	resource ir.ResourceKind
	fields   []field
}{
	samplerArgument:   {ir.Sampler, []field{idField, {name: "in_kernel"}, {name: "value"}}},
	imageArgument:     {imageKind, []field{idField, bufferField, offsetField, accessField, {name: "shape_flags"}}},
	counterArgument:   {"counter", []field{{name: "is_32_bit"}, idField, bufferField, offsetField}},
	valueArgument:     {ir.ByValue, []field{elementsField, bufferField, offsetField, dataField}},
	pointerArgument:   {ir.GlobalBuffer, []field{elementsField, bufferField, offsetField, idField, alignField, dataField, memoryField, accessField, qualifiersField}},
	semaphoreArgument: {"semaphore", []field{idField, bufferField, offsetField}},
	queueArgument:     {"queue", []field{elementsField, bufferField, offsetField, dataField, memoryField}},
}

const imageKind, pipeKind ir.ResourceKind = "image", "pipe"

// The bytes of a pointer's qualifiers.
const volatileByte, restrictByte, pipeByte = 1, 1 << 8, 1 << 16

var hiddenKinds = map[string]ir.ResourceKind{
	"_.global_offset_0": "hidden_global_offset_x",
	"_.global_offset_1": "hidden_global_offset_y",
	"_.global_offset_2": "hidden_global_offset_z",
	"_.printf_buffer":   "hidden_printf_buffer",
	"_.vqueue_pointer":  "hidden_default_queue",
	"_.aqlwrap_pointer": "hidden_completion_action",
}

// slot returns a member of the union, or a throwaway zero if a's kind lacks it.
func (a *argument) slot(f field) *uint32 {
	if i := slices.IndexFunc(argumentKinds[a.kind].fields, func(g field) bool { return g.name == f.name }); i >= 0 {
		return &a.union[i]
	}
	return new(uint32)
}

// named returns the name of an enumerated member, or "".
func (a *argument) named(f field) string {
	if n := *a.slot(f); uint64(n) < uint64(len(f.values)) {
		return f.values[n]
	}
	return ""
}

func (f field) show(n uint32) string {
	if uint64(n) < uint64(len(f.values)) && n > 0 {
		return f.values[n]
	}
	return strconv.FormatUint(uint64(n), 10)
}

func (f field) parse(text string) uint32 {
	if i := slices.Index(f.values, text); i >= 0 {
		return uint32(i)
	}
	return uint32(parseNumber(text))
}

// space returns the address space of a pointer, in OpenCL's words.
func (a *argument) space() string {
	switch memory := a.named(memoryField); {
	case a.kind != pointerArgument:
		return ""
	case strings.Contains(memory, "constant"):
		return "constant"
	case strings.Contains(memory, "lds"):
		return "local"
	case strings.Contains(memory, "gds"):
		return "region"
	case strings.Contains(memory, "scratch"):
		return "private"
	}
	return "global"
}

// elementSize returns the size of a scalar or of a vector's element, and 0 for
// all other arguments.
func (a *argument) elementSize() uint64 {
	if a.kind != valueArgument {
		return 0
	}
	bits := parseNumber(strings.TrimLeft(a.named(dataField), "iuf"))
	return (bits + 7) / 8
}

func (a *argument) isStruct() bool {
	return a.kind == valueArgument && (a.named(dataField) == "struct" || a.named(dataField) == "union")
}

// place is where an argument travels.
type place struct{ offset, size uint64 }

// kernargs lays the arguments out as the HSAIL runtime did. A value is aligned to its
// element. All else takes a pointer, even a struct that the source passes by value.
func (m *metadata) kernargs() (places []place, end uint64) {
	places = make([]place, len(m.arguments))
	for i := range m.arguments {
		a := &m.arguments[i]
		alignment, size := m.layout.word(), m.layout.word()
		if element := a.elementSize(); element > 0 {
			alignment, size = element, element*uint64(*a.slot(elementsField))
		}
		places[i] = place{wire.Align(end, alignment), size}
		end = places[i].offset + size
	}
	return places, end
}

// constantBufferPlaces returns the places that AMDIL metadata states.
func (m *metadata) constantBufferPlaces() []place {
	places := make([]place, len(m.arguments))
	for i := range m.arguments {
		a := &m.arguments[i]
		places[i] = place{uint64(*a.slot(offsetField)), 4}
		switch a.kind {
		case pointerArgument:
			places[i].size = m.layout.word()
		case valueArgument:
			places[i].size = max(a.elementSize(), 1) * uint64(*a.slot(elementsField))
		case samplerArgument:
			places[i].offset = uint64(a.union[textSamplerOffset])
		}
	}
	return places
}

func clamp(n uint64) uint32 { return uint32(min(n, math.MaxUint32)) }

// resource describes a, with an attribute for all that has no field.
func (a *argument) resource(at place, hidden bool) ir.Resource {
	kind := argumentKinds[a.kind]
	r := ir.Resource{Kind: cmp.Or(kind.resource, ir.ResourceKind(fmt.Sprintf("unknown_%d", a.kind))), Name: a.name, Type: a.typeName, Hidden: hidden, Offset: clamp(at.offset), Size: clamp(at.size)}
	qualifiers := *a.slot(qualifiersField)
	switch {
	case hidden:
		r.Kind = cmp.Or(hiddenKinds[a.name], "hidden_none")
	case qualifiers&(0xff*pipeByte) != 0:
		r.Kind = pipeKind
	case a.space() == "local":
		r.Kind = ir.DynamicSharedPointer
	}
	if access := *a.slot(accessField); access < uint32(len(accesses)) {
		r.Access = accesses[access]
	}
	list := attributes{}
	list.text("address_space", a.space())
	for i, f := range kind.fields {
		if a.union[i] != f.usual && f.name != accessField.name && f.name != qualifiersField.name {
			list.text(f.name, f.show(a.union[i]))
		}
	}
	list.flag("const", a.constant)
	list.flag("volatile", qualifiers&(0xff*volatileByte) != 0)
	list.flag("restrict", qualifiers&(0xff*restrictByte) != 0)
	r.Attributes = list
	return r
}

// argumentOf undoes resource. What r lacks in attributes follows from its kind and type.
func argumentOf(r *ir.Resource, position int) argument {
	list := attributes(r.Attributes)
	a := argument{name: r.Name, typeName: r.Type, kind: argumentKindOf(r), constant: list.get("const") != ""}
	for i, f := range argumentKinds[a.kind].fields {
		a.union[i] = f.usual
		if text := list.get(f.name); text != "" {
			a.union[i] = f.parse(text)
		}
	}
	if list.get(dataField.name) == "" && (a.kind == valueArgument || a.kind == pointerArgument) {
		a.infer(r, position)
	}
	*a.slot(accessField) = uint32(max(slices.Index(accesses, r.Access), 0))
	for bit, set := range map[uint32]bool{volatileByte: list.get("volatile") != "", restrictByte: list.get("restrict") != "", pipeByte: r.Kind == pipeKind} {
		if set {
			*a.slot(qualifiersField) |= bit
		}
	}
	return a
}

func argumentKindOf(r *ir.Resource) uint32 {
	for kind, description := range argumentKinds {
		if description.resource == r.Kind {
			return kind
		}
	}
	switch kind := string(r.Kind); {
	case strings.HasPrefix(kind, "unknown_"):
		return uint32(parseNumber(kind[len("unknown_"):]))
	case strings.Contains(kind, "image") || strings.Contains(kind, "texel") || r.Kind == ir.InputAttachment:
		return imageArgument
	case r.Kind == ir.PushConstants || r.Hidden && attributes(r.Attributes).get(memoryField.name) == "":
		return valueArgument
	}
	return pointerArgument
}

// scalars maps the type names of OpenCL C to aclArgDataType. LLVM's are its own.
var scalars = map[string]string{
	"bool": "i1", "char": "i8", "short": "i16", "int": "i32", "long": "i64", "uchar": "u8", "ushort": "u16", "uint": "u32", "ulong": "u64",
	"half": "f16", "float": "f32", "double": "f64",
}

// infer describes a value or a pointer that did not come from a BIF.
func (a *argument) infer(r *ir.Resource, position int) {
	const slotSize, usualBuffer = 16, 7
	*a.slot(offsetField) = uint32(slotSize * position)
	typeName := strings.TrimRight(r.Type, "* ")
	data := cmp.Or(scalars[strings.TrimRight(typeName, "0123456789")], typeName)
	*a.slot(dataField) = uint32(max(slices.Index(dataTypes, data), 0))
	if a.kind == pointerArgument {
		memory := map[ir.ResourceKind]string{ir.DynamicSharedPointer: "lds_emu", ir.UniformBuffer: "constant_emu", ir.UniformBufferDynamic: "constant_emu"}[r.Kind]
		*a.slot(memoryField), *a.slot(idField), *a.slot(alignField) = memoryField.parse(cmp.Or(memory, "uav")), usualBuffer, 4
		*a.slot(dataField) = cmp.Or(*a.slot(dataField), dataField.parse("opaque"))
		return
	}
	if element := uint32(a.elementSize()); element == 0 || r.Size%element != 0 {
		plain := map[uint32]string{1: "u8", 2: "u16", 4: "u32", 8: "u64"}[r.Size]
		*a.slot(dataField) = dataField.parse(cmp.Or(plain, "struct"))
	}
	*a.slot(elementsField) = r.Size / uint32(max(a.elementSize(), 1))
}
