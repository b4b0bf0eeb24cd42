package lang

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
)

var (
	scriptEndings = strings.Fields(".py .sh .bash .js .mjs .cjs .ts .rb .pl .php .lua .r .jl")
	interpreter   = regexp.MustCompile(`^(python[\d.]*|pypy3?|(ba|da|z)?sh|node|ruby|perl|php|lua|Rscript|julia)$`)
	// plainFlag takes no value, and leaves the script where it is. Other flags, such as -c and -m, may not.
	plainFlag = regexp.MustCompile(`^-([uBEIOqvwx]+|eu|eux|ex)$`)
)

// IsScriptName says that a file's name ends as a script's does.
func IsScriptName(name string) bool {
	return slices.Contains(scriptEndings, strings.ToLower(filepath.Ext(name)))
}

// scriptIndex finds the argument that an interpreter or `uv run` would run, or is 0. The arguments of any other
// program may name a file on another machine, or one that it is to make.
func scriptIndex(command Program) int {
	program, start := filepath.Base(command[0]), 1
	if program == "uv" && len(command) > 2 && command[1] == "run" {
		if start = 2; interpreter.MatchString(command[start]) {
			start++
		}
	} else if !interpreter.MatchString(program) {
		return 0
	}
	i := start + slices.IndexFunc(command[start:], func(word string) bool { return !plainFlag.MatchString(word) })
	if i < start || !IsScriptName(command[i]) || strings.HasPrefix(command[i], "-") {
		return 0
	}
	return i
}

// missingScript says what is wrong with the script of the step's command, or is "". shown is its name for a message.
func (b *binder) missingScript(script, shown string) string {
	path := absolutePath(b.dir, script)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return ""
	} else if _, err := exec.LookPath(script); err == nil {
		return "" // a shell looks on the PATH too
	}
	neighbours, err := os.ReadDir(filepath.Dir(path))
	mayMakeIt := func(earlier *Step) bool {
		field, _ := earlier.commandField()
		return field.typ == programType &&
			(err != nil || strings.Contains(string(earlier.Command()), filepath.Base(script)))
	}
	if slices.ContainsFunc(b.step.earlier, mayMakeIt) {
		return ""
	}
	var names []string
	for _, entry := range neighbours {
		names = append(names, entry.Name())
	}
	message := `there is no script "` + shown + `"; its path is relative to this file's folder`
	if nearest := plain.Nearest(filepath.Base(script), names); nearest != "" && shown == script {
		message += "; did you mean " + filepath.Join(filepath.Dir(script), nearest) + "?"
	}
	return message
}
