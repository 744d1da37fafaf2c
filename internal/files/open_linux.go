package files

import (
	"errors"
	"os"
	"syscall"
)

// open spares each input the five system calls with which os.Open offers it to the poller.
func open(path string) (*os.File, error) {
	for {
		fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		} else if !errors.Is(err, syscall.EINTR) {
			return nil, err
		}
	}
}
