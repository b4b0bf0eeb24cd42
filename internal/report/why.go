package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// Why says in a word why a job did not pass or was not measured, and in which stage.
type Why struct {
	// Cause is an episode's cause, or else its ending, or one of those below.
	Cause string `json:"cause,omitempty"`
	Stage string `json:"stage,omitempty"`
}

const (
	causeSaidNo       = "said_no"
	causeExpect       = "expect_failed"
	causeFailed       = "failed"
	causeError        = "error"
	causeLeftOut      = "left_out_of_dry_run"
	causeNotJudged    = "not_judged"
	causeCutOff       = string(episode.Interrupted)
	causeShardMissing = string(shardMissing)
	causeRunning      = string(running)
	causeWaiting      = "waiting"
	causeStoppedAbove = "run_stopped"
	causeNotStarted   = string(notStarted)
)

func whyOf(attempt runs.Attempt) Why {
	switch {
	case attempt.Outcome == runs.Passed:
		return Why{}
	case attempt.Decider == nil:
		return Why{Cause: causeNotJudged}
	}
	return Why{causeOf(*attempt.Decider), attempt.Decider.ID}
}

func causeOf(stage runs.Stage) string {
	switch {
	case stage.Ending() != "" && stage.Ending().Counts() != episode.ByChecker:
		return cmp.Or(stage.Episode.Cause, format1Cause(stage), string(stage.Ending()))
	case stage.GaveVerdict() && !stage.Checker.Passed:
		return causeSaidNo
	case stage.Status == runlog.Failed && (saysExpected(stage.Message) || saysExpected(stage.Detail)):
		return causeExpect
	case stage.Status == runlog.Failed:
		return causeFailed
	case stage.Status == runlog.NotRun:
		return causeLeftOut
	case stage.CutOff:
		return causeCutOff
	}
	return causeError
}

func saysExpected(message string) bool { return strings.HasPrefix(message, "expected ") }

// Format 1 gave a cause only in its messages, whose words are fixed.
var format1Causes = regexp.MustCompile(`answered HTTP \d+, (\w+) \(|the model stopped \((\w+)\)`)

func format1Cause(stage runs.Stage) string {
	if found := format1Causes.FindStringSubmatch(cmp.Or(stage.Detail, stage.Message)); found != nil {
		return found[1] + found[2]
	}
	return ""
}

// leftInQueue says why a group stopped starting jobs.
var leftInQueue = map[runlog.Trouble]string{
	runlog.EndpointTrouble:    "the endpoint was throttled or down for too long",
	runlog.CredentialsTrouble: "the credentials stayed expired",
	runlog.AccessTrouble:      "the endpoint refused the caller",
	runlog.SlotTrouble:        "no slot was left for it",
	runlog.BudgetSpent:        "the group's max_cost_usd was spent",
	runlog.TooManyErrors:      "more jobs than max_errors had ended in error",
	runlog.Interruption:       "the run was interrupted",
}

func notStartedFor(trouble runlog.Trouble) string { return causeNotStarted + "_" + string(trouble) }

// whyNotStarted also gives the reason in words.
func whyNotStarted(job runs.Job, run *runs.Folder) (Why, string) {
	const never = "the job never started"
	at := slices.IndexFunc(run.Stages, func(result runlog.Result) bool { return result.ID == job.Group })
	group, stopper := run.Stages[at], run.StopperOf(job.Group)
	trouble := cmp.Or(group.Trouble, format1Trouble(group))
	switch {
	case group.Status == runlog.Running || group.Status == runlog.Waiting:
		return Why{Cause: causeWaiting}, "the job is yet to start"
	case group.Status == runlog.Skipped && stopper != nil:
		return Why{causeStoppedAbove, stopper.ID}, never + ", because of " + stopper.Describe()
	case leftInQueue[trouble] != "":
		return Why{Cause: notStartedFor(trouble)}, never + ", because " + leftInQueue[trouble]
	}
	return Why{Cause: causeNotStarted}, never
}

// format1Trouble also serves a run that was cut off before its group could say why.
func format1Trouble(group runlog.Result) runlog.Trouble {
	switch {
	case group.CutOff:
		return runlog.Interruption
	case strings.Contains(group.Message, "the budget is spent"):
		return runlog.BudgetSpent
	case strings.Contains(group.Message, "more than max_errors"):
		return runlog.TooManyErrors
	}
	return ""
}

// Limited says that the job did not pass because of a limit of ours, whatever the desktop showed.
func (j *Job) Limited() bool {
	outOfRoom := j.Cause == bedrock.StopMaxTokens || j.Cause == bedrock.StopContextFull
	return j.Outcome == runs.NotPassed &&
		(j.Ending == episode.ActionRejected || j.Ending == episode.ModelStopped && outOfRoom)
}

// Label is the stage and the cause in words.
func (w Why) Label() string {
	return strings.TrimPrefix(w.Stage+": "+strings.ReplaceAll(w.Cause, "_", " "), ": ")
}
