package main

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/exelink/exelink/internal/amdgpu"
	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/ir"
	"github.com/exelink/exelink/link"
)

// linkBundle links one member for each target.
func (m *combination) linkBundle(w io.Writer, policy link.Duplicates, emit *link.EmitOptions) error {
	o := &link.BundleOptions{Emit: emit}
	var err error
	if o.Compression, o.Version, err = compression(m.c); err != nil {
		return err
	}
	var members []*ir.Executable
	var errs []error
	for _, target := range m.bundleTargets() {
		group := slices.DeleteFunc(slices.Clone(m.inputs), func(in input) bool {
			return in.kind() != ir.SPIRV && !amdgpu.TargetsAgree(in.target(), target)
		})
		if len(group) == 0 {
			errs = append(errs, diag.Errorf(diag.NotFound, "no input holds code for %s; leave that --target out", target))
			continue
		}
		x, err := m.merge(group, policy, target)
		if err == nil && !slices.ContainsFunc(group, func(in input) bool { return in.kind() != ir.SPIRV }) {
			x, err = m.compileFor(x, target, emit)
		}
		members, errs = append(members, x), append(errs, err)
	}
	if len(errs) == 0 {
		return usagef(m.c, "name the chips to compile for with --target")
	}
	if err := errors.Join(append(errs, m.checkAllBundled())...); err != nil {
		return err
	}
	notices, err := link.EmitBundle(m.ctx, w, members, o)
	m.notices = append(m.notices, notices...)
	return err
}

// bundleTargets returns the targets of the members. Code for "any" setting of a
// feature gets no member of its own if it can join those for definite ones.
func (m *combination) bundleTargets() []string {
	var targets []string
	add := func(target string) {
		for i, known := range targets {
			if both, ok := amdgpu.NarrowTarget(known, target); ok {
				targets[i] = both
				return
			}
		}
		targets = append(targets, target)
	}
	for _, in := range m.inputs {
		if in.kind() != ir.SPIRV && m.wantsTarget(in.target()) {
			add(in.target())
		}
	}
	for _, target := range m.targets {
		add(target)
	}
	return targets
}

// compileFor turns a member that has only SPIR-V into code for its target.
func (m *combination) compileFor(x *ir.Executable, target string, emit *link.EmitOptions) (*ir.Executable, error) {
	o := *emit
	o.Format, o.Target = "hsaco", target
	var code bytes.Buffer
	notices, err := link.Emit(m.ctx, &code, x, &o)
	if err != nil {
		return nil, err
	}
	m.notices = append(m.notices, notices...)
	return link.Decode(code.Bytes(), &link.DecodeOptions{Origin: x.Images[0].Origin})
}

func (m *combination) checkAllBundled() error {
	var errs []error
	for _, in := range m.inputs {
		if in.kind() != ir.SPIRV && !m.wantsTarget(in.target()) {
			errs = append(errs, diag.FileErrorf(diag.TargetMismatch, in.name, "built for %s, which is not among the targets; add it to --target, or leave the file out", in.target()))
		}
	}
	return errors.Join(errs...)
}

// compression reads --compress.
func compression(c *cli.Context) (method string, version int, err error) {
	method, number, _ := strings.Cut(c.String("compress"), "@")
	if version, err = strconv.Atoi(cmp.Or(number, "0")); err != nil {
		return "", 0, usagef(c, "--compress takes METHOD or METHOD@VERSION, not %q", c.String("compress"))
	}
	return method, version, nil
}
