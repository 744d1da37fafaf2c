package lower

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/exelink/exelink/internal/diag"
	"github.com/exelink/exelink/internal/lower/opencl"
	"github.com/exelink/exelink/ir"
)

const (
	triple = "amdgcn-amd-amdhsa"
	// patience is how long a tool may run.
	patience = 10 * time.Minute
)

// build returns a unit's code object. The code goes through pipes and files with
// fixed names, so nothing from an input reaches a command line.
func (t *toolchain) build(ctx context.Context, u *unit) ([]byte, error) {
	folder, err := os.MkdirTemp("", "exelink-")
	if err != nil {
		return nil, errNoRoom(err)
	}
	defer os.RemoveAll(folder)
	r := runner{ctx: ctx, folder: folder}
	source, libraries := u.shaders, "-nogpulib"
	if u.kernels != nil {
		// llvm-spirv cannot read from a pipe.
		if err := os.WriteFile(filepath.Join(folder, "kernels.spv"), u.kernels, 0o600); err != nil {
			return nil, errNoRoom(err)
		}
		bitcode := r.run(t.translator, nil, "-r", "--spirv-target-env=CL2.0", "kernels.spv", "-o", "-")
		source, libraries = opencl.Adapt(string(r.run(t.disassembler, bitcode, "-o", "-", "-")), names(u.entries)), "--rocm-device-lib-path="+t.deviceLibs
	}
	source = fmt.Sprintf("source_filename = \"exelink\"\ntarget triple = %q\n%s\n", triple, source) + fmt.Sprintf(versionFlag, 100*t.Version)
	flags := []string{"--no-default-config", "--target=" + triple, "-mcpu=" + t.Target.String(), fmt.Sprint("-mcode-object-version=", t.Version), libraries}
	if t.generation() >= 10 && u.wave == 64 {
		flags = append(flags, "-mwavefrontsize64")
	}
	r.run(t.clang, []byte(source), append(flags, "-O2", "-w", "-fverify-intermediate-code", "-fno-crash-diagnostics", "-c", "-x", "ir", "-", "-o", "kernels.o")...)
	r.run(t.lld, nil, "--no-undefined", "--threads=1", "-shared", "kernels.o", "-o", "kernels.hsaco")
	if r.err != nil {
		return nil, t.explain(&r, u)
	}
	code, err := os.ReadFile(filepath.Join(folder, "kernels.hsaco"))
	if err != nil {
		return nil, diag.Errorf(diag.Tool, "%s wrote no code object; check that it is LLVM's linker", t.lld)
	}
	return code, nil
}

func errNoRoom(cause error) error {
	return diag.Errorf(diag.IO, "cannot write the compiler's files: %v; set TMPDIR to a folder with room", cause)
}

// versionFlag is where the back end reads the code object version. Its number is
// above any that llvm-dis gives out.
const versionFlag = "!llvm.module.flags = !{!2000000000}\n!2000000000 = !{i32 1, !\"amdhsa_code_object_version\", i32 %d}\n"

func names(entries []*ir.Entry) []string {
	all := make([]string, len(entries))
	for i, e := range entries {
		all[i] = e.Name
	}
	return all
}

// runner runs tools until one fails.
type runner struct {
	ctx    context.Context
	folder string

	err          error
	tool, stderr string // of the failure
}

func (r *runner) run(tool string, input []byte, args ...string) []byte {
	if r.err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(r.ctx, patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, tool, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = r.folder, bytes.NewReader(input), &stdout, &stderr, 100*time.Millisecond
	cmd.Env = append(os.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1") // or a crash would start yet another program
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		r.err, r.tool, r.stderr = errors.Join(ctx.Err(), err), tool, stderr.String()
		return nil
	}
	return stdout.Bytes()
}

// What to look for in a tool's output.
const (
	undefinedSymbol = `undefined (?:hidden |protected )?symbol: (.*)`
	unknownChip     = `invalid target ID|unknown target CPU|not a recognized processor`
	release         = `(?:clang|LLVM) version (\d+)`
)

// explain turns a tool's failure into an error with a remedy.
func (t *toolchain) explain(r *runner, u *unit) error {
	const oldestRelease = 17
	what := "entry " + strconv.Quote(u.entries[0].Name)
	if len(u.entries) > 1 {
		what += fmt.Sprintf(" and %d more", len(u.entries)-1)
	}
	var undefined []string
	for _, match := range regexp.MustCompile(undefinedSymbol).FindAllStringSubmatch(r.stderr, -1) {
		undefined = append(undefined, strconv.Quote(match[1]))
	}
	switch {
	case errors.Is(r.err, context.DeadlineExceeded):
		return diag.Errorf(diag.Limit, "%s took over %v on %s; split the code", r.tool, patience, what)
	case len(undefined) > 0:
		return diag.Errorf(diag.Unresolved, "the code uses %s, which neither it nor ROCm's device libraries define; merge it with the module that does", strings.Join(undefined, ", "))
	}
	probe := runner{ctx: r.ctx, folder: r.folder}
	if match := regexp.MustCompile(release).FindSubmatch(probe.run(r.tool, nil, "--version")); match != nil {
		if number, _ := strconv.Atoi(string(match[1])); number < oldestRelease {
			return diag.Errorf(diag.Tool, "%s is from LLVM %d, which is too old; install the packages clang-19 and lld-19, and for OpenCL llvm-19 and llvm-spirv-19", r.tool, number)
		}
	}
	if regexp.MustCompile(unknownChip).MatchString(r.stderr) {
		return diag.Errorf(diag.Tool, "%s does not know %s; name a newer clang with --clang", r.tool, t.Target)
	}
	return diag.Errorf(diag.Tool, "%s failed on %s: %s; check the module with spirv-val, and that the tools are from LLVM 19", r.tool, what, complaint(r))
}

// complaint picks the line that says what went wrong.
func complaint(r *runner) string {
	const longest = 300
	lines := strings.Split(strings.TrimSpace(r.stderr), "\n")
	line := cmp.Or(lines[0], r.err.Error())
	if i := slices.IndexFunc(lines, func(l string) bool { return strings.Contains(strings.ToLower(l), "error") }); i >= 0 {
		line = lines[i]
	}
	return strings.ToValidUTF8(line[:min(len(line), longest)], "?")
}
