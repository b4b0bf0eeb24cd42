package lang

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/source"
)

// Program is an input that is a host command: a program which exists, and its arguments.
type Program []string

// errNotInstalled is a lack of this machine rather than a mistake of the plan.
var errNotInstalled = errors.New("install it, or give its path")

// findProgram looks for name as a command started in dir would.
func findProgram(dir, name string) error {
	if !strings.Contains(name, "/") {
		if _, err := exec.LookPath(name); err == nil {
			return nil
		} else if strings.Contains(name, " ") {
			return fmt.Errorf("there is no program %q; "+
				"a command meets no shell, so give each argument as an item of its own", name)
		} else if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("there is no program %q on the PATH; write ./%s for the one in this file's folder",
				name, name)
		}
		return fmt.Errorf("there is no program %q on the PATH; %w", name, errNotInstalled)
	}
	path := absolutePath(dir, name)
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("there is no program %q; its path is relative to this file's folder", name)
	} else if _, err := exec.LookPath(path); err != nil {
		return fmt.Errorf("%q is not an executable file; run chmod +x on it, or put its interpreter first", name)
	}
	return nil
}

// findProgram reports a program that is missing.
// One that is only not installed is set aside, since a dry run starts none.
func (p *Plan) findProgram(dir, name string, at source.Pos, to *mistakes) {
	if _, found := p.programs.Load([2]string{dir, name}); found {
		return
	}
	switch err := findProgram(dir, name); {
	case err == nil:
		p.programs.Store([2]string{dir, name}, nil)
	case errors.Is(err, errNotInstalled):
		p.uninstalled.LoadOrStore(at, err.Error())
	default:
		to.report(at, "%s", err)
	}
}

var scriptEndings = []string{".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".lua", ".r", ".jl"}

// IsScriptName says that a file's name ends as a script's does.
func IsScriptName(name string) bool {
	return slices.Contains(scriptEndings, strings.ToLower(filepath.Ext(name)))
}
