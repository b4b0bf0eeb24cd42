package episode

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/guest"
)

// phase is what an episode is waiting for.
type phase int

const (
	unstarted  phase = iota
	opening          // the first screenshot
	probing          // what the guest says of its keyboard
	ready            // the next call
	calling          // the answer to a call
	unanswered       // a decision on a call that got no usable answer
	judged           // the next action of a turn
	acting           // the screenshot after an action
	concluded        // the end that the entries so far have decided
	ended
)

// stoppable lists the endings that can come from outside in each phase.
var stoppable = map[phase][]Ending{
	opening:    {Interrupted, BackendError},
	probing:    {Interrupted, BackendError},
	ready:      {Interrupted, BackendError, RequestTooLarge, BudgetExceeded},
	calling:    {Interrupted, EndpointError},
	unanswered: {Interrupted, EndpointError, RequestTooLarge, BudgetExceeded},
	judged:     {Interrupted},
	acting:     {Interrupted, BackendError},
}

// History is what a journal says so far. It accepts only entries that the loop could have written next.
// Those about the model are in history_calls.go, and those about the desktop in history_desktop.go.
type History struct {
	Setup
	Steps    []Step
	LastCall call

	phase       phase
	end         end // in the last two phases
	first, last time.Time
	screenshots []file
	views       []view
	keyboard    guest.Keyboard
	turn        bedrock.Response // the newest that was usable
	failure     bedrock.Failure  // the newest
	next        int              // the index of the act that is next or under way
	opening     float64          // seconds that the desktop took before the first call
}

// Ended says that the journal is complete.
func (h *History) Ended() bool { return h.phase == ended }

func (h *History) step() *Step { return &h.Steps[len(h.Steps)-1] }

func (h *History) newest() file { return h.screenshots[len(h.screenshots)-1] }

// These keep a journal's sums finite.
const maxSeconds, maxUSD = 1e9, 1e12

func (h *History) apply(e entry) error {
	err := errors.New("this entry cannot follow the one before it")
	switch {
	case e.parts() != 1 || e.Seconds < 0 || e.Seconds > maxSeconds:
		err = errors.New("this is not an entry of an episode's journal")
	case e.Start != nil && h.phase == unstarted:
		h.Setup, h.first, h.phase = *e.Start, e.At, opening
		h.version = e.SchemaVersion
		err = errors.Join(e.Check(), h.check())
	case e.Screenshot != nil && (h.phase == opening || h.phase == acting):
		err = h.observed(*e.Screenshot, e.Seconds)
	case e.Keyboard != nil && h.phase == probing:
		err = h.probed(*e.Keyboard, e.Seconds)
	case e.Call != nil && (h.phase == ready || h.mayAskAnew()):
		err = h.called(*e.Call, e.At)
	case e.Resend != nil && h.mayResend():
		err = h.resent(*e.Resend)
	case e.Response != nil && h.phase == calling:
		err = h.answered(*e.Response, e.Seconds)
	case e.Failure != nil && h.phase == calling && h.version > 1:
		h.failed(*e.Failure, e.Seconds)
		err = nil
	case e.Action != nil && h.phase == judged:
		err = h.began(*e.Action)
	case e.End != nil:
		err = h.stopped(*e.End, e.Seconds)
	}
	if err == nil && e.Header != h.header() {
		err = errors.New("this entry's labels are not those of its episode")
	}
	h.last = e.At
	return err
}

func (h *History) conclude(last end) { h.end, h.phase = last, concluded }

// finishStep goes on to the next step, if there is one.
func (h *History) finishStep() {
	if h.phase = ready; len(h.Steps) == h.MaxSteps() {
		h.conclude(end{Ending: MaxSteps})
	}
}

func (h *History) stopped(e end, seconds float64) error {
	switch {
	case h.phase == concluded && e.Ending != h.end.Ending:
		return fmt.Errorf("the recorded ending is %q, but the model's turns give %s", e.Ending, h.end.Ending)
	case h.phase == concluded:
		e.Cause = h.end.Cause
	case !slices.Contains(stoppable[h.phase], e.Ending):
		return fmt.Errorf("the episode cannot have ended %q at this point", e.Ending)
	case h.version > 1 && (e.NotRun || h.phase == calling && e.Ending != Interrupted):
		return errors.New("a call that failed has an entry of its own, which says whether it was billed")
	case h.phase == unanswered && e.Ending == EndpointError && e.Cause != string(h.failure.Cause):
		return fmt.Errorf("the recorded cause is %q, but the last send gives %q", e.Cause, h.failure.Cause)
	case h.phase == opening || h.phase == probing:
		h.opening += seconds
	case h.phase == calling:
		h.failed(bedrock.Failure{PossiblyBilled: !e.NotRun}, seconds)
	case h.phase == acting:
		h.step().EnvironmentSeconds += seconds
		if e.Ending == BackendError {
			h.step().Acts[h.next].Status = Failed
		}
	}
	if len(h.Steps) > 0 {
		h.step().Done, h.step().Info = true, Info{e.Ending, e.Message}
	}
	h.end, h.phase = e, ended
	return nil
}
