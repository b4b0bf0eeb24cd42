package episode

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cuaplan/cuaplan/internal/bedrock"
)

// phase is what an episode is waiting for.
type phase int

const (
	unstarted phase = iota
	opening         // the first screenshot
	ready           // the next call
	calling         // the answer to a call
	judged          // the next action of a turn
	acting          // the screenshot after an action
	concluded       // the end that the turns have already decided
	ended
)

// stoppable lists the endings that can come from outside in each phase.
var stoppable = map[phase][]Ending{
	opening: {Interrupted, BackendError},
	ready:   {Interrupted, BackendError, RequestTooLarge, BudgetExceeded},
	calling: {Interrupted, EndpointError},
	judged:  {Interrupted},
	acting:  {Interrupted, BackendError},
}

// History is what a journal says so far. It accepts only entries that the loop could have written next.
type History struct {
	Setup
	Steps    []Step
	LastCall call

	phase       phase
	end         end // in the last two phases
	first, last time.Time
	screenshots []file
	jpegs       []file
	turn        bedrock.Response // the newest
	next        int              // the index of the act that is next or under way
	opening     float64          // seconds for the first screenshot
}

// Ended says that the journal is complete.
func (h *History) Ended() bool { return h.phase == ended }

func (h *History) step() *Step { return &h.Steps[len(h.Steps)-1] }

func (h *History) newest() file { return h.screenshots[len(h.screenshots)-1] }

func (h *History) apply(e entry) error {
	parts := 0
	for _, set := range []bool{e.Start != nil, e.Screenshot != nil, e.Call != nil, e.Response != nil, e.Action != nil, e.End != nil} {
		if set {
			parts++
		}
	}
	err := errors.New("this entry cannot follow the one before it")
	switch {
	case parts != 1 || e.Seconds < 0 || e.Seconds > maxSeconds:
		err = errors.New("this is not an entry of an episode's journal")
	case e.Start != nil && h.phase == unstarted:
		h.Setup, h.first, h.phase = *e.Start, e.At, opening
		h.version = e.SchemaVersion
		err = errors.Join(e.Header.Check(), h.check())
	case e.Screenshot != nil && (h.phase == opening || h.phase == acting):
		err = h.observed(*e.Screenshot, e.Seconds)
	case e.Call != nil && h.phase == ready:
		err = h.called(*e.Call, e.At)
	case e.Response != nil && h.phase == calling:
		err = h.answered(*e.Response, e.Seconds)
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

// These keep a journal's sums finite.
const maxSeconds, maxUSD = 1e9, 1e12

func (h *History) observed(screenshot file, seconds float64) error {
	if want := imageName(len(h.screenshots), "png"); screenshot.Name != want {
		return fmt.Errorf("the next screenshot must be %s", want)
	}
	h.screenshots = append(h.screenshots, screenshot)
	if h.phase == opening {
		h.opening, h.phase = seconds, ready
		return nil
	}
	step := h.step()
	step.EnvironmentSeconds += seconds
	step.After, step.Acts[h.next].After, step.Acts[h.next].Status = screenshot.Name, screenshot.Name, Executed
	h.next++
	switch {
	case h.next < len(step.Acts):
		h.phase = judged
	case len(h.Steps) < h.maxSteps():
		h.phase = ready
	default:
		h.phase, h.end = concluded, end{Ending: MaxSteps}
	}
	return nil
}

// called counts the call as billed in full until a later entry says otherwise.
func (h *History) called(c call, at time.Time) error {
	if c.MostUSD < h.Prices.MostForCall(h.Contract, 0) || c.MostUSD > maxUSD {
		return errors.New("this cannot be the most that the call could cost")
	}
	if err := h.afford(c.MostUSD); err != nil {
		return err
	}
	step := Step{
		Header: h.header(), Label: Label, Number: len(h.Steps) + 1, At: at, Seen: h.newest().Name, After: h.newest().Name,
		RequestSHA256: c.SHA256, RequestBytes: c.Bytes, Bill: Bill{ChargedUSD: c.MostUSD, PossiblyBilled: 1},
	}
	if c.JPEG != nil {
		if step.SentAs = imageName(len(h.screenshots)-1, "jpg"); c.JPEG.Name != step.SentAs {
			return fmt.Errorf("the converted screenshot must be %s", step.SentAs)
		}
		h.jpegs = append(h.jpegs, *c.JPEG)
	}
	h.Steps, h.LastCall, h.phase = append(h.Steps, step), c, calling
	return nil
}

func (h *History) answered(r response, seconds float64) error {
	turn, err := bedrock.ParseResponse([]byte(r.Body))
	if err != nil {
		return fmt.Errorf("the response %w", err)
	}
	acts, last := h.judge(turn)
	if again := verdicts(acts); !slices.Equal(again, r.Verdicts) {
		return fmt.Errorf("the recorded verdicts are %q, but the allowlist judges this response %q", r.Verdicts, again)
	}
	step := h.step()
	step.Words, step.Thinking, step.StopReason, step.Acts, step.Summary = turn.Text, turn.Thinking, turn.StopReason, acts, summary(acts)
	step.APISeconds, step.Bill = seconds, h.BillOf(turn)
	h.turn, h.next, h.phase = turn, 0, judged
	if last != nil {
		h.end, h.phase = *last, concluded
	}
	return nil
}

func (h *History) began(i intent) error {
	act := &h.step().Acts[h.next]
	if i.Script != act.Script {
		return errors.New("the recorded script is not the one that the model's action gives")
	}
	act.Status, h.phase = CutOff, acting
	return nil
}

func (h *History) stopped(e end, seconds float64) error {
	switch {
	case h.phase == concluded && e.Ending != h.end.Ending:
		return fmt.Errorf("the recorded ending is %q, but the model's turns give %s", e.Ending, h.end.Ending)
	case h.phase != concluded && !slices.Contains(stoppable[h.phase], e.Ending):
		return fmt.Errorf("the episode cannot have ended %q at this point", e.Ending)
	case h.phase == opening:
		h.opening = seconds
	case h.phase == calling:
		h.step().APISeconds = seconds
		if e.NotRun {
			h.step().Bill = Bill{CostUSD: new(0.0)}
		}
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
