package spv_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/exelink/exelink/internal/judge"
	"github.com/exelink/exelink/internal/spv"
	"github.com/exelink/exelink/internal/spv/layout"
	"github.com/exelink/exelink/ir"
)

// record is an anchored item of one of SPIRV-Reflect's YAML files, or its module.
// The files are not quite YAML, and this much of them is all that the test needs.
type record struct {
	values map[string]string
	lists  map[string][]*record
}

func (r *record) number(key string) uint32 {
	text, _, _ := strings.Cut(r.values[key], " ")
	n, _ := strconv.ParseUint(strings.TrimSuffix(text, ","), 0, 32)
	return uint32(n)
}

// dims returns the lengths of an array.
func (r *record) dims() string {
	_, rest, _ := strings.Cut(r.values["array"], "dims: [")
	list, _, _ := strings.Cut(rest, "]")
	return list
}

func readGolden(text string) (module *record, specIDs []uint32) {
	anchors, key := map[string]*record{}, ""
	var current *record
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		anchor, isAnchor := strings.CutPrefix(line, "- &")
		name, value, _ := strings.Cut(line, ":")
		switch value = strings.TrimSpace(value); {
		case isAnchor || line == "module:":
			current = &record{map[string]string{}, map[string][]*record{}}
			anchors[anchor] = current
		case current == nil:
		case strings.HasPrefix(line, "- *"):
			current.lists[key] = append(current.lists[key], anchors[strings.Fields(line[3:])[0]])
		case strings.HasPrefix(value, "*"):
			current.lists[name] = []*record{anchors[strings.Fields(value[1:])[0]]}
		case name == "constant_id":
			id, _ := strconv.ParseUint(value, 10, 32)
			specIDs = append(specIDs, uint32(id))
		default:
			key, current.values[name] = name, value
		}
	}
	return anchors["module:"], specIDs
}

// goldenMembers spells offsets and array lengths. It does not follow buffer
// addresses, where the goldens leave out whatever they have printed before.
func goldenMembers(block *record) string {
	var all []string
	for _, m := range block.lists["members"] {
		t, members := m.lists["type_description"][0], "{}"
		if !strings.Contains(t.values["type_flags"], "REF") {
			members = goldenMembers(m)
		}
		all = append(all, fmt.Sprintf("%d[%s]%s", m.number("offset"), t.dims(), members))
	}
	return "{" + strings.Join(all, " ") + "}"
}

func ourMembers(fields []ir.Field) string {
	var all []string
	for _, f := range fields {
		var dims string
		for _, n := range f.Lengths {
			dims += fmt.Sprintf("%d,", n)
		}
		if strings.HasSuffix(f.Type, "*") {
			f.Members = nil
		}
		all = append(all, fmt.Sprintf("%d[%s]%s", f.Offset, dims, ourMembers(f.Members)))
	}
	return "{" + strings.Join(all, " ") + "}"
}

func goldenFacts(text string) []string {
	module, specIDs := readGolden(text)
	facts := []string{"entry " + module.values["entry_point_name"]}
	for _, d := range module.lists["descriptor_bindings"] {
		count := uint64(1)
		for dim := range strings.SplitSeq(strings.TrimSuffix(d.dims(), ","), ",") {
			if n, err := strconv.ParseUint(dim, 10, 32); err == nil {
				count *= n
			}
		}
		facts = append(facts, fmt.Sprintf("set %d binding %d: %s x%d used=%t %s", d.number("set"), d.number("binding"),
			layout.Kind(d.number("descriptor_type")), count, d.number("accessed") == 1, goldenMembers(d.lists["block"][0])))
	}
	for _, p := range module.lists["push_constants"] {
		facts = append(facts, fmt.Sprintf("push %d to %d %s", p.number("offset"), p.number("size"), goldenMembers(p)))
	}
	for _, id := range specIDs {
		facts = append(facts, fmt.Sprint("constant ", id))
	}
	for _, direction := range []string{"input", "output"} {
		for _, v := range module.lists[direction+"_variables"] {
			if location := v.number("location"); location != 1<<32-1 {
				facts = append(facts, fmt.Sprint(direction, " at ", location))
			}
		}
	}
	slices.Sort(facts)
	return facts
}

func ourFacts(t *testing.T, data []byte) []string {
	_, entries, err := spv.Reflect(data)
	if err != nil {
		t.Fatal(err)
	}
	first := entries[0] // the goldens describe no other
	if first.Unused != nil {
		first.Resources, first.SpecConstants = append(first.Resources, first.Unused.Resources...), append(first.SpecConstants, first.Unused.SpecConstants...)
	}
	facts := []string{fmt.Sprintf("entry %q", first.Name)}
	for _, d := range first.Resources {
		if d.Descriptor {
			facts = append(facts, fmt.Sprintf("set %d binding %d: %s x%d used=%t %s", d.Set, d.Binding, d.Kind, d.Count, !d.Unused, ourMembers(d.Members)))
		} else {
			facts = append(facts, fmt.Sprintf("push %d to %d %s", d.Offset, d.Offset+d.Size, ourMembers(d.Members)))
		}
	}
	for _, c := range first.SpecConstants {
		facts = append(facts, fmt.Sprint("constant ", c.ID))
	}
	for direction, fields := range map[string][]ir.Field{"input": first.Inputs, "output": first.Outputs} {
		for _, f := range fields {
			if f.Located {
				facts = append(facts, fmt.Sprint(direction, " at ", f.Location))
			}
		}
	}
	slices.Sort(facts)
	return facts
}

// corrections mends the goldens where the module's own disassembly shows them wrong.
var corrections = map[string]*strings.Replacer{
	// These list fewer members than their member_count says.
	"glsl/buffer_handle_0.spv": strings.NewReplacer("{0[]{} 8[]{}}", "{0[]{} 8[]{} 16[]{} 24[]{}}"),
	"glsl/buffer_handle_2.spv": strings.NewReplacer("48[2,]{}}", "48[2,]{} 80[]{}}"),
	"glsl/buffer_handle_4.spv": strings.NewReplacer("{0[]{}}", "{0[]{} 8[]{} 16[]{} 24[]{}}"),
	// Six buffer addresses with a stride of 16 are given no size.
	"glsl/buffer_handle_6.spv": strings.NewReplacer("push 0 to 0", "push 0 to 96"),
	// The opcode of an OpSpecConstantOp stands in the place of its value, which is 1.
	"spec_constants/convert.spv":    strings.NewReplacer("[113,", "[1,", "[114,", "[1,", "[128,", "[1,"),
	"spec_constants/test_32bit.spv": strings.NewReplacer("[128,", "[1,", "[130,", "[1,", "[134,", "[1,", "[169,", "[1,"),
}

func TestReflectionMatchesGoldens(t *testing.T) {
	root, goldens := judge.Shared(t, "spirv/corpus"), 0
	err := filepath.WalkDir(root+"/", func(path string, _ fs.DirEntry, err error) error {
		if module, ok := strings.CutSuffix(path, ".yaml"); ok {
			goldens++
			t.Run(strings.TrimPrefix(module, root+"/"), func(t *testing.T) {
				want, got := goldenFacts(string(judge.Read(t, path))), ourFacts(t, judge.Read(t, module))
				if correct := corrections[strings.TrimPrefix(module, root+"/")]; correct != nil {
					want = strings.Split(correct.Replace(strings.Join(want, "\n")), "\n")
				}
				if !slices.Equal(got, want) {
					t.Errorf("ours:\n%s\ngolden:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
				}
			})
		}
		return err
	})
	if err != nil || goldens != 92 {
		t.Errorf("found %d goldens, want 92: %v", goldens, err)
	}
}
