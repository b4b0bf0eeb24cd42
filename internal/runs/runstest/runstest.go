// Package runstest builds the results of stages, in shapes that would take a real run much arranging.
package runstest

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// Stage is a result whose outputs are given as pairs of a name and JSON.
func Stage(id, uses string, status runlog.Status, outputs ...string) runlog.Result {
	result := runlog.Result{ID: id, Uses: uses, Status: status, Outputs: map[string]jsontext.Value{}}
	for i := 0; i < len(outputs); i += 2 {
		result.Outputs[outputs[i]] = jsontext.Value(outputs[i+1])
	}
	return result
}

// Command is the result of a command.
func Command(status runlog.Status) runlog.Result { return Stage("command", "command", status) }

// Always marks a result as that of an `always` stage.
func Always(result runlog.Result) runlog.Result {
	result.Always = true
	return result
}

// Ended is the result of an episode that cost $0.25.
func Ended(status runlog.Status, ending string) runlog.Result {
	result := Stage("episode", builtin.EpisodeStage, status, "ending", `"`+ending+`"`,
		"cost_usd", "0.25", "contract_hash", `"c0ffee"`, "screenshots_converted", "1")
	result.SpentUSD = 0.25
	return result
}

// Checker is the result of a checker-hook.
func Checker(status runlog.Status, passed bool) runlog.Result {
	return Stage("checker", builtin.CheckerStage, status, "passed", fmt.Sprint(passed),
		"score", fmt.Sprint(builtin.ScoreOf(passed)))
}

// The usual results of an episode and its checker.
var (
	Done    = Ended(runlog.Passed, "done_claimed")
	Yes     = Checker(runlog.Passed, true)
	No      = Checker(runlog.Passed, false)
	Skipped = Stage("checker", builtin.CheckerStage, runlog.Skipped)
)
