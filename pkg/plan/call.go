package plan

import (
	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runner"
)

// Call is what a stage has of the run while it runs.
//
//	ID, Dir, PlanDir, RunDir   the stage's id and own folder, the plan's folder and the run's
//	Origin                     names the run and the stage, wherever the run's folder is moved
//	World                      AWS, the slots and the clock
//	Log                        writes to the run's events.jsonl
//	Save(name, data)           writes a file in the stage's folder, whole or not at all
//	Header()                   the labels that start a record of this run
//	Progress(format, args...)  tells the user of a step as it happens
//	Note(note)                 adds an annotation to the stage's result
//	Reserve(ctx, mostUSD)      sets money aside for a paid call, and returns the function that pays for it
//	UseEndpoint(mock)          refuses a run that would mix the mock and a real endpoint
//	Once(ctx, key, work)       does work once for all jobs that give that key, and names the folder that has it
//	Blame(trouble), Answered() say what Trouble the stage has met, and that the endpoint has answered
//	Wait(ctx, duration)        sleeps before a call is sent again, unless the group has given up on the endpoint
//	Occupy(address, most)      keeps others off a server until work there has ended
//	Earlier()                  the steps that have ended before this one
//	Missed()                   the stages before this one that were skipped or left out, other than by their `if`
type Call = runner.Call

// EndedStep is an earlier step's Result, with the Err that it returned and the Handles that it took.
type EndedStep = runner.EndedStep

// Trouble is what a stage blames for its error. It decides what becomes of the job, and of the others.
type Trouble = runlog.Trouble

// The troubles that a stage can blame.
const (
	EndpointTrouble    = runlog.EndpointTrouble    // it is throttled or down, so jobs wait
	CredentialsTrouble = runlog.CredentialsTrouble // they have expired, so jobs wait briefly
	AccessTrouble      = runlog.AccessTrouble      // it would refuse every job, so none starts
	SlotTrouble        = runlog.SlotTrouble        // the job is tried on another slot
	TaskLimit          = runlog.TaskLimit          // the job is not tried again, and the others go on
	BudgetSpent        = runlog.BudgetSpent        // Reserve blames this itself
)

// ErrBudget says that a call could cost more than is left of its group's budget.
var ErrBudget = runner.ErrBudget

// Review is what a stage's Check has of the plan.
//
//	Given(input)                       whether the plan, or an earlier stage, gives the input
//	Known(input)                       whether it already has the value with which the stage will run
//	Format()                           the run's schema_version, which is an older one if an older run is resumed
//	Problem(input, format, args...)    reports a mistake at the input
//	Spend(calls, mostUSD)              states the most that the stage can take
//	First(key)                         whether no earlier stage or job gives that key; it goes with Call.Once
//	FirstCall(usd)                     states what its first call reserves, which a budget must have room for
//	Judges()                           says that the desktop which it is given must be an episode's
//	Condition(input, condition, vars)  checks a Condition against variables of the types that it will be given
type Review = lang.Review
