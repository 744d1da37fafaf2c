// Command exelink is ld, objcopy, nm and diff for finished GPU executables.
// docs/commands.md is its manual. This is the only package that prints or exits.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/exelink/exelink/internal/files"
	"github.com/exelink/exelink/internal/parallel"
	"github.com/exelink/exelink/internal/textfile"
)

// The exit statuses, which follow diff's.
const (
	exitSuccess = 0
	exitNo      = 1 // diff or verify answers no
	exitFailure = 2
)

func main() {
	relaxCollector()
	ctx, cancel := context.WithCancel(context.Background())
	s := newSession(ctx, os.Stdin, os.Stdout, os.Stderr)
	signals, done := make(chan os.Signal, 1), make(chan int)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// With a listener, a closed pipe is an error to report instead of a silent death.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() { done <- s.run(os.Args[1:]) }()
	select {
	case status := <-done:
		os.Exit(status)
	case received := <-signals:
		s.files.Abandon()
		cancel()
		select { // time for a compiler to be stopped and cleaned up after
		case <-done:
		case <-time.After(500 * time.Millisecond):
		}
		os.Exit(128 + int(received.(syscall.Signal)))
	}
}

func newSession(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) *session {
	return &session{ctx: ctx, stdout: stdout, stderr: stderr, files: &files.Set{Stdin: stdin, Stdout: stdout, Stderr: stderr}}
}

// run runs one command line and returns the exit status.
func (s *session) run(args []string) int {
	err := parallel.Guard(func() error {
		// Response files are not inputs: a depfile leaves them out.
		args, err := textfile.Expand(args, (&files.Set{Stdin: s.files.Stdin}).Read)
		if err != nil {
			return err
		}
		app := s.app()
		if args, err = s.reorder(app, args); err != nil {
			return err
		}
		return app.RunContext(s.ctx, append([]string{app.Name}, args...))
	})
	if err != nil && !errors.Is(err, errOutputClosed) {
		s.report(&outcome{}, err)
	}
	s.progress.stop()
	switch {
	case err != nil || s.failures > 0:
		return exitFailure
	case s.answeredNo:
		return exitNo
	}
	return exitSuccess
}
