package spirv

import (
	"encoding/binary"
	"strconv"

	"github.com/exelink/exelink/internal/flat"
	"github.com/exelink/exelink/internal/iree"
	"github.com/exelink/exelink/internal/wire"
	"github.com/exelink/exelink/ir"
)

// A pipeline that binds by descriptors has neither extra.
const (
	abiExtra        = "dispatch abi" // bufferAddresses, or the number of a later one
	bufferAddresses = "buffer addresses"
	// addressExtra holds a u32 for each of addressNumbers, a u32 for the table's entry
	// type, and for each binding its u32 alignment and its u64 length.
	addressExtra = "buffer address layout"
)

var (
	addressNumbers = []struct {
		flat.Slot
		missing uint32
	}{
		{flat.Slot{Index: 0, Name: "abi_version"}, 1},
		{flat.Slot{Index: 1, Name: "root_push_constant_offset"}, 0},
		{flat.Slot{Index: 2, Name: "root_push_constant_length"}, 32},
		{flat.Slot{Index: 3, Name: "constant_push_constant_offset"}, 32},
		{flat.Slot{Index: 4, Name: "constant_count"}, 0},
		{flat.Slot{Index: 6, Name: "binding_count"}, 0},
	}
	addressEntryType = flat.Slot{Index: 5, Name: "binding_table_entry_type"}
	addressBindings  = flat.Slot{Index: 7, Name: "bindings"}
	addressAlignment = flat.Slot{Index: 0, Name: "minimum_alignment"}
	addressLength    = flat.Slot{Index: 1, Name: "minimum_length"}
)

func readDispatch(pipeline flat.Table, e *ir.Entry) {
	if abi := pipeline.U8(pipelineABI); abi == 1 {
		e.Extras = append(e.Extras, ir.Extra{Name: abiExtra, Class: ir.Behaviour, Data: []byte(bufferAddresses)})
	} else if abi != 0 {
		e.Extras = append(e.Extras, ir.Extra{Name: abiExtra, Class: ir.Behaviour, Data: []byte(strconv.Itoa(int(abi)))})
	}
	t := pipeline.Table(pipelineAddress).Known("BdaDispatchLayoutDef", addressBindings.Index+1)
	if !t.Exists() {
		return
	}
	var data []byte
	for _, n := range addressNumbers {
		data = binary.LittleEndian.AppendUint32(data, t.U32Or(n.Slot, n.missing))
	}
	data = binary.LittleEndian.AppendUint32(data, uint32(t.U8(addressEntryType)))
	for _, binding := range t.Tables(addressBindings) {
		data = binary.LittleEndian.AppendUint32(data, binding.Known("BdaBindingDef", 2).U32Or(addressAlignment, 1))
		data = binary.LittleEndian.AppendUint64(data, binding.U64(addressLength))
	}
	e.Extras = append(e.Extras, ir.Extra{Name: addressExtra, Class: ir.Behaviour, Data: data})
}

func writeDispatch(b *flat.Builder, e *ir.Entry) []flat.Field {
	name := string(iree.FindExtra(e.Extras, abiExtra))
	abi, _ := strconv.ParseUint(name, 10, 8)
	if name == bufferAddresses {
		abi = 1
	}
	data := iree.FindExtra(e.Extras, addressExtra)
	if data == nil {
		return []flat.Field{pipelineABI.U8(uint8(abi))}
	}
	r := wire.NewReader(addressExtra, data, 0)
	var fields []flat.Field
	for _, n := range addressNumbers {
		fields = append(fields, n.U32Or(r.U32(), n.missing))
	}
	fields = append(fields, addressEntryType.U8(uint8(r.U32())))
	var bindings [][]flat.Field
	for r.Len() > 0 {
		bindings = append(bindings, []flat.Field{addressAlignment.U32Or(r.U32(), 1), addressLength.U64(r.U64())})
	}
	if len(bindings) > 0 {
		fields = append(fields, addressBindings.Ref(flat.List(b, bindings, func(f []flat.Field) flat.Ref { return b.Table(f...) })))
	}
	return []flat.Field{pipelineAddress.Ref(b.Table(fields...)), pipelineABI.U8(uint8(abi))}
}
