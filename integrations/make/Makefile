# Merges and strips every .rocm file in kernels/.
EXELINK ?= exelink

kernels.rocm: $(sort $(wildcard kernels/*.rocm))
	$(EXELINK) merge --strip $^ -o $@
