package verify_test

import (
	"maps"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

// This file is the edits of a careful forger, who keeps the records in step with one another.

// swapJobs swaps two jobs' folders, and their results in the journal with them.
func (w workshop) swapJobs(one, other string) {
	w.swap(one, other)
	otherDir := strings.NewReplacer(one, other, other, one).Replace
	results := map[string]runlog.Result{}
	w.journal(func(e *runlog.Entry) bool {
		if e.Ended != nil {
			results[path.Join(e.Attempt, e.Ended.ID)] = *e.Ended
		}
		return true
	})
	w.journal(func(e *runlog.Entry) bool {
		if e.Ended != nil && e.Ended.Dir != otherDir(e.Ended.Dir) {
			e.Ended.Outputs = maps.Clone(results[otherDir(e.Ended.Dir)].Outputs)
			for name, value := range e.Ended.Outputs {
				e.Ended.Outputs[name] = jsontext.Value(otherDir(string(value)))
			}
			e.Ended.SpentUSD = results[otherDir(e.Ended.Dir)].SpentUSD
		}
		return true
	})
}

// dropAttempts removes all trace of the attempts at the jobs whose keys start so.
func (w workshop) dropAttempts(prefix string) {
	gone := map[string]bool{}
	w.journal(func(e *runlog.Entry) bool {
		if e.Began != nil && strings.HasPrefix(e.Began.Job, prefix) {
			w.must(os.RemoveAll(w.path(e.Attempt)))
			gone[e.Attempt] = true
		}
		return !gone[e.Attempt]
	})
}

// rewriteVerdict changes a checker.json, and its row in the bundle and its outputs to match.
func (w workshop) rewriteVerdict(attempt, id string, edit func(*episode.Verdict)) {
	dir, played := path.Join(attempt, id), w.path(path.Join(attempt, "episode"))
	verdict, err := episode.ReadVerdict(w.path(dir))
	w.must(err)
	edit(&verdict)
	w.must(record.WriteJSON(w.path(path.Join(dir, episode.VerdictFile)), verdict))
	w.rederive(played, attempt)
	w.ended(dir, func(result *runlog.Result) {
		for name, value := range builtin.Fields(new(builtin.CheckerOutputsOf(verdict))) {
			encoded, err := record.Encode(value)
			w.must(err)
			result.Outputs[name] = encoded
		}
	})
}

// rederive writes an episode's files again from its journal and the verdicts beside it.
func (w workshop) rederive(played, attempt string) {
	history, err := episode.Replay(played, nil)
	w.must(err)
	verdicts := map[string]episode.Verdict{}
	for _, id := range []string{"checker_hook", "second"} {
		if verdict, err := episode.ReadVerdict(w.path(path.Join(attempt, id))); err == nil && !verdict.Control {
			verdicts[id] = verdict
		}
	}
	files, err := history.Derived(verdicts)
	w.must(err)
	w.must(os.RemoveAll(path.Join(played, episode.BundleDir)))
	for name, data := range files {
		w.must(record.WriteFile(path.Join(played, name), data))
	}
}

var digest = regexp.MustCompile(`"(fingerprint|plan_sha256)":"(\w+)"`)

// replan edits the plan, its params or its files, and gives the run the digests that follow, in its episodes too.
func (w workshop) replan(file string, oldNew ...string) {
	w.replace(file, oldNew...)
	text := []byte(w.read(runlog.CopyFile))
	recording, err := lang.ReadRecording(w.path(runlog.RecordingFile(1)), text)
	w.must(err)
	plan, err := lang.Replay(recording, stages.Builtin().Signatures())
	w.must(err)
	old := digest.FindAllStringSubmatch(w.read(runlog.JournalFile), 2)
	w.replace(".", old[0][2], plan.Fingerprint, old[1][2], record.Digest(text))
}

// takeInputsFrom gives each stage the digests of the inputs that it had in another run.
func (w workshop) takeInputsFrom(other workshop) {
	inputs := map[string]jsontext.Value{}
	for e, err := range record.Entries[runlog.Entry](other.path("run/" + runlog.JournalFile)) {
		if w.must(err); e.Started != nil {
			inputs[e.Started.Dir] = e.Inputs
		}
	}
	w.journal(func(e *runlog.Entry) bool {
		if e.Started != nil {
			e.Inputs = inputs[e.Started.Dir]
		}
		return true
	})
}

func (w workshop) unstart(dir string, as runlog.Result) {
	w.must(os.RemoveAll(w.path(dir)))
	w.journal(func(e *runlog.Entry) bool {
		if e.Ended != nil && e.Ended.Dir == dir {
			as.ID, as.Uses = e.Ended.ID, e.Ended.Uses
			e.Ended = &as
		}
		return e.Started == nil || e.Started.Dir != dir
	})
	w.rederive(w.path(path.Join(path.Dir(dir), "episode")), path.Dir(dir))
}
