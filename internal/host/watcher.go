package host

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// A watcher kills a command's process group if cuaplan dies first. Otherwise a reset left over from kill -9
// could still be at work on a slot when a resumed run starts an episode there.
//
// It is a process that waits on a pipe, which the system closes however cuaplan ends. Linux's parent-death
// signal would reach the command alone, and not its children. Nothing from a plan reaches this shell.
type watcher struct {
	process *exec.Cmd
	pipe    io.WriteCloser
}

const watcherScript = `read group || exit; read nothing; kill -s KILL -- "-$group"`

// startWatcher gives nil, which watches nothing, where no shell can start: a reset must run all the same.
func startWatcher() *watcher {
	process := exec.Command("/bin/sh", "-c", watcherScript)
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := process.StdinPipe()
	if err != nil || process.Start() != nil {
		return nil
	}
	return &watcher{process: process, pipe: pipe}
}

func (w *watcher) watch(group int) {
	if w != nil {
		fmt.Fprintln(w.pipe, group)
	}
}

func (w *watcher) dismiss() {
	if w != nil {
		// It must be dead before the pipe closes, which Wait sees to.
		_ = w.process.Process.Kill()
		_ = w.process.Wait()
	}
}
