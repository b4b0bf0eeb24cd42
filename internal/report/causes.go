package report

import (
	"slices"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// Cause counts the jobs of a group that did not pass, or were not measured, for one reason.
type Cause struct {
	Group   string       `json:"group"`
	Outcome runs.Outcome `json:"outcome"`
	Why
	Jobs  int            `json:"jobs"`
	ByArm map[string]int `json:"by_arm"`
	// Remedy says how to measure jobs that were not measured.
	Remedy string `json:"remedy,omitempty"`

	first *Job
}

const (
	resume = "`cuaplan run --resume` runs them."
	again  = "`cuaplan run --resume --rerun-unmeasured` runs them again."
	rerun  = "Once that is mended, " + again
	anew   = "A resumed run would end the same way, so change that and start a new run."
)

// remedies has those other than rerun.
var remedies = map[string]string{
	causeShardMissing:                        "Give that shard's folder to `cuaplan report` too.",
	causeLeftOut:                             "Only a run without --dry-run can measure them.",
	causeNotJudged:                           "Give the job an episode and a checker-hook after it, and start a new run.",
	causeCutOff:                              again,
	causeStoppedAbove:                        "Once that is mended, " + resume,
	causeNotStarted:                          resume,
	notStartedFor(runlog.EndpointTrouble):    "Once it is back, " + resume,
	notStartedFor(runlog.CredentialsTrouble): "Renew them, and " + resume,
	notStartedFor(runlog.AccessTrouble):      "Once the caller has access, " + resume,
	notStartedFor(runlog.SlotTrouble):        "Once a slot works, " + resume,
	notStartedFor(runlog.BudgetSpent):        "Raise max_cost_usd, and " + resume,
	notStartedFor(runlog.TooManyErrors):      "Mend those errors or raise max_errors, and " + resume,
	notStartedFor(runlog.Interruption):       resume,
	string(episode.BudgetExceeded):           "Raise max_cost_usd, and " + again,
	causeRunning:                             "",
	causeWaiting:                             "",

	episode.CauseUnfaithful:         anew,
	string(episode.RequestTooLarge): anew,
	string(bedrock.TooLarge):        anew,
}

func remedyFor(job *Job) string {
	if remedy, special := remedies[job.Cause]; special || job.Outcome != runs.NotMeasured {
		return remedy
	}
	return rerun
}

// countCauses lists them with the commonest first.
func (g *Group) countCauses() {
	for _, job := range g.jobs {
		if job.Outcome == runs.Passed {
			continue
		}
		at := slices.IndexFunc(g.Causes, func(c Cause) bool { return c.Why == job.Why && c.Outcome == job.Outcome })
		if at < 0 {
			at, g.Causes = len(g.Causes), append(g.Causes, Cause{
				Group: g.ID, Outcome: job.Outcome, Why: job.Why, ByArm: map[string]int{}, Remedy: remedyFor(job), first: job,
			})
		}
		g.Causes[at].Jobs++
		g.Causes[at].ByArm[job.Arm]++
	}
	slices.SortStableFunc(g.Causes, func(a, b Cause) int { return b.Jobs - a.Jobs })
}

// CausesOf lists those of one outcome.
func (g *Group) CausesOf(outcome runs.Outcome) []Cause {
	return slices.DeleteFunc(slices.Clone(g.Causes), func(c Cause) bool { return c.Outcome != outcome })
}
