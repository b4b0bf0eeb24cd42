package desktop

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

const (
	maxArgs    = 10_000
	maxPathLen = 4096
)

// ErrNotSimulated says that only a real guest could answer a command.
var ErrNotSimulated = errors.New("the simulated desktop cannot run this command")

// Result is what a command printed and how it ended.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// program is a command that works on each of its paths in turn.
type program struct {
	flags  string // the one-letter options that it knows
	status int    // its exit status on failure
	each   func(f files, flags, name string) (stdout string, err error)
}

var programs = map[string]program{
	"ls":    {"1aA", 2, files.ls},
	"mkdir": {"p", 1, files.mkdir},
	"touch": {"", 1, files.touch},
	"rm":    {"rRf", 1, files.rm},
	"rmdir": {"", 1, files.rmdir},
}

// Run answers a command from the desktop's state, with the home folder as the working directory.
// Any option, path or program whose effect it cannot know gives ErrNotSimulated, never a guess.
func (d *Desktop) Run(argv []string) (Result, error) {
	if len(argv) == 0 || len(argv) > maxArgs {
		return Result{}, ErrNotSimulated
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.refresh()
	name, args := strings.TrimPrefix(strings.TrimPrefix(argv[0], "/usr"), "/bin/"), argv[1:]
	switch name {
	case "true":
		return Result{}, nil
	case "false":
		return Result{ExitCode: 1}, nil
	case "pwd":
		return Result{Stdout: home + "\n"}, nil
	case "reset-desktop":
		if len(args) > 0 {
			return Result{}, ErrNotSimulated
		}
		d.files, d.held, d.pressed = startingFiles(), map[string]bool{}, nil
		d.window = window{dir: home + "/Desktop", pointer: d.window.pointer}
		return Result{}, nil
	case "test":
		return d.files.test(args)
	case "mv":
		return d.files.mv(args)
	}
	return d.files.run(name, args)
}

// refresh lets go of whatever the window showed that a command took away.
func (d *Desktop) refresh() {
	dir := d.window.dir
	for d.files[dir] != folder {
		dir = path.Dir(dir)
	}
	if dir != d.window.dir || d.files[d.selectedPath()] == absent {
		d.show(dir)
	}
}

func (f files) run(name string, args []string) (Result, error) {
	program, known := programs[name]
	flags, paths, ok := splitArgs(args, program.flags)
	if name == "ls" {
		if len(paths) == 0 {
			paths = []string{home}
		}
		ok = ok && len(paths) == 1
	}
	if !known || !ok || len(paths) == 0 || strings.HasPrefix(name, "rm") && slices.Contains(paths, home) {
		return Result{}, ErrNotSimulated
	}
	var result Result
	for _, p := range paths {
		stdout, err := program.each(f, flags, p)
		if errors.Is(err, ErrNotSimulated) {
			return Result{}, err
		} else if err != nil {
			result.Stderr += fmt.Sprintf("%s: '%s': %v\n", name, p, err)
			result.ExitCode = program.status
		}
		result.Stdout += stdout
	}
	return result, nil
}

// splitArgs gives the options and the absolute paths. It is not ok if either is beyond the simulation.
func splitArgs(args []string, known string) (flags string, paths []string, ok bool) {
	for _, arg := range args {
		if letters, isFlag := strings.CutPrefix(arg, "-"); isFlag {
			if letters == "" || strings.Trim(letters, known) != "" {
				return "", nil, false
			}
			flags += letters
			continue
		}
		name := path.Clean(arg)
		if !path.IsAbs(arg) {
			name = path.Join(home, strings.TrimPrefix(arg, "~/"))
		}
		if arg == "" || len(name) > maxPathLen || !within(name, home) {
			return "", nil, false
		}
		paths = append(paths, name)
	}
	return flags, paths, true
}

func (f files) ls(flags, dir string) (string, error) {
	switch f[dir] {
	case absent:
		return "", errMissing
	case document:
		return "", ErrNotSimulated // ls would echo the path as it was typed
	}
	var lines []string
	if strings.Contains(flags, "a") {
		lines = []string{".\n", "..\n"}
	}
	for _, e := range f.list(dir) {
		if strings.ContainsAny(flags, "aA") || !strings.HasPrefix(e.name, ".") {
			lines = append(lines, e.name+"\n")
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, ""), nil
}

func (f files) mkdir(flags, name string) (string, error) {
	if flags != "" {
		if f[name] == folder {
			return "", nil
		}
		if _, err := f.mkdir(flags, path.Dir(name)); err != nil {
			return "", err
		}
	}
	return "", f.create(name, folder)
}

func (f files) touch(_, name string) (string, error) {
	if f[name] != absent {
		return "", nil
	}
	return "", f.create(name, document)
}

func (f files) rm(flags, name string) (string, error) {
	switch {
	case f[name] == absent && !strings.Contains(flags, "f"):
		return "", errMissing
	case f[name] == folder && !strings.ContainsAny(flags, "rR"):
		return "", errIsFolder
	}
	f.remove(name)
	return "", nil
}

func (f files) rmdir(_, name string) (string, error) {
	switch {
	case f[name] == document:
		return "", errNotFolder
	case len(f.list(name)) > 0:
		return "", errNotEmpty
	}
	return f.rm("r", name)
}

func (f files) mv(args []string) (Result, error) {
	flags, paths, ok := splitArgs(args, "fT")
	if !ok || len(paths) != 2 {
		return Result{}, ErrNotSimulated
	}
	from, to := paths[0], paths[1]
	if f[to] == folder && !strings.Contains(flags, "T") {
		to = path.Join(to, path.Base(from))
	}
	if !within(to, from) && f[to] == f[from] && len(f.list(to)) == 0 {
		f.remove(to)
	}
	if err := f.move(from, to); err != nil {
		return Result{Stderr: fmt.Sprintf("mv: cannot move '%s' to '%s': %v\n", from, to, err), ExitCode: 1}, nil
	}
	return Result{}, nil
}

func (f files) test(args []string) (Result, error) {
	negated := len(args) > 0 && args[0] == "!"
	if negated {
		args = args[1:]
	}
	_, paths, ok := splitArgs(args, "def")
	if !ok || len(args) != 2 || len(paths) != 1 {
		return Result{}, ErrNotSimulated
	}
	found := f[paths[0]]
	holds, known := map[string]bool{"-d": found == folder, "-f": found == document, "-e": found != absent}[args[0]]
	if !known {
		return Result{}, ErrNotSimulated
	}
	if holds == negated {
		return Result{ExitCode: 1}, nil
	}
	return Result{}, nil
}
