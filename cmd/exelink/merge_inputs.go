package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/exelink/exelink/internal/amdgpu"
	"github.com/exelink/exelink/internal/catalog"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/parallel"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

// input is one executable of a merge.
type input struct {
	operand int
	name    string
	member  link.Member
	decoded *ir.Executable // as read
	x       *ir.Executable // after --rename, --spec and --workgroup
}

func (in *input) kind() ir.Kind { return in.x.Images[0].Kind }

func (in *input) target() string { return in.x.Images[0].Target }

// decodeInputs finds the executables that the operands stand for.
func (m *combination) decodeInputs() error {
	found := make([][]input, len(m.paths))
	walkErr := parallel.Each(len(m.paths), func(i int) (err error) {
		found[i], err = m.membersOf(i)
		return diag.In(m.paths[i], err)
	})
	all := slices.DeleteFunc(slices.Concat(found...), func(in input) bool {
		if in.member.Foreign != "" {
			m.notices = append(m.notices, diag.Warnf("member-skipped", in.name, "left out: exelink only passes %s executables through", in.member.Foreign))
		}
		return in.member.Foreign != ""
	})
	m.inputs = make([]input, 0, len(all))
	namesOnly := m.onlyNamesMatter(all)
	err := parallel.Each(len(all), func(i int) (err error) {
		in := &all[i]
		in.decoded, err = link.Decode(in.member.Data, &link.DecodeOptions{Origin: in.name, Format: m.from, NamesOnly: namesOnly})
		in.x = in.decoded
		return err
	})
	if err := errors.Join(walkErr, err); err != nil {
		return err
	}
	var errs []error
	for i := range m.paths {
		end := slices.IndexFunc(all, func(in input) bool { return in.operand != i })
		if end < 0 {
			end = len(all)
		}
		chosen, err := m.chooseMembers(all[:end])
		m.inputs, all, errs = append(m.inputs, chosen...), all[end:], append(errs, diag.In(m.paths[i], err))
	}
	return errors.Join(errs...)
}

func (m *combination) membersOf(operand int) ([]input, error) {
	path, data := m.paths[operand], m.data[operand]
	o := &link.WalkOptions{}
	if len(m.targets) == 1 {
		o.Target = m.targets[0]
	}
	var inputs []input
	for member, err := range walk(data, m.from, o) {
		if err != nil {
			return nil, err
		}
		if member.Target == "" || m.wantsTarget(member.Target) {
			inputs = append(inputs, input{operand: operand, name: displayName(path, member.Name), member: member})
		}
	}
	if len(inputs) == 0 && len(m.targets) > 0 {
		var targets []string
		for member, err := range link.Walk(data, nil) {
			if err != nil {
				return nil, err
			}
			targets = append(targets, member.Target)
		}
		return nil, errNoSuchTarget(m.targets, targets)
	}
	if len(m.targets) > 0 {
		return inputs, nil
	}
	// Decoding a large library for every target, only to refuse it, would take long.
	return inputs, m.checkOneTarget(inputs, func(in input) string { return in.member.Target })
}

// onlyNamesMatter reports whether bare images become the same kind of bare image,
// with nothing asked for that needs their resources.
func (m *combination) onlyNamesMatter(all []input) bool {
	wanted := m.format
	if wanted == catalog.Bundle {
		wanted = "hsaco"
	}
	return !m.c.IsSet("spec") && !m.c.IsSet("workgroup") && !m.c.IsSet("runtime") && !slices.ContainsFunc(all, func(in input) bool {
		return in.member.Format != cmp.Or(wanted, all[0].member.Format)
	})
}

// chooseMembers narrows one operand's executables down to a backend and a target.
func (m *combination) chooseMembers(members []input) ([]input, error) {
	if len(members) == 0 {
		return nil, diag.Errorf(diag.NotFound, "it holds no executable that exelink can link; `exelink info` shows what is in it")
	}
	if members[0].member.Name == "" {
		return members, nil
	}
	// A module for several backends holds the same kernels once for each.
	format := cmp.Or(m.format, members[0].x.Format)
	row, err := catalog.Lookup(format)
	if m.format == catalog.Bundle {
		row, err = catalog.Lookup("hsaco")
	}
	if fits := func(in input) bool { return row.Holds(in.kind()) }; err == nil && slices.ContainsFunc(members, fits) {
		members = slices.DeleteFunc(slices.Clone(members), func(in input) bool {
			if !fits(in) {
				m.notices = append(m.notices, diag.Warnf("member-skipped", in.name, "left out: it is for another backend than %s", format))
			}
			return !fits(in)
		})
	}
	chip := func(in input) string {
		if in.kind() != ir.HSACO {
			return ""
		}
		return in.target()
	}
	var targets []string
	chosen := slices.DeleteFunc(slices.Clone(members), func(in input) bool {
		targets = append(targets, chip(in))
		return chip(in) != "" && !m.wantsTarget(chip(in))
	})
	if len(chosen) == 0 {
		return nil, errNoSuchTarget(m.targets, targets)
	}
	chosen = m.preferOwnCode(chosen, chip)
	return chosen, m.checkOneTarget(chosen, chip)
}

// wantsTarget takes generic code too, unless a bundle could hold that under its own name.
func (m *combination) wantsTarget(target string) bool {
	suits := amdgpu.RunsOn
	if m.format == catalog.Bundle {
		suits = amdgpu.TargetsAgree
	}
	return len(m.targets) == 0 || slices.ContainsFunc(m.targets, func(wanted string) bool { return suits(target, wanted) })
}

// preferOwnCode leaves out generic code if there is some for the very chip of --target,
// since the two cannot be linked.
func (m *combination) preferOwnCode(members []input, targetOf func(input) string) []input {
	isOwn := func(in input) bool { return amdgpu.TargetsAgree(targetOf(in), m.targets[0]) }
	if len(m.targets) != 1 || !slices.ContainsFunc(members, isOwn) {
		return members
	}
	return slices.DeleteFunc(members, func(in input) bool {
		generic := targetOf(in) != "" && !isOwn(in)
		if generic {
			m.notices = append(m.notices, diag.Warnf("member-skipped", in.name, "left out: it is for %s, which cannot be linked with the code for %s; merge it apart, with --target %[1]s", targetOf(in), m.targets[0]))
		}
		return generic
	})
}

func (m *combination) checkOneTarget(members []input, targetOf func(input) string) error {
	var targets []string
	for _, in := range members {
		if target := targetOf(in); target != "" && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	for _, a := range targets {
		if m.format != catalog.Bundle && slices.ContainsFunc(targets, func(b string) bool { return !amdgpu.TargetsAgree(a, b) }) {
			return diag.Errorf(diag.TargetMismatch, "it holds code for several targets: %s; name one with --target, or pass --to bundle", listTargets(targets))
		}
	}
	return nil
}

func errNoSuchTarget(wanted, found []string) error {
	return diag.Errorf(diag.NotFound, "it holds no code for %s, only for %s; name one of those with --target", strings.Join(wanted, " or "), listTargets(found))
}

func listTargets(targets []string) string {
	targets = slices.Compact(slices.Sorted(slices.Values(targets)))
	return strings.TrimPrefix(strings.Join(targets, ", "), ", ")
}

func (m *combination) setValues() error {
	errs := make([]error, len(m.inputs))
	for i := range m.inputs {
		m.inputs[i].x, errs[i] = m.edits.setValues(m.inputs[i].x)
	}
	return errors.Join(append(errs, m.edits.checkValuesUsed())...)
}
