package lang

import (
	"fmt"
)

// Review is what a stage's Check has of the plan.
type Review struct {
	inputs       *Binding
	cost         Cost
	work         Work
	firstCallUSD float64
	judges       bool
}

// Cost is the most that a stage or a plan can take. Dollars are an estimate.
type Cost struct {
	Calls int     `json:"most_calls"`
	USD   float64 `json:"most_usd"`
}

func (c Cost) plus(other Cost) Cost { return Cost{c.Calls + other.Calls, c.USD + other.USD} }

// Given says whether the plan gives the input, or an earlier stage does.
func (r *Review) Given(input string) bool { return r.inputs.given[input] }

// Known says whether the input already has the value with which the stage will run.
func (r *Review) Known(input string) bool { return !r.inputs.unknown[input] }

// Format is the schema_version of the run. It is older than this release's if an older run is resumed.
func (r *Review) Format() int { return r.inputs.scope.plan.format }

// Problem reports a mistake at an input, or at the stage if the plan does not give that input.
func (r *Review) Problem(input, format string, args ...any) {
	if !r.inputs.wrong[input] {
		r.inputs.report(r.inputs.placeOf(input), "%s", fmt.Sprintf(format, args...))
	}
}

// Spend states the most calls and dollars that the stage can take.
func (r *Review) Spend(calls int, mostUSD float64) {
	r.cost = r.cost.plus(Cost{calls, mostUSD})
}

// First says whether the stage would be the one to do the work with that key, which the jobs after it share.
func (r *Review) First(key string) bool {
	in := r.inputs.scope
	if in.shared == nil || in.typesOnly {
		return true
	}
	first := !in.shared[key] || in.job == nil
	in.shared[key] = true
	return first
}

// FirstCall states what the stage's first call will reserve, so that a budget without room for it is a mistake.
func (r *Review) FirstCall(usd float64) { r.firstCallUSD = usd }

// Judges says that the stage judges the desktop that it is given, which must therefore be an episode's.
func (r *Review) Judges() { r.judges = true }

// Condition checks a condition against variables of the types that Holds will be given.
func (r *Review) Condition(input string, condition Condition, vars Vars) {
	if condition.Given() {
		r.inputs.problems = append(r.inputs.problems, condition.rehearse(vars)...)
	}
}
