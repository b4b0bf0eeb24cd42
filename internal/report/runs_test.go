package report

import (
	"context"
	"fmt"
	"testing"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runs"
	"github.com/cuaplan/cuaplan/internal/runs/runstest"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// These build the content of a run.json, in shapes that would take a real run much arranging.

const episodeStage, checkerStage = builtin.EpisodeStage, builtin.CheckerStage

var (
	stage, command, always = runstest.Stage, runstest.Command, runstest.Always
	ended                  = runstest.Ended
	done, yes, no, skipped = runstest.Done, runstest.Yes, runstest.No, runstest.Skipped
)

// attempts turns each letter into an attempt: p passed, f not passed, e an endpoint error.
func attempts(letters string) (all []plan.Attempt) {
	for _, letter := range letters {
		all = append(all, map[rune]plan.Attempt{
			'p': {Status: plan.Passed, Seconds: 2, Stages: []plan.Result{done, yes}},
			'f': {Status: plan.Passed, Seconds: 2, Stages: []plan.Result{done, no}},
			'e': {Status: plan.Error, Seconds: 2, Stages: []plan.Result{ended(plan.Error, "endpoint_error"), skipped}},
		}[letter])
	}
	return all
}

// experiment has a task for each row and an arm for each column; a cell is the attempts of its one job.
func experiment(arms []string, rows ...[]string) plan.Run {
	group := plan.Result{ID: "trial", Status: plan.Passed}
	for i, row := range rows {
		for column, letters := range row {
			task := fmt.Sprintf("t%d", i)
			group.Jobs = append(group.Jobs, plan.Job{
				Key: task + "-" + arms[column], Repeat: 1, Attempts: attempts(letters),
				Values: []plan.Label{{Key: "task", Name: task}, {Key: "arm", Name: arms[column]}},
			})
		}
	}
	return plan.Run{
		Header: record.NewHeader(true), Name: "test", Status: plan.Passed, Mode: plan.DryRun, Fingerprint: "f",
		Shard: plan.Shard{Count: 1}, Stages: []plan.Result{group},
	}
}

func shardsOf(all ...plan.Run) (shards []Shard) {
	for _, run := range all {
		shards = append(shards, shardOf(&runs.Folder{Run: run}))
	}
	return shards
}

func reportOn(by string, runs ...plan.Run) (Report, error) {
	return build(shardsOf(runs...), Options{By: by, Margin: 0.05})
}

func mustReport(t *testing.T, by string, runs ...plan.Run) Report {
	t.Helper()
	report, err := reportOn(by, runs...)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func write(ctx context.Context, shards []Shard, outDir string, options Options) (Report, error) {
	report, err := build(shards, options)
	if err != nil {
		return report, err
	}
	return report, report.save(ctx, outDir)
}
