package episode

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/contract"
)

// mayResend says that the last call's bytes may be sent again.
func (h *History) mayResend() bool {
	return h.phase == unanswered && h.rules().TriesAgain && h.failure.Cause.Passing()
}

// mayAskAnew says that the endpoint found the last request too large, and that a new conversation would be smaller.
func (h *History) mayAskAnew() bool {
	return h.phase == unanswered && h.rules().StartsOver && h.failure.Cause == bedrock.TooLarge &&
		len(h.Steps) > 1 && !h.step().NewConversation
}

// mustStartOver says that the next call cannot go on with the conversation, whatever its size.
func (h *History) mustStartOver() bool {
	_, replayable := h.turn.WithoutBlankText()
	isTrial := h.isPreflight() && h.nextStep() == TrialStep
	isFull := h.mayAskAnew() || h.turn.StopReason == bedrock.StopContextFull
	return h.rules().StartsOver && (isFull || !replayable || isTrial)
}

// nextStep is the number of the step that the next call belongs to.
func (h *History) nextStep() int {
	if h.phase == unanswered {
		return len(h.Steps)
	}
	return len(h.Steps) + 1
}

func (h *History) called(c call, at time.Time) error {
	mayStartOver := h.rules().StartsOver && len(h.Steps) > 0
	switch {
	case c.MostUSD < bedrock.MostForCall(h.Prices, h.Contract, 0) || c.MostUSD > maxUSD:
		return errors.New("this cannot be the most that the call could cost")
	case c.NewConversation && !mayStartOver, !c.NewConversation && h.mustStartOver():
		return errors.New("this call is in the wrong conversation")
	case c.JPEG != nil && (h.rules().StartsOver || h.Contract.Image != contract.ImageFit):
		return errors.New("a screenshot was converted, which the contract does not allow")
	case c.JPEG != nil:
		if want := imageName(len(h.screenshots)-1, sentJPEG); c.JPEG.Name != want {
			return fmt.Errorf("the converted screenshot must be %s", want)
		}
		h.views[len(h.views)-1].file = *c.JPEG
	}
	if h.phase == ready {
		seen := h.newest().Name
		step := Step{Header: h.header(), Label: Label, Number: len(h.Steps) + 1, At: at, Seen: seen, After: seen}
		if view, shown := h.viewOf(seen); shown && view.Name != seen {
			step.SentAs = view.Name
		}
		h.Steps = append(h.Steps, step)
	}
	step := h.step()
	step.RequestSHA256, step.RequestBytes, step.NewConversation = c.SHA256, c.Bytes, c.NewConversation
	h.LastCall, step.MostUSD = c, c.MostUSD
	return h.sent(0)
}

func (h *History) resent(r resend) error {
	if r.WaitedSeconds < 0 || r.WaitedSeconds > h.PatienceSeconds {
		return errors.New("this wait is not within the episode's patience")
	}
	return h.sent(r.WaitedSeconds)
}

// sent counts a send as billed in full until a later entry says otherwise.
func (h *History) sent(waitedSeconds float64) error {
	if err := h.afford(h.LastCall.MostUSD); err != nil {
		return err
	}
	step, send := h.step(), UnderWay(h.LastCall.MostUSD)
	send.WaitedSeconds = waitedSeconds
	step.Sends, h.phase = append(step.Sends, send), calling
	step.Bill = BillOf(step.Sends...)
	return nil
}

func (h *History) lastSend() Send { return h.step().Sends[len(h.step().Sends)-1] }

// finishSend gives the send that is under way its result.
func (h *History) finishSend(send Send, seconds float64) {
	step := h.step()
	send.seconds = seconds
	step.Sends[len(step.Sends)-1] = send
	step.APISeconds, step.Bill = step.APISeconds+seconds, BillOf(step.Sends...)
}

func (h *History) failed(failure bedrock.Failure, seconds float64) {
	h.finishSend(h.lastSend().Failed(failure), seconds)
	h.failure, h.phase = failure, unanswered
}

func (h *History) answered(r response, seconds float64) error {
	turn, err := bedrock.ParseResponse([]byte(r.Body))
	if err != nil {
		return fmt.Errorf("the response %w", err)
	}
	judgement := h.judge(turn)
	if again := verdicts(judgement.acts); !slices.Equal(again, r.Verdicts) {
		return fmt.Errorf("the recorded verdicts are %q, but the allowlist judges this response %q", r.Verdicts, again)
	}
	if len(r.Told) != len(judgement.told()) {
		return errors.New("the model was not told of each rejected call")
	}
	send := h.Answered(h.lastSend(), turn)
	send.RequestID = r.RequestID
	if judgement.failure != nil {
		send.Cause = judgement.failure.Cause
		h.finishSend(send, seconds)
		h.failure, h.phase = *judgement.failure, unanswered
		return nil
	}
	h.finishSend(send, seconds)
	step := h.step()
	step.Words, step.Thinking, step.StopReason = turn.Text, turn.Thinking, turn.StopReason
	step.Acts, step.Summary = judgement.acts, summary(judgement.acts)
	for i, reason := range r.Told {
		step.Acts[i].Reason = reason
	}
	if h.version > 1 {
		step.Refusal = turn.Refusal()
	}
	h.turn, h.next, h.phase = turn, 0, judged
	if judgement.end != nil {
		h.conclude(*judgement.end)
	} else if len(step.Acts) == 0 || step.isRejected() {
		h.finishStep()
	}
	return nil
}
