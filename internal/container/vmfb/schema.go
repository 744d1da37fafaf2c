package vmfb

import (
	"slices"

	"github.com/exelink/exelink/internal/flat"
)

// A field says enough about a slot for it to be copied. The zero field stands for
// a slot that no compiler has been seen to write.
type field struct {
	name string
	kind fieldKind
	size int    // of an element, in a vector of scalars or structs
	of   *table // in a table, or a vector of tables
}

type fieldKind int

const (
	unknownField fieldKind = iota
	wordField
	textField
	pathField
	vectorField
	tableField
	tablesField
	segmentsField  // the vector of rodata tables
	locationsField // a vector of unions, whose types are in the slot before
)

// table is the schema of one kind of table: its fields, by slot.
type table struct {
	name   string
	fields []field
}

func def(name string, fields ...field) *table { return &table{name, fields} }
func word(name string) field                  { return field{name: name, kind: wordField} }
func text(name string) field                  { return field{name: name, kind: textField} }
func vector(name string, size int) field      { return field{name: name, kind: vectorField, size: size} }
func one(name string, of *table) field        { return field{name: name, kind: tableField, of: of} }
func many(name string, of *table) field       { return field{name: name, kind: tablesField, of: of} }

func (t *table) slot(name string) flat.Slot {
	return flat.Slot{Index: slices.IndexFunc(t.fields, func(f field) bool { return f.name == name }), Name: name}
}

var (
	attrs        = many("attrs", def("AttrDef", text("key"), text("value")))
	types        = many("types", def("TypeDef", text("full_name")))
	signatureDef = def("FunctionSignatureDef", text("calling_convention"), attrs)
	dependsDef   = def("ModuleDependencyDef", text("name"), word("minimum_version"), word("flags"))
	importDef    = def("ImportFunctionDef", text("full_name"), one("signature", signatureDef), word("flags"))
	segments     = field{name: "rodata_segments", kind: segmentsField}
	rwdata       = many("rwdata_segments", def("RwdataSegmentDef", word("byte_size")))
	state        = one("module_state", def("ModuleStateDef", word("global_bytes_capacity"), word("global_ref_count")))

	debugDatabase = one("debug_database", def("DebugDatabaseDef",
		vector("location_table_type", 1),
		field{name: "location_table", kind: locationsField},
		many("functions", def("FunctionSourceMapDef", text("local_name"), vector("locations", 8)))))
	locationDefs = map[byte]*table{
		1: def("CallSiteLocDef", word("callee"), word("caller")),
		2: def("FileLineLocDef", field{name: "filename", kind: pathField}, word("line"), word("column")),
		3: def("FusedLocDef", text("metadata"), vector("locations", 4)),
		4: def("NameLocDef", text("name"), word("child_location")),
	}

	// The root table since March 2023, and from August 2022 until then.
	root202303 = def("BytecodeModuleDef", text("name"), word("version"), word("requirements"), attrs, types,
		many("dependencies", dependsDef), many("imported_functions", importDef),
		many("exported_functions", def("ExportFunctionDef", text("local_name"), word("internal_ordinal"))),
		many("function_signatures", signatureDef), segments, rwdata, state,
		vector("function_descriptors", 20), word("bytecode_version"), vector("bytecode_data", 1), debugDatabase)
	root202208 = def("BytecodeModuleDef", text("name"), word("version"), attrs, types,
		many("dependencies", dependsDef), many("imported_functions", importDef),
		many("exported_functions", def("ExportFunctionDef", text("local_name"), one("signature", signatureDef), word("internal_ordinal"))),
		segments, rwdata, state,
		vector("function_descriptors", 12), word("bytecode_version"), vector("bytecode_data", 1), debugDatabase)

	dependencyName, dependencyVersion = dependsDef.slot("name"), dependsDef.slot("minimum_version")
	importName, importSignature       = importDef.slot("full_name"), importDef.slot("signature")
	importFlags, convention           = importDef.slot("flags"), signatureDef.slot("calling_convention")

	rodataCompression = flat.Slot{Index: 1, Name: "compression_type"}
	rodataEmbedded    = flat.Slot{Index: 2, Name: "embedded_data"}
	rodataOffset      = flat.Slot{Index: 3, Name: "external_data_offset"}
	rodataLength      = flat.Slot{Index: 4, Name: "external_data_length"}
)

const (
	rodataSlots = 5
	required    = 1 // among an import's flags
)

// layoutOf tells the root tables apart by which slot holds a believable bytecode
// version. In the wrong one it finds nothing, or an offset.
func layoutOf(root flat.Table) *table {
	versionIn := func(t *table, oldest, newest uint32) bool {
		version := root.U32(t.slot("bytecode_version"))
		return root.Has(t.slot("bytecode_data")) && version>>16 >= oldest && version>>16 <= newest && version&0xffff < 256
	}
	switch {
	case versionIn(root202303, 14, 255):
		return root202303
	case !root.Has(root202303.slot("bytecode_data")) && versionIn(root202208, 10, 14):
		return root202208
	}
	return nil
}
