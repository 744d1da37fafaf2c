package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/exelink/exelink/internal/container/vmfb"
	"github.com/exelink/exelink/internal/judge"
	"github.com/exelink/exelink/internal/parallel"
)

// once makes a folder of inputs, unless an earlier run finished it.
func once(folder string, fill func() error) error {
	done := folder + ".done"
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	if err := errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o755)); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	return os.WriteFile(done, nil, 0o644)
}

// codeObjects compiles n kernels, each to a .o file and a code object of its own.
func codeObjects(n int) (objects, linked []string, err error) {
	folder := fmt.Sprint("amdgpu", n)
	for i := range n {
		objects, linked = append(objects, fmt.Sprintf("%s/%d.o", folder, i)), append(linked, fmt.Sprintf("%s/%d.hsaco", folder, i))
	}
	return objects, linked, once(folder, func() error {
		return parallel.Each(n, func(i int) error {
			err := shell("clang-19", "-x", "cl", "-cl-std=CL2.0", "-cl-no-stdinc", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-O2",
				fmt.Sprintf("-DK=k_%04d", i), fmt.Sprint("-DV=", i), "-c", judge.Testdata("amdgpu/kernels/plain.cl"), "-o", objects[i])
			if err != nil {
				return err
			}
			return shell("ld.lld-19", "-shared", objects[i], "-o", linked[i])
		})
	})
}

func spirvModules(n int) ([]string, error) {
	folder := fmt.Sprint("spirv", n)
	err := once(folder, func() error {
		_, err := writeSPIRVModules(folder, n)
		return err
	})
	paths, _ := filepath.Glob(folder + "/*.spv")
	return paths, err
}

// library unpacks a Debian package, and returns its library and its code objects
// for one target.
func library(name string) (path string, members []string, err error) {
	err = once(name, func() error {
		const script = `cd "$0" && apt-get download "$0" && dpkg-deb -x ./*.deb . && ln usr/lib/*/lib*.so.*.* library.so && exelink extract library.so --target "$1" -o members`
		return shell("sh", "-c", script, name, sparseTarget)
	})
	members, _ = filepath.Glob(name + "/members/*")
	return name + "/library.so", members, err
}

func moduleWithWeights() (string, error) {
	const path = "weights/model.vmfb"
	return path, once("weights", func() error {
		module, err := os.ReadFile(judge.Testdata("containers/bigweights.vulkan.3.14.vmfb"))
		if err != nil {
			return err
		}
		f, err := os.Create(path)
		if err != nil {
			return err
		}
		return errors.Join(vmfb.WriteWithWeights(f, module, 2e9), f.Close())
	})
}
