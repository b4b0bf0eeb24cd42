package lang

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/cuaplan/cuaplan/internal/source"
)

// Program is an input that is a host command: a program which exists, and its arguments.
type Program []string

// errNotInstalled is a lack of this machine rather than a mistake of the plan.
var errNotInstalled = errors.New("install it, or give its path")

// findProgram looks for name as a command started in dir would. shown is its name for a message.
func findProgram(dir, name, shown string) error {
	if !strings.Contains(name, "/") {
		if _, err := exec.LookPath(name); err == nil {
			return nil
		} else if strings.Contains(name, " ") {
			return fmt.Errorf("there is no program %q; "+
				"a command meets no shell, so give each argument as an item of its own", shown)
		} else if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("there is no program %q on the PATH; write ./%s for the one in this file's folder",
				shown, shown)
		}
		return fmt.Errorf("there is no program %q on the PATH; %w", shown, errNotInstalled)
	}
	path := absolutePath(dir, name)
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("there is no program %q; its path is relative to this file's folder", shown)
	} else if _, err := exec.LookPath(path); err != nil {
		return fmt.Errorf("%q is not an executable file; run chmod +x on it, or put its interpreter first", shown)
	}
	return nil
}

// findProgram reports a program that is missing.
// One that is only not installed is set aside, since a dry run starts none.
func (p *Plan) findProgram(dir, name, shown string, at source.Pos, to *mistakes) {
	if _, found := p.programs.Load([2]string{dir, name}); found {
		return
	}
	switch err := findProgram(dir, name, shown); {
	case err == nil:
		p.programs.Store([2]string{dir, name}, nil)
	case errors.Is(err, errNotInstalled):
		p.uninstalled.LoadOrStore(at, err.Error())
	default:
		to.report(at, "%s", err)
	}
}

// findFiles reports a command's program or script that is missing. list is the node that gave the command.
func (b *binder) findFiles(command Program, list *source.Node) {
	written := list
	if _, whole := b.step.commandField(); whole != nil && whole.Kind != source.List {
		written = whole
	}
	b.scope.plan.findProgram(b.dir, command[0], b.argumentName(written, 0, command[0]), list.Items[0].Pos, &b.mistakes)
	if i := scriptIndex(command); i > 0 {
		if message := b.missingScript(command[i], b.argumentName(written, i, command[i])); message != "" {
			b.report(list.Items[i].Pos, "%s", message)
		}
	}
}
