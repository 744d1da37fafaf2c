package link

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/wire"
	"github.com/exelink/exelink/ir"
)

// RewriteOptions configures Rewrite.
type RewriteOptions struct {
	_ [0]func()
	// Origin names the file in errors and notices.
	Origin string
	// From overrides the format that the content of a plain executable suggests.
	From ir.Format
	// Emit says how members are written. Its Strip also applies to the
	// container's own debug data. In a module, its Format applies to the members
	// that have a revision of that format.
	Emit *EmitOptions
	// Edit, if set, changes a member. It returns x itself to leave it alone, or nil
	// to take it out of a bundle. It is called for one member at a time, in the order of Walk.
	Edit func(m Member, x *ir.Executable) (*ir.Executable, []ir.Notice, error)
	// Replace holds an executable's bytes to put in the place of each member that it
	// names. One in another format is converted to the member's.
	Replace map[string][]byte
	// KeepTargets, if not empty, removes a bundle's members for all other targets.
	// Generic code and SPIR-V stay if one of the targets can run them.
	KeepTargets []string
	// Compression and BundleVersion, if set, change how bundles are stored. Their
	// values are those of BundleOptions.
	Compression   string
	BundleVersion int
}

// Rewrite edits each executable in data, which may be a container, and writes the
// whole file to w. What it does not change keeps its exact bytes. It refuses an
// edit after which the container's host code would reach other code than before.
//
// If nothing changes, or on an error, it writes nothing and changed is false.
func Rewrite(ctx context.Context, w io.Writer, data []byte, o *RewriteOptions) (changed bool, notices []ir.Notice, err error) {
	if err := checkCall(ctx, w); err != nil {
		return false, nil, err
	}
	o = orDefault(o)
	r := &rewriter{
		ctx: ctx, options: o, emit: *orDefault(o.Emit), container: Container(data),
		seen:    map[string]bool{},
		targets: targetTally{present: map[string]bool{}, matched: map[string]bool{}},
	}
	out, err := r.file(data)
	switch {
	case ctx.Err() != nil:
		return false, nil, ctx.Err()
	case err == nil:
		err = r.checkAllReplaced()
	}
	if err != nil {
		return false, nil, diag.In(o.Origin, err)
	}
	if out == nil {
		return false, r.notices, nil
	}
	_, err = out.WriteTo(w)
	return err == nil, r.notices, err
}

// rewriter carries one file through Rewrite. Its methods that return a rope return
// nil for "as it was".
type rewriter struct {
	ctx       context.Context
	options   *RewriteOptions
	emit      EmitOptions
	container ir.Format

	notices []ir.Notice
	seen    map[string]bool // members' names
	targets targetTally
}

func (r *rewriter) warnf(code, format string, args ...any) {
	r.notices = append(r.notices, diag.Warnf(code, r.options.Origin, format, args...))
}

func (r *rewriter) file(data []byte) (*wire.Rope, error) {
	if r.container != "" && r.emit.Format == r.container {
		r.emit.Format = ""
	}
	if r.container == Bundle || r.container == HostELF {
		return r.fatBinary(data)
	}
	if r.options.Compression != "" || r.options.BundleVersion != 0 {
		return nil, diag.Errorf(diag.Usage, "only offload bundles are compressed, and this file holds none; write one with --to bundle")
	}
	if r.container == VMFB {
		return r.module(data)
	}
	jobs := r.newJobs([]Member{{Format: r.options.From, Data: data}})
	if err := r.run(jobs); err != nil {
		return nil, err
	}
	return jobs[0].out, r.checkNoneDropped(jobs)
}

func (r *rewriter) checkAllReplaced() error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(r.options.Replace)) {
		switch {
		case r.container == "":
			return diag.Errorf(diag.Usage, "this is a stand-alone executable, not a module, bundle or library with members; to put it into one, name that file first")
		case !r.seen[name]:
			errs = append(errs, diag.Errorf(diag.NotFound, "there is no member %q; `exelink list` shows their names", name))
		}
	}
	return errors.Join(errs...)
}

// checkNoneDropped refuses to keep only some targets of a file that is no bundle.
func (r *rewriter) checkNoneDropped(jobs []*job) error {
	var errs []error
	for _, j := range jobs {
		if j.before != nil && j.before.Images[0].Kind == ir.HSACO && !r.keeps(j.before.Images[0].Target) {
			errs = append(errs, diag.FileErrorf(diag.TargetMismatch, j.origin, "this code is for %s, and only a bundle can lose a target; compile the program for just the targets to keep", j.before.Images[0].Target))
		}
	}
	if len(errs) > 0 {
		return errors.Join(errs...)
	}
	return r.reportTargets()
}

// reportTargets says what is odd about the targets to keep. A slip of the keyboard
// must not cost a library all its code.
func (r *rewriter) reportTargets() error {
	present := strings.Join(slices.Sorted(maps.Keys(r.targets.present)), ", ")
	if len(r.targets.matched) == 0 && present != "" {
		return diag.Errorf(diag.NotFound, "there is no code for %s, so no device code would be left; keep one of %s", strings.Join(r.options.KeepTargets, " or "), present)
	}
	for _, wanted := range r.options.KeepTargets {
		if !r.targets.matched[wanted] {
			r.warnf("target-absent", "there is no code for %s to keep", wanted)
		}
	}
	if r.targets.emptied > 0 {
		r.warnf("bundle-emptied", "no device code is left in %d of the bundles, so their kernels cannot be launched", r.targets.emptied)
	}
	return nil
}
