package lower

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/exelink/exelink/internal/diag"
)

// toolchain holds the absolute paths of LLVM's tools.
type toolchain struct {
	*Options
	clang, lld string
	// These are for OpenCL only.
	translator, disassembler, deviceLibs string
}

// suffixes lists the names that tools go by, starting with the release that is tested.
var suffixes = []string{"-19", "-20", "-21", "-22", "-23", "-18", "-17", ""}

func findTools(o *Options, openCL bool) (*toolchain, error) {
	t := &toolchain{Options: o}
	var errs []error
	find := func(name, debian, conda string) string {
		path := t.companion(name)
		if path == "" {
			errs = append(errs, diag.Errorf(diag.Tool, "compiling SPIR-V needs %s-19 or %[1]s, and neither is on PATH; install the package %s (Debian, Ubuntu) or %s (conda-forge)", name, debian, conda))
		}
		return path
	}
	if o.Clang == "" {
		t.clang = find("clang", "clang-19", "clang=19")
	} else if t.clang = lookPath(o.Clang); t.clang == "" {
		return nil, diag.Errorf(diag.Tool, "--clang names %q, which is not a program; give the path of clang, or install the package clang-19 and leave the flag out", o.Clang)
	}
	t.lld = find("ld.lld", "lld-19", "lld=19")
	if openCL {
		t.translator, t.disassembler = find("llvm-spirv", "llvm-spirv-19", "llvm-spirv-19"), find("llvm-dis", "llvm-19", "llvm-tools=19")
		errs = append(errs, t.findDeviceLibs())
	}
	return t, errors.Join(errs...)
}

func lookPath(name string) string {
	path, err := exec.LookPath(name)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return ""
	}
	return path
}

var versionSuffix = regexp.MustCompile(`-\d+$`)

// companion finds a tool, if it can from the same release as clang.
func (t *toolchain) companion(name string) string {
	var candidates []string
	if t.clang != "" {
		versioned := name + versionSuffix.FindString(t.clang)
		candidates = append(candidates, filepath.Join(filepath.Dir(t.clang), versioned))
		if versioned != name {
			candidates = append(candidates, versioned)
		} else {
			// A folder on PATH may mix releases, unlike the one that clang lives in.
			candidates = []string{filepath.Join(home(t.clang), name)}
		}
	}
	for _, suffix := range suffixes {
		candidates = append(candidates, name+suffix)
	}
	if t.clang != "" {
		candidates = append(candidates, filepath.Join(home(t.clang), name))
	}
	for _, candidate := range candidates {
		if path := lookPath(candidate); path != "" {
			return path
		}
	}
	return ""
}

// home returns the folder that a tool is installed in.
func home(tool string) string {
	if resolved, err := filepath.EvalSymlinks(tool); err == nil {
		tool = resolved
	}
	return filepath.Dir(tool)
}

func (t *toolchain) findDeviceLibs() error {
	roots := []string{t.DeviceLibs}
	if t.DeviceLibs == "" {
		roots = []string{os.Getenv("HIP_DEVICE_LIB_PATH"), os.Getenv("ROCM_PATH"), os.Getenv("CONDA_PREFIX")}
		for _, tool := range []string{t.clang, t.translator} {
			if tool != "" {
				roots = append(roots, filepath.Dir(home(tool)))
			}
		}
		roots = append(roots, "/opt/rocm", "/usr")
	}
	chip := t.Target.Processor.Name
	var lacking string
	for _, root := range slices.DeleteFunc(roots, func(root string) bool { return root == "" }) {
		for _, folder := range libraryFolders(root) {
			if _, err := os.Stat(filepath.Join(folder, "oclc_isa_version_"+strings.TrimPrefix(chip, "gfx")+".bc")); err == nil {
				t.deviceLibs, err = filepath.Abs(folder)
				return err
			}
			lacking = folder
		}
	}
	const remedy = "install the package rocm-device-libs (conda-forge, Debian, AMD), and name its folder with --device-libs"
	switch {
	case lacking != "":
		return diag.Errorf(diag.Tool, "the device libraries in %s do not know %s; for newer ones, %s", lacking, chip, remedy)
	case t.DeviceLibs != "":
		return diag.Errorf(diag.Tool, "%s does not hold opencl.bc and ROCm's other device libraries; %s", t.DeviceLibs, remedy)
	}
	return diag.Errorf(diag.Tool, "OpenCL kernels need ROCm's device libraries, which were not found; %s", remedy)
}

// libraryFolders returns the folders of an installation that hold device libraries.
func libraryFolders(root string) (folders []string) {
	for _, pattern := range []string{"", "amdgcn/bitcode/", "lib/amdgcn/bitcode/", "lib/*-linux-gnu/amdgcn/bitcode/", "lib/clang/*/amdgcn/bitcode/", "lib/clang/*/lib/amdgcn/bitcode/"} {
		found, _ := fs.Glob(os.DirFS(root), pattern+"opencl.bc") // the patterns are well formed
		for _, path := range found {
			folders = append(folders, filepath.Join(root, filepath.Dir(path)))
		}
	}
	return folders
}
