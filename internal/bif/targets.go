package bif

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"github.com/exelink/exelink/internal/amdgpu"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/elfedit"
	"github.com/exelink/exelink/ir"
)

// Chip is a device that the legacy drivers knew.
type Chip struct {
	Name, Family string
	GFX          string      // today's name; empty before GCN
	Machine      elf.Machine // in 2.x
	// The 3.x values of e_flags in the tables of late 2017, the usual one first.
	// They differ between drivers, so they never decide anything.
	AMDIL, AMDIL64, HSAIL []uint32
}

type ids = []uint32

// Chips lists the chips by their 2.x machine.
var Chips = []Chip{
	{Name: "RV600", Family: "R7XX", Machine: 1001},
	{Name: "RV610", Family: "R7XX", Machine: 1002},
	{Name: "RV630", Family: "R7XX", Machine: 1003},
	{Name: "RV670", Family: "R7XX", Machine: 1004},
	{Name: "RV770", Family: "R7XX", Machine: 1005},
	{Name: "RV770", Family: "R7XX", Machine: 1006},
	{Name: "RV710", Family: "R7XX", Machine: 1007},
	{Name: "RV730", Family: "R7XX", Machine: 1008},
	{Name: "Cypress", Family: "Evergreen", Machine: 1009, AMDIL: ids{13}},
	{Name: "Juniper", Family: "Evergreen", Machine: 1010, AMDIL: ids{15}},
	{Name: "Redwood", Family: "Evergreen", Machine: 1011, AMDIL: ids{17}},
	{Name: "Cedar", Family: "Evergreen", Machine: 1012, AMDIL: ids{19}},
	{Name: "WinterPark", Family: "Sumo", Machine: 1013},
	{Name: "BeaverCreek", Family: "Sumo", Machine: 1014},
	{Name: "Loveland", Family: "Sumo", Machine: 1015},
	{Name: "Cayman", Family: "NI", Machine: 1016, AMDIL: ids{20}},
	{Name: "Kauai", Family: "NI", Machine: 1017},
	{Name: "Barts", Family: "NI", Machine: 1018, AMDIL: ids{21}},
	{Name: "Turks", Family: "NI", Machine: 1019, AMDIL: ids{22}},
	{Name: "Caicos", Family: "NI", Machine: 1020, AMDIL: ids{24}},
	{"Tahiti", "SI", "gfx600", 1021, ids{40}, ids{6}, nil},
	{"Pitcairn", "SI", "gfx601", 1022, ids{44}, ids{10}, nil},
	{"Capeverde", "SI", "gfx601", 1023, ids{48}, ids{14}, nil},
	{Name: "Devastator", Family: "TN", Machine: 1024},
	{Name: "Scrapper", Family: "TN", Machine: 1025},
	{"Oland", "SI", "gfx602", 1026, ids{63}, ids{20}, nil},
	{"Bonaire", "CI", "gfx704", 1027, ids{75}, ids{28}, ids{6, 5}},
	{"Spectre", "KV", "gfx700", 1028, ids{58}, ids{15}, ids{1}},
	{"Spooky", "KV", "gfx700", 1029, ids{59}, ids{16}, ids{2}},
	{"Kalindi", "KV", "gfx703", 1030, ids{60}, ids{17}, ids{3}},
	{"Hainan", "SI", "gfx602", 1031, ids{65}, ids{22}, nil},
	{"Hawaii", "CI", "gfx701", 1032, ids{61}, ids{18}, ids{7}},
	{"Iceland", "VI", "gfx802", 1033, ids{73}, ids{26}, ids{8}},
	{"Tonga", "VI", "gfx802", 1034, ids{74}, ids{27}, ids{9}},
	{"Mullins", "KV", "gfx703", 1035, ids{62}, ids{19}, ids{4}},
	{"Fiji", "VI", "gfx803", 1036, ids{76}, ids{29}, ids{13}},
	{"Carrizo", "CZ", "gfx801", 1037, ids{68}, ids{25}, ids{12}},
	{"Ellesmere", "VI", "gfx803", 1038, ids{81}, ids{34}, ids{18, 17}},
	{"Baffin", "VI", "gfx803", 1039, ids{79}, ids{32}, ids{16, 15}},
	{"gfx900", "AI", "gfx900", 1040, nil, nil, ids{20, 19}},
	{"Stoney", "CZ", "gfx810", 1041, ids{77}, ids{30}, ids{14}},
	{"gfx804", "VI", "gfx803", 1042, ids{82}, ids{35}, ids{21}},
	{"gfx901", "AI", "gfx900", 1043, nil, nil, ids{23, 22}},
	{"gfx902", "RV", "gfx902", 1044, nil, nil, ids{24}},
	{"gfx903", "RV", "gfx902", 1045, nil, nil, ids{25}},
	{"gfx904", "AI", "gfx904", 1046, nil, nil, ids{26}},
	{"gfx905", "AI", "gfx904", 1047, nil, nil, ids{27}},
	{"gfx906", "AI", "gfx906", 1048, nil, nil, ids{28}},
	{"gfx907", "AI", "gfx906", 1049, nil, nil, ids{29}},
	{"gfx1000", "NV", "", 1050, nil, nil, ids{30}},
	{"gfx1001", "NV", "", 1051, nil, nil, ids{31}},
}

// genericCPU is the one chip of the x86 architectures.
var genericCPU = Chip{Name: "Generic", Family: "X86", Machine: firstCPU}

// Architecture is an instruction set with a pointer size, as acl.h counts them.
type Architecture struct {
	Name    string
	Bits    int
	machine elf.Machine // in 3.x
}

// Architectures are in the order of aclDevType.
var Architectures = []Architecture{
	{"x86", 32, elf.EM_386}, {"amdil", 32, machineAMDIL}, {"hsail", 32, machineHSAIL},
	{"x86-64", 64, elf.EM_X86_64}, {"hsail64", 64, machineHSAIL64}, {"amdil64", 64, machineAMDIL64},
}

// Target is a chip under one architecture.
type Target struct {
	Architecture Architecture
	Chip         Chip     // without a name if it is not known
	IDs          []uint32 // the chip's values of e_flags in 3.x
}

// Targets lists the chips of each architecture.
func Targets() []Target {
	var all []Target
	for _, arch := range Architectures {
		if familyOf(arch.machine) == ir.CPU {
			all = append(all, Target{Architecture: arch, Chip: genericCPU})
			continue
		}
		for i, chip := range Chips {
			t := Target{arch, chip, chip.ids(arch.machine)}
			// Under AMDIL, 2.x needs no id. Only GCN chips have 64-bit pointers.
			inVersion2 := arch.machine == machineAMDIL || arch.machine == machineAMDIL64 && chip.GFX != ""
			if (len(t.IDs) > 0 || inVersion2) && (i == 0 || Chips[i-1].Name != chip.Name) {
				all = append(all, t)
			}
		}
	}
	return all
}

func (c Chip) ids(architecture elf.Machine) []uint32 {
	return map[elf.Machine][]uint32{machineAMDIL: c.AMDIL, machineAMDIL64: c.AMDIL64, machineHSAIL: c.HSAIL, machineHSAIL64: c.HSAIL}[architecture]
}

// LookupTarget finds a chip of an architecture by its own name, or else by today's.
func LookupTarget(architecture, chip string) (Target, error) {
	all := slices.DeleteFunc(Targets(), func(t Target) bool { return !strings.EqualFold(t.Architecture.Name, architecture) })
	for _, name := range []func(Chip) string{func(c Chip) string { return c.Name }, func(c Chip) string { return c.GFX }} {
		if i := slices.IndexFunc(all, func(t Target) bool { return chip != "" && strings.EqualFold(name(t.Chip), chip) }); i >= 0 {
			return all[i], nil
		}
	}
	return Target{}, diag.Errorf(diag.NotFound, "the architecture %q has no chip %q; `exelink targets` lists both", architecture, chip)
}

// Header returns the header of an executable for t. That is 2.1 for AMDIL and x86,
// whose metadata is only known in that version, and 3.x for HSAIL.
func (t Target) Header() elfedit.Header {
	h := elfedit.Header{Class: elf.Class(t.Architecture.Bits / 32), Type: elf.ET_EXEC, Machine: t.Chip.Machine}
	if familyOf(t.Architecture.machine) == ir.HSAILOld {
		h.Machine = t.Architecture.machine
		if len(t.IDs) > 0 {
			h.Flags = t.IDs[0]
		}
	}
	return h
}

// HeaderForChip returns a header for code with a target id of today. Its e_flags
// is 0 if the legacy drivers did not know the chip.
func HeaderForChip(architecture, id string) elfedit.Header {
	chip, _, _ := strings.Cut(id, ":")
	t, err := LookupTarget(architecture, chip)
	if err != nil {
		t.Architecture = Architectures[slices.IndexFunc(Architectures, func(a Architecture) bool { return a.Name == architecture })]
	}
	return t.Header()
}

// Target returns what the header says. In 3.x the chip is a guess.
func (f *File) Target() Target {
	var t Target
	for _, arch := range Architectures {
		if familyOf(arch.machine) == familyOf(f.Machine) && arch.Bits == f.Bits() {
			t.Architecture = arch
		}
	}
	if familyOf(f.Machine) == ir.CPU {
		t.Chip = genericCPU
	}
	for _, chip := range Chips {
		if chip.Machine == f.Machine || slices.Contains(chip.ids(f.Machine), f.Flags) {
			t.Chip, t.IDs = chip, chip.ids(t.Architecture.machine)
		}
	}
	return t
}

// stableIDs is how far all known drivers number HSAIL chips alike.
const stableIDs = 9

// headerTarget names the target of a file that has no ISA note.
func (f *File) headerTarget() string {
	switch t := f.Target(); {
	case familyOf(f.Machine) == ir.CPU:
		return t.Architecture.Name
	case t.Chip.Name == "" || familyOf(f.Machine) == ir.HSAILOld && f.Flags > stableIDs:
		return fmt.Sprintf("%s-chip-%d", t.Architecture.Name, f.Flags)
	default:
		return cmp.Or(t.Chip.GFX, strings.ToLower(t.Chip.Name))
	}
}

// isaVersion is what the ISA note of a version 1 code object says.
type isaVersion struct{ major, minor, stepping uint32 }

func (v isaVersion) String() string { return fmt.Sprintf("%d.%d.%d", v.major, v.minor, v.stepping) }

// chip returns today's name.
func (v isaVersion) chip() string { return amdgpu.ChipOfISA(v.major, v.minor, v.stepping) }

// xnack reports whether the code was made to replay memory accesses. The APUs of
// gfx8 always did, and gfx9 marked it with an odd stepping.
func (v isaVersion) xnack() bool {
	return v == isaVersion{8, 0, 1} || v == isaVersion{8, 1, 0} || v.major == 9 && v.stepping < 8 && v.stepping%2 == 1
}
