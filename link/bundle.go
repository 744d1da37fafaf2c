package link

import (
	"context"
	"io"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/ir"
)

// BundleOptions configures EmitBundle.
type BundleOptions struct {
	_ [0]func()
	// Emit says how each member is written. Its Format is ignored.
	Emit *EmitOptions
	// Targets are the chips to compile SPIR-V for, one member each.
	Targets []string
	// Compression is "zlib" or "zstd". By default, and for "none", there is none.
	Compression string
	// Version is that of the compressed header: 1, 2 or 3. The default is 2, or 3
	// for a bundle of 4 GiB or more.
	Version int
}

// EmitBundle writes an offload bundle with one member for each of xs.
func EmitBundle(_ context.Context, _ io.Writer, _ []*ir.Executable, _ *BundleOptions) ([]ir.Notice, error) {
	return nil, diag.Errorf(diag.Unsupported, "bundles cannot be written yet; write one file for each chip")
}
