package host

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestArgumentsMeetNoShell(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "a script", "#!/bin/sh\ncat marker -; printf '[%s]' \"$@\" >&2; exit 3", 0o700)
	write(t, dir, "marker", "here ", 0o600)
	got, err := Run(t.Context(), dir, []string{"./a script", "$HOME; *", "", "a b"}, []byte("stdin"))
	if err != nil || string(got.Stdout) != "here stdin" || string(got.Stderr) != "[$HOME; *][][a b]" || got.ExitCode != 3 {
		t.Errorf("got %q, %q, %d, %v", got.Stdout, got.Stderr, got.ExitCode, err)
	}
}

func TestACommandNeedNotReadItsInput(t *testing.T) {
	if got, err := Run(t.Context(), ".", []string{"true"}, make([]byte, 1<<20)); err != nil || got.ExitCode != 0 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestFailuresNameTheCause(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "crlf", "#!/bin/sh\r\ntrue\r\n", 0o700)
	write(t, dir, "bom", "\ufeff#!/bin/sh\n", 0o700)
	write(t, dir, "plain", "#!/bin/sh\n", 0o600)
	for want, argv := range map[string][]string{
		"is empty": {}, "not on PATH": {"crlf"}, "CRLF": {"./crlf"}, "byte order mark": {"./bom"}, "chmod +x": {"./plain"},
		"NUL byte": {"true", "\x00"}, "signal: killed": {"sh", "-c", "kill -9 $$"},
		"limit of 16 MiB": {"yes"}, "logs to a file": {"sh", "-c", "yes >&2"},
	} {
		got, err := Run(t.Context(), dir, argv, nil)
		if err == nil || !strings.Contains(err.Error(), want) || max(len(got.Stdout), len(got.Stderr)) > MaxOutputBytes {
			t.Errorf("%q: got %v, want %q", argv, err, want)
		}
	}
}

// family starts a child that ignores SIGTERM and holds the pipe "alive" open for as long as it lives.
var family = []string{"sh", "-c", "echo started; (trap '' TERM; exec sleep 600 3>alive) & wait"}

// awaitFamily waits for that child, and gives a function that waits for its end.
func awaitFamily(t *testing.T, dir string, start func()) (awaitEnd func()) {
	path := filepath.Join(dir, "alive")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	start()
	alive, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return func() {
		defer alive.Close()
		_ = alive.SetReadDeadline(time.Now().Add(time.Minute)) // Not every system can.
		if _, err := io.ReadAll(alive); err != nil {
			t.Errorf("the child is still alive: %v", err)
		}
	}
}

func TestCancellingEndsTheChildrenToo(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	awaitEnd := awaitFamily(t, dir, func() {
		go func() {
			defer close(done)
			if got, err := Run(ctx, dir, family, nil); err == nil || string(got.Stdout) != "started\n" {
				t.Errorf("got %q, %v", got.Stdout, err)
			}
		}()
	})
	cancel()
	<-done
	awaitEnd()
}

func TestKillingTheRunnerEndsTheChildrenToo(t *testing.T) {
	t.Parallel()
	if dir := os.Getenv("HOST_TEST_RUNNER"); dir != "" {
		// The command reads its input first, which arrives in full only after Run has long been waiting.
		_, _ = Run(t.Context(), dir, []string{"sh", "-c", "cat >/dev/null; sleep 0.2; " + family[2]}, make([]byte, 1<<20))
		return
	}
	dir := t.TempDir()
	runner := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	runner.Env = append(os.Environ(), "HOST_TEST_RUNNER="+dir)
	awaitEnd := awaitFamily(t, dir, func() {
		if err := runner.Start(); err != nil {
			t.Fatal(err)
		}
	})
	_, _ = runner.Process.Kill(), runner.Wait()
	awaitEnd()
}

func TestABackgroundChildLivesOnAndIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	got, err := Run(t.Context(), ".", []string{"sh", "-c", "sleep 600 & echo $!"}, nil)
	pid, _ := strconv.Atoi(string(bytes.TrimSpace(got.Stdout)))
	if err != nil || pid == 0 {
		t.Fatalf("got %q, %v", got.Stdout, err)
	}
	defer syscall.Kill(pid, syscall.SIGKILL) //nolint:errcheck // If it is gone, the test has failed already.
	if state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output(); len(state) == 0 || state[0] == 'Z' {
		t.Errorf("the child's state is %q", state)
	}
}

func write(t *testing.T, dir, name, text string, mode os.FileMode) {
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), mode); err != nil {
		t.Fatal(err)
	}
}
