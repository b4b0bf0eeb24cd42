package preflight

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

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

// controlEntry is a line of the control's journal. Each send has two: the call, and then its result.
type controlEntry struct {
	RequestSHA256 string           `json:"request_sha256,omitempty"`
	Body          string           `json:"body,omitempty"`
	RequestID     string           `json:"request_id,omitempty"`
	Failure       *bedrock.Failure `json:"failure,omitzero"`
	Seconds       float64          `json:"seconds,omitzero"`
	record.Header
}

// control is an accepted request that replays signed thinking, with one word of its first message changed.
type control struct {
	history *episode.History
	payload bedrock.Payload
	mostUSD float64
}

func newControl(dir string, history *episode.History, seen *audit) (control, error) {
	const text = `"text":"`
	step := seen.boundStep()
	body, err := episode.Request(dir, step)
	if err != nil {
		return control{}, err
	}
	body = bytes.Replace(body, []byte(text+opening), []byte(text+strings.Replace(opening, "run", "try", 1)), 1)
	payload := bedrock.Payload{Body: bytes.NewReader(body), Size: len(body), SHA256: record.Digest(body)}
	return control{history, payload, history.Steps[step-1].MostUSD}, nil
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
	call, err := newControl(dir, history, &seen)
	if err != nil {
		return err
	}
	journal, err := record.OpenJournal[controlEntry](filepath.Join(dir, controlFile))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, journal.Close()) }()
	var result controlEntry
	sending := episode.Sending{Payload: call.payload, MostUSD: call.mostUSD}
	sending.Announce = func() error {
		return journal.Append(controlEntry{RequestSHA256: sending.Payload.SHA256, Header: before.Header})
	}
	sending.Record = func(answer bedrock.Answer, failure *bedrock.Failure, seconds float64) (episode.Send, error) {
		result = controlEntry{"", string(answer.Body), answer.RequestID, failure, seconds, before.Header}
		_, send := call.judge(result)
		return send, journal.Append(result)
	}
	for patience := history.NewPatience(); ; {
		if err := world.Send(ctx, sending); err != nil || !result.mayPass() {
			return err
		}
		wait, patient := patience.Next(result.Seconds, result.Failure.RetryAfterSeconds)
		if !patient || world.Sleep(ctx, wait) != nil {
			return nil
		}
	}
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
	const cutOff = "the binding control was cut off"
	r.BindingControl, r.Message = Unanswered, cutOff
	if len(entries) == 0 {
		return nil
	}
	call, err := newControl(dir, history, seen)
	if err != nil {
		return err
	}
	r.Calls++
	sends, maySend := history.Sends(), true
	for pair := range slices.Chunk(entries, 2) {
		if !maySend || pair[0].RequestSHA256 != call.payload.SHA256 {
			return fmt.Errorf("%s is not the journal of this preflight's control", path)
		}
		result := append(pair, controlEntry{})[1]
		answer, send := call.judge(result)
		sends, maySend = append(sends, send), result.mayPass() && history.Contract.Rules().TriesAgain
		r.BindingControl, r.Message, r.APISeconds = answer, cutOff, r.APISeconds+result.Seconds
		if answer != Unanswered {
			r.Message = ""
		} else if result.Failure != nil {
			r.Message = "the binding control got no answer: " + result.Failure.Message
		}
	}
	r.Bill = episode.BillOf(sends...)
	return nil
}

// mayPass says that the result is a failure which waiting may cure.
func (e controlEntry) mayPass() bool { return e.Failure != nil && e.Failure.Cause.Passing() }

// judge reads the result of a send, which is zero if that was cut off.
func (c control) judge(e controlEntry) (string, episode.Send) {
	send := episode.UnderWay(c.mostUSD)
	turn, err := bedrock.ParseResponse([]byte(e.Body))
	switch {
	case e.Failure != nil && e.Failure.BindingRefused:
		return Refused, send.Failed(*e.Failure)
	case e.Failure != nil:
		return Unanswered, send.Failed(*e.Failure)
	case err != nil:
		return Unanswered, send
	}
	return Accepted, c.history.Answered(send, turn)
}
