package runner

import "slices"

// This file is every rule of what a resumption runs again. In each table, the first rule that applies decides.
// The facts that the rules read are gathered in resume_steps.go, resume_attempts.go and group.go.

// action is what the runner does with a step or a job.
type action string

const (
	run    action = "run"    // as a new run would
	keep   action = "keep"   // its result on record stands
	refuse action = "refuse" // it ends in error, without running
	skip   action = "skip"   // it goes on record as interrupted
)

// reason is the code of a rule, as events.jsonl has it.
type reason string

// The reasons that a user is told of; see caveat.
const (
	notRepeatable reason = "not_repeatable"
	outOfDate     reason = "out_of_date"
	maybeUndone   reason = "maybe_undone"
)

type rule[Facts any] struct {
	reason  reason
	action  action
	applies func(Facts) bool
}

// decide gives the first rule that applies. The last of each table always does.
func decide[Facts any](rules []rule[Facts], facts Facts) rule[Facts] {
	return rules[slices.IndexFunc(rules, func(r rule[Facts]) bool { return r.applies(facts) })]
}

func otherwise[Facts any](Facts) bool { return true }

// stageFacts are those of a stage outside the groups.
type stageFacts struct {
	// hasRun is false for a stage that was skipped, too. stopped says that it failed or ended in error.
	hasRun, passed, stopped bool
	always                  bool
	// repeatable says that the stage's Spec allows a second run. mayRunAgain allows it for an `always` command too.
	repeatable, mayRunAgain bool
	// givesLiveHandle says that one of its outputs, such as the caller's credentials, cannot be read from the record.
	givesLiveHandle bool
	// slotUnknown says that the plan uses a slot outside its groups, and that a stage which acted was kept, not run.
	slotUnknown bool
	// earlierStepRanSince says that a job, or a stage that acts, stands before it in the plan and has run after it.
	earlierStepRanSince bool
	// laterJobsWait says that it is a reset, and that a group after it still has work.
	laterJobsWait bool
	// undoneBy names a later reset that has run, although a group between the two still has work.
	undoneBy string
}

var stageRules = []rule[stageFacts]{
	{"slot_unknown", refuse, func(s stageFacts) bool { return !s.hasRun && s.slotUnknown && !s.mayRunAgain }},
	{"not_yet_run", run, func(s stageFacts) bool { return !s.hasRun }},
	{"retry", run, func(s stageFacts) bool { return s.stopped && s.mayRunAgain }},
	{notRepeatable, keep, func(s stageFacts) bool { return s.stopped }},
	{"live_handle", run, func(s stageFacts) bool { return s.passed && s.givesLiveHandle }},
	{"follows_new_work", run, func(s stageFacts) bool { return s.always && s.mayRunAgain && s.earlierStepRanSince }},
	{"precedes_new_work", run, func(s stageFacts) bool { return s.laterJobsWait }},
	{outOfDate, keep, func(s stageFacts) bool { return s.passed && !s.repeatable && s.earlierStepRanSince }},
	{maybeUndone, keep, func(s stageFacts) bool { return s.passed && !s.repeatable && s.undoneBy != "" }},
	{"done", keep, otherwise[stageFacts]},
}

// caveat is what the user should know of a stage that is kept for that reason, or "".
func caveat(why reason, s stageFacts) string {
	switch why {
	case notRepeatable:
		return "a resumed run does not try it again, so start a new run"
	case outOfDate:
		return "stages or jobs before it have run since; only an `always` command runs again"
	case maybeUndone:
		return s.undoneBy + " has run since and may have undone it; only an `always` command runs again"
	}
	return ""
}

// jobFacts are those of a job, by its last attempt.
type jobFacts struct{ began, measured, requeued, rerunAsked bool }

var jobRules = []rule[jobFacts]{
	{"not_started", run, func(j jobFacts) bool { return !j.began }},
	{"measured", keep, func(j jobFacts) bool { return j.measured }},
	{"requeued", run, func(j jobFacts) bool { return j.requeued }},
	{"rerun_unmeasured", run, func(j jobFacts) bool { return j.rerunAsked }},
	{"unmeasured", keep, otherwise[jobFacts]},
}

// leftoverFacts are those of a stage in an attempt that was the last on its slot, and did not clean up.
type leftoverFacts struct {
	// reached says that the stage has a result, of any kind.
	reached, cutOff, stopped    bool
	always, resets, mayRunAgain bool
}

var leftoverRules = []rule[leftoverFacts]{
	{"always_owed", run, func(s leftoverFacts) bool { return s.always && s.mayRunAgain && (!s.reached || s.cutOff) }},
	{"reset_failed", run, func(s leftoverFacts) bool { return s.resets && s.stopped }},
	{"done", keep, func(s leftoverFacts) bool { return s.reached }},
	{"too_late", skip, otherwise[leftoverFacts]},
}
