// Package host runs a plan's commands on this machine: an argument list that meets no shell,
// with bounded output, ended together with its children.
package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"syscall"
	"time"

	"github.com/cuaplan/cuaplan/internal/record"
)

const (
	// MaxOutputBytes is the most that a command may write to stdout, and to stderr.
	MaxOutputBytes = 16 << 20
	// grace is how long a command has after SIGTERM, and how long a child that it left behind may keep its pipes.
	grace = 2 * time.Second
)

// ErrTooMuchOutput is the error of a command that passes MaxOutputBytes.
var ErrTooMuchOutput = fmt.Errorf("the command wrote more than the limit of %d MiB; send its logs to a file", MaxOutputBytes>>20)

// Result is what a command wrote, and how it exited.
type Result struct {
	Stdout   []byte
	Stderr   []byte
	ExitCode int
}

// Run runs argv in dir. A command that exits non-zero is a Result. One that cannot start, is ended by ctx or
// dies of a signal is an error, beside what it had written. No error quotes argv, which can hold a secret.
//
// Children outlive a command that exits by itself, because a reset may well start a desktop in the background.
func Run(ctx context.Context, dir string, argv []string, stdin []byte) (Result, error) {
	if len(argv) == 0 {
		return Result{}, errors.New("the command is empty")
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &boundedBuffer{stop: stop}, &boundedBuffer{stop: stop}

	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Dir, command.Stdin, command.Stdout, command.Stderr = dir, bytes.NewReader(stdin), stdout, stderr
	// A session is a process group with no terminal, so Ctrl-C cannot cut a reset short and a password prompt fails at once.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
	command.WaitDelay = grace

	watcher := startWatcher()
	defer watcher.dismiss()
	if err := command.Start(); err != nil {
		return Result{}, fmt.Errorf("the program could not start: %w", explain(err))
	}
	watcher.watch(command.Process.Pid)
	_ = command.Wait() // The context and the process's state say all that its error does.

	result := Result{Stdout: stdout.data, Stderr: stderr.data, ExitCode: command.ProcessState.ExitCode()}
	if ctx.Err() != nil {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) // The group may be gone already.
		if cause := context.Cause(ctx); errors.Is(cause, ErrTooMuchOutput) {
			return result, cause
		}
		return result, errors.New("the program had not finished, and was ended with its children; see its stderr.txt")
	}
	if result.ExitCode < 0 {
		return result, fmt.Errorf("the program did not exit by itself (%v)", command.ProcessState)
	}
	return result, nil
}

// explain replaces the system's words for a failed start, which mislead where a script is at fault.
func explain(err error) error {
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("it is not on PATH; for a file in the plan's folder, start its name with ./")
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("it is missing, or so is the interpreter on its #! line (which must not end in CRLF)")
	case errors.Is(err, fs.ErrPermission):
		return errors.New("it is not executable; use chmod +x")
	case errors.Is(err, syscall.ENOEXEC):
		return errors.New("it is not a program for this machine; a script must start with #!, with no byte order mark")
	case errors.Is(err, syscall.EINVAL):
		return errors.New("an argument holds a NUL byte")
	}
	if named, ok := errors.AsType[*exec.Error](err); ok {
		err = named.Err
	}
	return record.WithoutPath(err)
}

// boundedBuffer keeps the first MaxOutputBytes, and ends the command that writes more.
type boundedBuffer struct {
	data []byte
	stop context.CancelCauseFunc
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	room := MaxOutputBytes - len(b.data)
	b.data = append(b.data, p[:min(len(p), room)]...)
	if len(p) > room {
		b.stop(ErrTooMuchOutput)
		return room, ErrTooMuchOutput
	}
	return len(p), nil
}
