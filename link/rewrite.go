package link

import (
	"context"
	"io"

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
	// container's own debug data.
	Emit *EmitOptions
	// Edit, if set, changes a member. It returns x itself to leave it alone.
	Edit func(m Member, x *ir.Executable) (*ir.Executable, []ir.Notice, error)
	// KeepTargets, if not empty, removes a bundle's members for all other targets.
	KeepTargets []string
}

// Rewrite edits each executable in data, which may be a container, and writes the
// whole file to w. What it does not change keeps its exact bytes.
//
// If nothing changes, or on an error, it writes nothing and changed is false.
func Rewrite(ctx context.Context, w io.Writer, data []byte, o *RewriteOptions) (changed bool, notices []ir.Notice, err error) {
	o = orDefault(o)
	out, notices, err := rewriteMember(ctx, Member{Format: o.From, Data: data}, o.Origin, o)
	if err != nil || out == nil {
		return false, notices, err
	}
	_, err = out.WriteTo(w)
	return true, notices, err
}
