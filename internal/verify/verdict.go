package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/source"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// checkVerdict holds a checker's record to its result and to what its command printed. Its row in the bundle is checked with the episode.
func (a *audit) checkVerdict(result plan.Result) error {
	if absent, err := a.absent(result, episode.VerdictFile); absent {
		return err
	}
	verdict, err := episode.ReadVerdict(a.path(result.Dir))
	switch {
	case err != nil || cutShort(result):
		return err
	case verdict.Mock != a.run.Mock && !verdict.Control: // a control may come before STS shows the endpoint to be the mock
		return errOtherMode
	case verdict.Control && verdict.Passed && result.Status != plan.Error:
		return errors.New("its control found the task already solved, but the stage is no error")
	case !verdict.Control && !a.has(result.Handles["episode"], episode.RecordFile):
		return errors.New("its verdict is on no episode of this run")
	}
	return cmp.Or(sameOutputs(a, result, builtin.CheckerOutputsOf(verdict)), a.checkPrinted(result, verdict))
}

// checkPrinted derives the verdict again from the saved stdout.
func (a *audit) checkPrinted(result plan.Result, verdict episode.Verdict) error {
	printed, err := a.printed(result, verdict)
	if err != nil {
		return err
	}
	if !verdict.Control {
		judged, err := episode.Read(a.path(result.Handles["episode"]))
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

// printed takes the recorded answer only from a passes_when that reads the plan's values, which are not on record.
func (a *audit) printed(result plan.Result, verdict episode.Verdict) (episode.Verdict, error) {
	stdout, err := a.read(result.Dir, builtin.StdoutFile)
	if err != nil {
		return episode.Verdict{}, err
	}
	conditions := a.conditions()[result.ID]
	i := slices.IndexFunc(conditions, func(written string) bool { return bare(written) == bare(verdict.PassesWhen) })
	switch {
	case i < 0:
		return episode.Verdict{}, fmt.Errorf("the passes_when in its %s is not the one in %s", episode.VerdictFile, plan.CopyFile)
	case verdict.PassesWhen == "":
		return builtin.ParseVerdict(stdout)
	}
	passed, judged := plan.HoldsAlone(conditions[i], builtin.GuestVars(string(stdout), verdict.ExitCode))
	passed = passed || !judged && verdict.Passed
	return episode.Verdict{Where: "guest", Passed: passed, Score: builtin.ScoreOf(passed), Evidence: string(stdout)}, nil
}

// bare is a condition without its layout, or the ${{ }} that a plan may put around it.
func bare(condition string) string {
	condition = strings.TrimSpace(condition)
	if inner, wrapped := strings.CutPrefix(condition, "${{"); wrapped {
		condition = strings.TrimSuffix(inner, "}}")
	}
	return strings.Join(strings.Fields(condition), " ")
}

// readConditions gives each stage's passes_when, or "", by its id. Stages of different groups can share an id.
func (a *audit) readConditions() map[string][]string {
	data, _ := a.read(".", plan.CopyFile) // without it no condition matches, and that is reported
	root, _ := source.NewFile(data).Parse()
	text := func(node *source.Node) string { return cmp.Or(node, &source.Node{}).Text }
	conditions := map[string][]string{}
	for lists := []*source.Node{root.Get("stages")}; len(lists) > 0; lists = lists[1:] {
		for _, stage := range cmp.Or(lists[0], &source.Node{}).Items {
			id := cmp.Or(text(stage.Get("id")), strings.ReplaceAll(text(stage.Get("uses")), "-", "_"))
			conditions[id] = append(conditions[id], text(stage.Get("with").Get("passes_when")))
			lists = append(lists, stage.Get("stages"))
		}
	}
	return conditions
}
