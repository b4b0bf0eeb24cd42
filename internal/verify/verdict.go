package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// checkVerdict compares a checker's record with its result and with what its command printed.
// Its row in the bundle is checked with the episode.
func (a *audit) checkVerdict(checker stage) error {
	result := checker.Result
	if absent, err := a.absent(result, episode.VerdictFile); absent {
		return err
	}
	verdict, err := episode.ReadVerdict(a.run.Path(result.Dir))
	switch {
	case err != nil || cutShort(result):
		return err
	// A control may come before STS shows the endpoint to be the mock.
	case verdict.Mock != a.run.Mock && !verdict.Control:
		return errOtherMode
	case verdict.Control && verdict.Passed && result.Status != runlog.Error:
		return errors.New("its control found the task already solved, but the stage is no error")
	case !verdict.Control && !a.run.Has(result.Handles["episode"], episode.RecordFile):
		return errors.New("its verdict is on no episode of this run")
	}
	return cmp.Or(sameOutputs(a, result, builtin.CheckerOutputsOf(verdict)), a.checkPrinted(checker, verdict),
		checker.sameVerdictInputs(verdict))
}

// checkPrinted derives the verdict again from the saved stdout.
func (a *audit) checkPrinted(result stage, verdict episode.Verdict) error {
	printed, err := a.verdictFromStdout(result, verdict)
	if err != nil {
		return err
	}
	if !verdict.Control {
		judged, err := episode.Read(a.run.Path(result.Handles["episode"]))
		switch {
		case err != nil:
			return err
		case judged.ID != verdict.EpisodeID || judged.Ending.Counts() == episode.NotMeasured:
			return errors.New("its verdict is on another episode, or on one that was not measured")
		case judged.Ending.Counts() == episode.NotPassed:
			printed.Passed, printed.Score = false, 0
		}
	}
	if printed.Where != verdict.Where || printed.Passed != verdict.Passed || printed.Score != verdict.Score ||
		!strings.HasSuffix(verdict.Evidence, builtin.ClipEvidence(printed.Evidence)) {
		return errors.New(episode.VerdictFile + " does not follow from what the checker printed")
	}
	return nil
}

// verdictFromStdout works out the verdict from the checker's saved stdout.
func (a *audit) verdictFromStdout(result stage, verdict episode.Verdict) (episode.Verdict, error) {
	stdout, err := a.read(result.Dir, builtin.StdoutFile)
	if err != nil {
		return episode.Verdict{}, err
	}
	conditions := a.conditionsOf(result)
	i := slices.IndexFunc(conditions, func(written lang.Condition) bool {
		return withoutLayout(written.String()) == withoutLayout(verdict.PassesWhen)
	})
	switch {
	case i < 0:
		return episode.Verdict{}, fmt.Errorf("the passes_when in its %s is not the one in %s",
			episode.VerdictFile, runlog.CopyFile)
	case verdict.PassesWhen == "":
		return builtin.ParseVerdict(stdout)
	}
	passed, err := conditions[i].Holds(builtin.GuestVars(string(stdout), verdict.ExitCode))
	_, unknown := errors.AsType[lang.LeftOut](err)
	switch {
	case err != nil && a.format == 1:
		passed = verdict.Passed
	case unknown:
		passed = verdict.Passed
		a.believe("the `passes_when` of %s reads what is not on record, and its verdicts are taken on trust", result.ID)
	case err != nil:
		return episode.Verdict{}, errors.New("it has a verdict, but its passes_when gives none for what was printed")
	case verdict.ExitCode != 0 && !conditions[i].Reads("exit_code"):
		return episode.Verdict{}, errors.New("it has a verdict, but its command failed")
	}
	return episode.Verdict{
		Where: "guest", Passed: passed, Score: builtin.ScoreOf(passed), Evidence: string(stdout),
	}, nil
}

// conditionsOf gives a checker's passes_when. In format 1, it gives that of each stage with the checker's id.
func (a *audit) conditionsOf(checker stage) []lang.Condition {
	if checker.inputs == nil {
		return a.passesWhen()[checker.ID]
	}
	given, _ := checker.input("passes_when")
	condition, _ := given.(lang.Condition)
	return []lang.Condition{condition}
}

func withoutLayout(condition string) string { return strings.Join(strings.Fields(condition), " ") }
