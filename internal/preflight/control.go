package preflight

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/record"
)

// What the endpoint did with a rewritten history. Where it is accepted, the account does not
// enforce the binding, and a replay that was accepted says little.
const (
	Refused    = "refused"
	Accepted   = "accepted"
	Unanswered = "unanswered"
)

const controlFile = "control.jsonl"

// controlEntry is a line of the control's journal: the call, and then its result.
type controlEntry struct {
	RequestSHA256 string           `json:"request_sha256,omitempty"`
	Body          string           `json:"body,omitempty"`
	Failure       *bedrock.Failure `json:"failure,omitzero"`
	Seconds       float64          `json:"seconds,omitzero"`
	record.Header
}

// rewritten is the last request with one word of its first message changed.
func (a *audit) rewritten() bedrock.Request {
	const text = `"text":"`
	body := bytes.Replace(a.last, []byte(text+opening), []byte(text+strings.Replace(opening, "run", "try", 1)), 1)
	return bedrock.Request{Body: body, SHA256: record.Digest(body)}
}

// runControl makes the control's call, if the conversation passed.
func runControl(ctx context.Context, dir string, world episode.World) (err error) {
	var seen audit
	history, err := episode.Replay(dir, seen.read)
	if err != nil {
		return err
	}
	before, err := derive(dir, history, &seen)
	if err != nil || before.BindingControl == "" {
		return err
	}
	journal, err := record.OpenJournal[controlEntry](filepath.Join(dir, controlFile))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, journal.Close()) }()
	settle, err := world.Reserve(ctx, history.LastCall.MostUSD)
	if err != nil {
		return err
	}
	request := seen.rewritten()
	if err := journal.Append(controlEntry{RequestSHA256: request.SHA256, Header: before.Header}); err != nil {
		settle(0)
		return err
	}
	started := time.Now()
	sent, failure := world.Model.Invoke(ctx, bedrock.Payload{Body: bytes.NewReader(request.Body), Size: len(request.Body), SHA256: request.SHA256})
	body := sent.Body
	result := controlEntry{Body: string(body), Failure: failure, Seconds: time.Since(started).Seconds(), Header: before.Header}
	_, bill := result.judge(history)
	settle(bill.ChargedUSD)
	return journal.Append(result)
}

func (r *Record) addControl(dir string, history *episode.History, seen *audit) error {
	var entries []controlEntry
	path := filepath.Join(dir, controlFile)
	for entry, err := range record.Entries[controlEntry](path) {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		} else if err == nil {
			entries = append(entries, entry)
		}
	}
	r.BindingControl, r.Message = Unanswered, "the binding control was cut off"
	if len(entries) == 0 {
		return nil
	}
	if len(entries) > 2 || entries[0].RequestSHA256 != seen.rewritten().SHA256 {
		return fmt.Errorf("%s is not the journal of this preflight's control", path)
	}
	var result controlEntry
	if len(entries) == 2 {
		result = entries[1]
	}
	answer, bill := result.judge(history)
	r.BindingControl, r.Bill = answer, r.Plus(bill, answer == Accepted)
	r.Calls++
	r.APISeconds += result.Seconds
	if answer != Unanswered {
		r.Message = ""
	} else if result.Failure != nil {
		r.Message = "the binding control got no answer: " + result.Failure.Message
	}
	return nil
}

// judge reads the control's result, which is zero if the call was cut off.
func (e controlEntry) judge(history *episode.History) (string, episode.Bill) {
	free, unknown := episode.Bill{CostUSD: new(0.0)}, episode.Bill{ChargedUSD: history.LastCall.MostUSD, PossiblyBilled: 1}
	turn, err := bedrock.ParseResponse([]byte(e.Body))
	switch {
	case e.Failure != nil && e.Failure.BindingRefused:
		return Refused, free
	case e.Failure != nil && !e.Failure.PossiblyBilled:
		return Unanswered, free
	case err != nil:
		return Unanswered, unknown
	}
	return Accepted, history.BillOf(turn)
}
