// Package preflight proves, without a desktop, that an endpoint accepts a contract's conversation.
//
// It is an episode in which only screenshots are allowed, and are answered with saved frames.
// Its checks (checks.go) then read the requests as the journal rebuilds them.
package preflight

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"

	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/record"
)

// MinTurns is the fewest turns, and screenshots in the last request, that prove a contract.
const MinTurns = 6

const opening = "Preflight: run "

// Instruction is the first user text. It differs from run to run, so that no cache can answer for the endpoint.
func Instruction(turns int) string {
	return fmt.Sprintf(opening+"%s. This tests the connection, and there is no task. "+
		"Call the computer tool with the action screenshot, once in each turn, for %d turns. "+
		"Before each call, think about how the newest screenshot differs from the one before. "+
		"Use no other action, and do not stop early.", rand.Text(), turns)
}

// Run holds the conversation that setup.PreflightTurns asks for and writes its record into dir.
// A preflight that does not pass is no error.
func Run(ctx context.Context, dir string, setup episode.Setup, frames []Frame, world episode.World) (Record, error) {
	setup.Instruction, world.Desktop = Instruction(setup.MaxSteps()), &slides{frames: frames}
	err := episode.Play(ctx, dir, setup, world)
	if err == nil && setup.BindingControl {
		err = runControl(ctx, dir, world)
	}
	result, finishErr := Finish(dir)
	return result, cmp.Or(err, finishErr)
}

// Finish derives preflight.json from the journals in dir. It serves after a crash too.
// The record is zero if the preflight never started.
func Finish(dir string) (Record, error) {
	var seen audit
	history, err := episode.Conclude(dir, seen.read)
	if history == nil || err != nil {
		return Record{}, err
	}
	result, err := derive(dir, history, &seen)
	if err != nil {
		return Record{}, err
	}
	return result, record.WriteJSON(filepath.Join(dir, FileName), result)
}

// Replay derives the record again, and writes nothing.
func Replay(dir string) (Record, *episode.History, error) {
	var seen audit
	history, err := episode.Replay(dir, seen.read)
	if err != nil {
		return Record{}, nil, err
	}
	result, err := derive(dir, history, &seen)
	return result, history, err
}

func derive(dir string, history *episode.History, seen *audit) (Record, error) {
	conversation := history.Record()
	r := Record{
		Header: conversation.Header, Label: Label, ContractHash: history.Hash,
		Account: history.Account, Endpoint: history.Endpoint, Turns: history.PreflightTurns,
		Calls: conversation.Steps, Ending: conversation.Ending, Checks: seen.checks(history),
		Bill: conversation.Bill, APISeconds: conversation.APISeconds, StartedAt: conversation.StartedAt,
	}
	if rules := history.Contract.Rules(); rules.Name != contract.Strict {
		r.Protocol = rules.Name
	}
	if history.Contract.Cache && r.SchemaVersion > 1 {
		r.CacheRead = cacheWasRead(history)
	}
	r.Message = r.firstFailure(history.MaxSteps(), conversation.Message)
	if r.Message == "" && history.BindingControl {
		if err := r.addControl(dir, history, seen); err != nil {
			return Record{}, err
		}
	}
	r.Passed = r.Message == ""
	return r, nil
}

// cacheWasRead is nil if the endpoint did not say.
func cacheWasRead(history *episode.History) *bool {
	if tokens := history.Bill().Usage.CacheReadTokens; tokens != nil {
		return new(*tokens > 0)
	}
	return nil
}

// firstFailure is empty if the conversation proved the contract.
func (r Record) firstFailure(steps int, endMessage string) string {
	switch {
	case r.Ending.Counts() != episode.ByChecker:
		return fmt.Sprintf("%s: %s", r.Ending, endMessage)
	case r.Calls < steps:
		return fmt.Sprintf("the model stopped asking for screenshots after %d of %d turns; run the preflight again",
			r.Calls, steps)
	}
	for _, check := range r.Checks {
		if !check.Passed {
			return fmt.Sprintf("the check %s failed: %s", check.Name, check.Detail)
		}
	}
	return ""
}
