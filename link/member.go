package link

import (
	"context"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/wire"
	"github.com/exelink/exelink/ir"
)

// rewriteMember edits one executable. It returns nil if that changes nothing.
func rewriteMember(ctx context.Context, m Member, name string, o *RewriteOptions) (*wire.Rope, []ir.Notice, error) {
	before, err := Decode(m.Data, &DecodeOptions{Origin: name, Format: m.Format})
	if err != nil {
		return nil, nil, err
	}
	options := *orDefault(o.Emit)
	e := emitter{options: &options, x: before}
	if o.Edit != nil {
		if err := e.apply(o.Edit(m, e.x)); err != nil {
			return nil, nil, diag.In(name, err)
		}
	}
	if options.Strip != nil {
		if err := e.apply(Strip(e.x, options.Strip)); err != nil {
			return nil, nil, err
		}
		options.Strip = nil
	}
	if err := e.chooseFormat(); err != nil {
		return nil, nil, diag.In(name, err)
	}
	if e.x == before && e.row.Format == before.Format && options.Runtime == "" {
		return nil, e.notices, nil
	}
	out, notices, err := emit(ctx, e.x, &options)
	return &out, append(e.notices, notices...), err
}
