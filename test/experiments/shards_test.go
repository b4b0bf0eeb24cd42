package experiments

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/pkg/plan"
)

func TestThreeShardsReportAsOneRun(t *testing.T) {
	w := newWorkspace(t)
	w.cuaplan(0, "init")
	w.write("uneven.yaml", "cases:\n- {when: {share: 0.3}, turns: [{text: I give up.}]}\n- {when: {effort: high, share: 0.7}, turns: [{text: Done.}]}\n")
	run := func(more ...string) {
		w.cuaplan(0, append([]string{"run", "plans/effort.yaml", "--dry-run", "--scenario", "uneven.yaml", "--set", "repeat=2", "--set", "slots=[1, 2, 3]"}, more...)...)
	}
	run("--out", "whole")
	for i := range 3 {
		run("--out", fmt.Sprint("shard", i), "--shard", fmt.Sprint(i, "/3"))
	}
	whole, sharded := w.report("whole"), w.report("shard2", "shard0", "shard1")
	if !reflect.DeepEqual(whole, sharded) {
		t.Errorf("one run: %+v\nthree shards: %+v", whole, sharded)
	}
	if high := whole.Arms[0]; high.Passed == 0 || high.NotPassed == 0 || high.Passed+high.NotPassed != 24 || whole.Comparisons[0].Difference == 0 {
		t.Errorf("the results are too even to tell anything: %+v", whole)
	}
}

const osworldPlan = `
params:
  tasks: {type: path}
stages:
  - uses: caller-identity
  - {uses: freeze, with: {environment: synthetic}}
  - uses: preflight
  - id: trial
    matrix:
      task: ${{ load(params.tasks + "/*.json") }}
      arm: [vm, oci]
    repeat: 3
    slots: [{arm: vm, url: 5001}, {arm: oci, url: 5002}]
    stages:
      - {uses: command, id: set_up, with: {run: [./harness, set-up, "${{ slot.url }}"], stdin: "${{ matrix.task }}"}}
      - {uses: episode, with: {slot: "${{ slot.url }}", instruction: "${{ matrix.task.instruction }}"}}
      - {uses: checker-hook, with: {run: [./harness, check, "${{ matrix.task.id }}"]}}
      - {uses: command, id: reset, always: true, with: {run: [./harness, reset, "${{ slot.url }}"]}}
`

func TestOSWorldTasksDryRunUnchanged(t *testing.T) {
	tasks, _ := filepath.Abs("../../../shared/tasks/osworld")
	if _, err := os.Stat(tasks); err != nil {
		t.Skip("the OSWorld task files are not beside the checkout")
	}
	w := newWorkspace(t)
	w.write("plan.yaml", osworldPlan)
	w.write("harness", "#!/bin/sh\ntouch ran\n")
	output := w.cuaplan(0, "run", "plan.yaml", "--dry-run", "--out", "run", "--set", "tasks="+tasks)
	if !strings.Contains(output, "282 of 282 jobs ran through") || !strings.Contains(output, "checker_hook, 282 times") {
		t.Error(output)
	}
	if _, err := os.Stat(filepath.Join(w.dir, "ran")); err == nil {
		t.Error("a dry run ran a host command")
	}
	run, err := plan.Verify(filepath.Join(w.dir, "run"))
	if err != nil || run.Stages[3].Jobs[1].Key != "0512bb38-d531-4acf-9e7e-0add90816068.oci.1" {
		t.Errorf("the second job is not the first task's on the second arm: %v", err)
	}
	// No checker ran, so nothing may count as a result.
	for _, arm := range w.report("run").Arms {
		if arm.NotMeasured != 141 {
			t.Errorf("%+v", arm)
		}
	}
}
