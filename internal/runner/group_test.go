package runner_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cuaplan/cuaplan/pkg/plan"
)

// trial logs "TASK ARM" and then "reset SLOT" for each job.
const trial = `
params:
	slots: {type: list, default: [{arm: vm, n: 1}, {arm: oci, n: 2}]}
	max_errors: {type: int, default: 0}
	budget: {type: float, default: 1000}
	tasks: {type: list, default: [a, b, c]}
stages:
- uses: mint
- id: trial
	matrix: {task: "${{ params.tasks }}", arm: [vm, oci]}
	slots: ${{ params.slots }}
	max_errors: ${{ params.max_errors }}
	max_cost_usd: ${{ params.budget }}
	stages:
	- {uses: do, id: work, with: {say: "${{ matrix.task }} ${{ matrix.arm }}", most: 5, cost: 1, sleep: 1ms}}
	- {uses: do, id: reset, always: true, with: {say: "reset ${{ slot.n }}"}}
`

func (b *bench) worked(want ...string) {
	b.Helper()
	b.log = slices.DeleteFunc(b.log,
		func(line string) bool { return line == "mint" || strings.HasPrefix(line, "reset") })
	slices.Sort(b.log)
	b.did(want...)
}

func TestJobsRunInOrderWithTheLastKeyFastest(t *testing.T) {
	b := newBench(t, `
stages:
- id: g
	matrix: {task: [{id: 007}, {name: no}], arm: [x, y]}
	repeat: 2
	stages: [{uses: do, with: {say: "${{ matrix.task.id ?? matrix.task.name }}${{ matrix.arm }}${{ repeat }}"}}]
`)
	outcome := b.run(plan.Options{})
	b.did("007x1", "007y1", "nox1", "noy1", "007x2", "007y2", "nox2", "noy2")
	if got := outcome.Stages[0].Jobs[5].Attempts[0].Dir; got != "g/007.y.2/1" {
		t.Errorf("the sixth job ran in %s", got)
	}
}

func TestSlotsServeTheirOwnJobsOneAtATime(t *testing.T) {
	b := newBench(t, `
stages:
- id: g
	matrix: {arm: [vm, oci]}
	repeat: 20
	needs_reset: false
	slots: [{arm: vm, url: 1}, {arm: vm, url: 2}, {arm: oci, url: "localhost:3/"}]
	stages: [{uses: do, with: {say: "${{ matrix.arm }} ${{ slot.url }}", slot: "${{ slot.url }}", sleep: 2ms}}]
`)
	b.ended(b.run(plan.Options{Mode: plan.DryRun}), "passed: passed")
	if len(b.log) != 40 || b.overlap {
		t.Errorf("%d of 40 jobs ran; two at once on a slot: %t", len(b.log), b.overlap)
	}
	b.log = slices.Compact(slices.Sorted(slices.Values(b.log)))
	b.did("oci http://localhost:3", "vm http://127.0.0.1:1", "vm http://127.0.0.1:2")
}

func TestHandlesTravelInTheMatrix(t *testing.T) {
	b := newBench(t, `
stages:
- {uses: mint, id: one}
- {uses: mint, id: two}
- id: g
	matrix: {arm: [{name: a, token: one/token}, {name: b, token: two/token}]}
	stages: [{uses: spend, with: {token: "${{ matrix.arm.name == 'a' ? stages.two.token : matrix.arm.token }}"}}]
`, "two/token", "by path")
	b.run(plan.Options{})
	b.did("one", "two", "spent two", "spent by path")
}

func TestAFailedJobIsAResult(t *testing.T) {
	b := newBench(t, trial)
	b.ends["a vm"] = "fail"
	outcome := b.run(plan.Options{})
	b.ended(outcome, "failed: passed failed")
	b.says(outcome.Stages[1].Message, "5 of 6 jobs passed, 1 failed")
}

func TestNoJobStartsPastMaxErrors(t *testing.T) {
	b := newBench(t, `
stages:
- {id: g, repeat: 9, max_errors: 2, stages: [{uses: do, with: {say: x, end: error}}]}
`)
	b.says(b.run(plan.Options{}).Stages[0].Message, "3 in error; 6 left: 4, 5, 6, 7, 8, 9; more than max_errors (2)")
	b.did("x", "x", "x")
}

func TestADirtySlotGetsNoJobUntilItIsReset(t *testing.T) {
	b := newBench(t, trial)
	b.ends["reset 1"], b.spareFirstResets = "error", true
	b.says(b.run(plan.Options{}).Stages[1].Message,
		`dirty, since a reset did not pass: {"arm":"vm","n":1}; 2 left: b.vm, c.vm`)
	b.worked("a oci", "a vm", "b oci", "c oci")

	b.run(plan.Options{Resume: true})
	b.kept("reset 1")

	clear(b.ends)
	b.ended(b.run(plan.Options{Resume: true}), "passed: passed passed")
	b.did("reset 1", "reset 1", "b vm", "reset 1", "c vm", "reset 1")
}

func TestASlotGetsNoJobUntilItsFirstResetPasses(t *testing.T) {
	b := newBench(t, trial)
	b.ends["reset 1"] = "error"
	group := b.run(plan.Options{}).Stages[1]
	b.says(group.Message, "3 left: a.vm, b.vm, c.vm; no slot for them works\nin trial/@resets/")
	if b.worked("a oci", "b oci", "c oci"); group.Trouble != plan.SlotTrouble {
		t.Errorf("the jobs were left for %q", group.Trouble)
	}
}

func TestAResetThatLacksAnOutputLeavesTheSlotDirty(t *testing.T) {
	b := newBench(t, `
stages:
- id: g
	repeat: 2
	max_errors: 9
	slots: [{n: 1}]
	stages:
	- {uses: do, id: set_up, with: {say: set up, end: error}}
	- {uses: do, id: reset, always: true, with: {say: "${{ slot.n }} ${{ stages.set_up.said }}"}}
	- {uses: do, id: log, always: true, with: {say: log}}
`)
	b.says(b.run(plan.Options{}).Stages[0].Message, "dirty")
	b.did("log", "set up", "log")
}

func TestABudgetIsUsedUpButNeverOvershot(t *testing.T) {
	b := newBench(t, trial)
	outcome := b.run(plan.Options{}, "budget", "8")
	// A call reserves 5 and costs 1, so the fifth finds only 4 left.
	if b.spent != 4 || outcome.SpentUSD != 4 {
		t.Errorf("spent %v, and %v is on record", b.spent, outcome.SpentUSD)
	}
	b.says(outcome.Stages[1].Message, "4 of 6 jobs passed")

	outcome = b.run(plan.Options{Resume: true, RerunUnmeasured: true}, "budget", "9")
	if b.spent != 5 || outcome.SpentUSD != 5 {
		t.Errorf("with the spend carried forward: spent %v, and %v is on record", b.spent, outcome.SpentUSD)
	}
}

func TestTheForecastCountsEveryJobUpToTheBudget(t *testing.T) {
	for budget, want := range map[string]float64{"1000": 30, "12": 12} {
		loaded, err := newBench(t, trial).load("budget", budget)
		if err != nil || loaded.Forecast != (plan.Forecast{Stages: 3, Jobs: 6, Cost: plan.Cost{Calls: 6, USD: want}}) {
			t.Errorf("with a budget of %s: %+v, %v", budget, loaded, err)
		}
	}
}

func TestCallsArePacedAcrossSlots(t *testing.T) {
	b := newBench(t, `
stages:
- {id: g, repeat: 6, calls_per_minute: 3000, needs_reset: false, slots: [{n: 1}, {n: 2}, {n: 3}], stages: [{uses: do, with: {most: 1}}]}
`)
	began := time.Now()
	b.run(plan.Options{})
	if took := time.Since(began); took < 100*time.Millisecond {
		t.Errorf("six calls 20ms apart took %s", took)
	}
}

func TestShardsSplitTasksSlotsAndBudget(t *testing.T) {
	slots := "[{arm: vm, n: 1}, {arm: vm, n: 2}, {arm: oci, n: 3}, {arm: oci, n: 4}]"
	b := newBench(t, trial)
	for i, want := range [][]string{
		{"a oci", "a vm", "c oci", "c vm", "mint", "reset 1", "reset 3"},
		{"b oci", "b vm", "mint", "reset 2", "reset 4"},
	} {
		// A job's shard follows from its name, wherever it stands in the list.
		b.run(plan.Options{Dir: strconv.Itoa(i), Shard: plan.Shard{Index: i, Count: 2}}, "slots",
			slots, "tasks", "[b, c, a]")
		b.log = slices.Compact(slices.Sorted(slices.Values(b.log)))
		b.did(want...)
	}
	if outcome := b.run(plan.Options{Dir: "poor", Shard: plan.Shard{Count: 2}}, "slots", slots,
		"budget", "12"); outcome.SpentUSD != 2 {
		t.Errorf("with half of a budget of 12, spent %v", outcome.SpentUSD)
	}
	b.refuses(plan.Options{Shard: plan.Shard{Count: 2}}, `2 shards cannot share 1 slot with arm: "oci"`)
}

func TestShardsNeverShareAnAddress(t *testing.T) {
	b := newBench(t, `stages: [{id: g, repeat: 4, stages: [{uses: do, with: {slot: 9}}]}]`)
	b.refuses(plan.Options{Shard: plan.Shard{Count: 2}}, "every shard of the group g would use http://127.0.0.1:9")
	b = newBench(t, `stages: [{id: g, repeat: 4, local_slots: true, stages: [{uses: do, with: {slot: 9, say: "job ${{ repeat }}"}}]}]`)
	b.run(plan.Options{Mode: plan.DryRun, Shard: plan.Shard{Index: 1, Count: 2}})
	b.did("job 2", "job 4")
}

func TestOnlyRunsOneJob(t *testing.T) {
	b := newBench(t, trial)
	b.refuses(plan.Options{Only: "b.mv"}, `did you mean "b.vm"?`)
	b.ended(b.run(plan.Options{Only: "b.vm"}), "passed: passed passed")
	b.worked("b vm")
	b.run(plan.Options{Resume: true})
	b.worked("a oci", "a vm", "b oci", "c oci", "c vm")
}

func TestAnEarlierStageCanGiveTheSlots(t *testing.T) {
	b := newBench(t, `
stages:
- {uses: do, id: boot, with: {say: boot, prints: '{"slots": [{"n": 7}]}', outputs: {slots: list}}}
- {id: g, slots: "${{ stages.boot.slots }}", needs_reset: false, stages: [{uses: do, with: {say: "on ${{ slot.n }}"}}]}
`)
	b.run(plan.Options{})
	b.did("boot", "on 7")
}

func TestAJobWithoutAResetIsAMistake(t *testing.T) {
	b := newBench(t, `stages: [{id: g, repeat: 2, slots: [9], stages: [{uses: do, always: true, if: repeat == 1}]}]`)
	if _, err := b.load(); err == nil || !strings.Contains(err.Error(), "in the job 2: every reset's `if` is false") {
		t.Errorf("got %v", err)
	}
}

func TestMoneyThatACrashedStageHeldIsCharged(t *testing.T) {
	b := newBench(t, `stages: [{id: g, repeat: 3, max_errors: 9, max_cost_usd: 8, stages: [{uses: do, with: {most: 5, end: forget}}]}]`)
	outcome := b.run(plan.Options{})
	if b.says(outcome.Stages[0].Message, "the budget is spent"); outcome.SpentUSD != 5 {
		t.Errorf("the spend on record is %v", outcome.SpentUSD)
	}
}
