package runner

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// programs keeps track of the files behind the run's host commands. The zero value is ready.
type programs struct {
	digests record.FileDigests
	// recorded has the newest digest of each file that is on record, by its name.
	recorded sync.Map
}

// programFile is a host command's program, or a file that one of its arguments names.
type programFile struct {
	lang.Argument
	path, digest string
	isCode       bool
}

// findPrograms hashes the files of a command that is about to run.
func (r *runner) findPrograms(command []lang.Argument) (files []programFile) {
	for i, argument := range command {
		if flag, value, isPair := strings.Cut(argument.Value, "="); isPair && strings.HasPrefix(flag, "-") {
			argument.Name, argument.Value = strings.TrimPrefix(argument.Name, flag+"="), value
		}
		if i == 0 && !strings.Contains(argument.Value, "/") {
			argument.Value = runlog.OnPath + argument.Value
		} else {
			argument = argument.FromPlan(r.plan.Dir)
		}
		path := r.locate(argument.Value)
		if digest := r.programs.digests.Of(path); digest != "" && !r.isScratch(path) {
			files = append(files, programFile{argument, path, digest, i == 0 || isCode(path)})
		}
	}
	return files
}

// locate gives the file that a command in the plan's folder would take a word for.
func (r *runner) locate(word string) string {
	if name, onPath := strings.CutPrefix(word, runlog.OnPath); onPath {
		path, _ := exec.LookPath(name) // one that is gone has no digest
		return path
	} else if filepath.IsAbs(word) {
		return filepath.Clean(word)
	}
	return filepath.Join(r.plan.Dir, word)
}

// isScratch says that a file is the run's own, which the seal covers, or one of the system's.
func (r *runner) isScratch(path string) bool {
	holdsIt := func(dir string) bool { return strings.HasPrefix(path, dir+"/") }
	return slices.ContainsFunc([]string{r.Dir, "/proc", "/dev/fd"}, holdsIt) || filepath.Dir(path) == "/dev"
}

func isCode(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return lang.IsScriptName(path) || bytes.Equal(start, []byte("#!"))
}

// recordPrograms adds the files of a command that has ended to its result. It leaves out what the job itself wrote,
// such as a log or the document under judgement: a file that is no code, changed since the job began, and was never
// on record.
func (r *runner) recordPrograms(result *runlog.Result, files []programFile, jobBegan time.Time) {
	for _, file := range files {
		changedByJob := writtenSince(jobBegan, file.path) || r.programs.digests.Of(file.path) != file.digest
		if _, known := r.programs.recorded.Load(file.Name); changedByJob && !file.isCode && !known {
			continue
		}
		r.noteProgram(result.ID, file)
		result.AddProgram(file.Name, file.Value, file.digest)
	}
}

// writtenSince is false for a time in the future, which a file from another machine can have.
func writtenSince(began time.Time, path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.ModTime().After(began) && info.ModTime().Before(time.Now())
}
