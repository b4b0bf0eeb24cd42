package stages

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// checkVerdict holds a checker's record to its result and to what its command printed. Its row in the bundle is checked with the episode.
func (a *audit) checkVerdict(result plan.Result) error {
	if absent, err := a.absent(result, episode.VerdictFile); absent {
		return err
	}
	verdict, err := episode.ReadVerdict(a.path(result.Dir))
	switch {
	case err != nil || !concluded(result):
		return err
	case verdict.Control && verdict.Passed:
		return errors.New("its control found the task already solved, but the stage is no error")
	case !verdict.Control && !a.has(result.Handles["episode"], episode.RecordFile):
		return errors.New("its verdict is on no episode of this run")
	}
	return cmp.Or(sameOutputs(result, checkerHookOut{Passed: verdict.Passed, Score: verdict.Score, Control: verdict.Control}), a.checkPrinted(result, verdict))
}

// checkPrinted reads a host command's verdict again. A guest's passes_when is not judged again, since it can read the plan's values.
func (a *audit) checkPrinted(result plan.Result, verdict episode.Verdict) error {
	var stdout []byte
	var err error
	if a.has(result.Dir, stdoutFile) {
		stdout, err = os.ReadFile(a.path(result.Dir, stdoutFile))
	}
	printed := episode.Verdict{Passed: verdict.Passed, Score: scoreOf(verdict.Passed), Evidence: string(stdout)}
	if err == nil && verdict.Where == "host" {
		printed, err = parseVerdict(stdout)
	}
	if err == nil && !verdict.Control {
		var judged episode.Record
		if judged, err = episode.Read(a.path(result.Handles["episode"])); judged.Ending.Counts() != episode.ByChecker {
			printed.Passed, printed.Score = false, 0
		}
	}
	evidence := strings.ToValidUTF8(printed.Evidence[:min(len(printed.Evidence), maxEvidenceBytes)], "\ufffd")
	if err == nil && (printed.Passed != verdict.Passed || printed.Score != verdict.Score || !strings.HasSuffix(verdict.Evidence, evidence)) {
		return errors.New(episode.VerdictFile + " does not follow from what the checker printed")
	}
	return err
}
