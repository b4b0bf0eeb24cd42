package episode

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/picture"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/record"
)

// ask makes a step's call, if the request and the budgets have room for it.
func (p *player) ask(ctx context.Context) error {
	h, step := p.history, p.history.nextStep()
	var planned call
	var message bedrock.Message
	var jpeg picture.Picture
	var err error
	if h.rules().StartsOver {
		message, planned.NewConversation, err = p.messageThatFits(step)
	} else {
		message = p.message(step, false)
		jpeg, err = p.fit(step, message)
	}
	if errors.Is(err, errTooLarge) {
		return p.stop(RequestTooLarge, err)
	} else if err != nil {
		return p.write(entry{End: &end{Ending: BackendError, Cause: CauseDesktop, Message: err.Error()}})
	}
	request, err := p.conversation.Ask(step, message)
	if err != nil {
		return err
	}
	p.payload, p.heldName, p.held = request.Payload, "", nil // many slots wait at once, so none holds an image
	planned.request = describe(request)
	planned.MostUSD = bedrock.MostForCall(h.Prices, h.Contract, request.MostInputTokens)
	return p.send(ctx, planned.MostUSD, func() error {
		if jpeg.Quality > 0 {
			saved, err := p.save(imageName(len(h.screenshots)-1, sentJPEG), jpeg.Data)
			if err != nil {
				return err
			}
			planned.JPEG, planned.JPEGQuality = &saved, jpeg.Quality
		}
		jpeg.Data = nil
		return p.write(entry{Call: &planned})
	})
}

// messageThatFits goes on with the conversation if it can, and else begins a new one.
func (p *player) messageThatFits(step int) (message bedrock.Message, startsOver bool, err error) {
	c := p.history.Contract
	if step > 1 && !p.history.mustStartOver() {
		message = p.message(step, false)
		if p.conversation.Weigh(step, message).Within(c) && checkImages(message) == nil {
			return message, false, nil
		}
	}
	message = p.message(step, true)
	return message, step > 1, checkOpening(c, message, p.conversation.Weigh(step, message))
}

// send sends the newest request once, after announce has journaled that.
func (p *player) send(ctx context.Context, mostUSD float64, announce func() error) error {
	h := p.history
	if err := h.afford(mostUSD); err != nil {
		return p.stop(BudgetExceeded, err)
	}
	sends := 1
	if h.phase == unanswered {
		sends += len(h.step().Sends)
	}
	p.payload.Labels = map[string]string{
		"episode": h.id(), "step": strconv.Itoa(h.nextStep()), "send": strconv.Itoa(sends),
	}
	err := p.Send(ctx, Sending{Payload: p.payload, MostUSD: mostUSD, Announce: announce, Record: p.record})
	_, notReserved := errors.AsType[NotReserved](err)
	if _, unrecorded := errors.AsType[*record.WriteError](err); unrecorded || !notReserved {
		return err
	} else if ctx.Err() != nil {
		return p.stop(Interrupted, stoppedBy(ctx))
	}
	return p.stop(BudgetExceeded, err)
}

func (p *player) record(answer bedrock.Answer, failure *bedrock.Failure, seconds float64) (Send, error) {
	h, result := p.history, entry{Failure: failure, Seconds: seconds}
	if failure == nil {
		turn, err := bedrock.ParseResponse(answer.Body)
		if err != nil {
			return h.lastSend(), err
		}
		judgement := h.judge(turn)
		result.Response = &response{string(answer.Body), answer.RequestID, verdicts(judgement.acts), judgement.told()}
	}
	err := p.write(result)
	if err == nil && h.phase != unanswered {
		p.hear()
		p.Progress("step %d/%d: %s", len(h.Steps), h.MaxSteps(), h.step().line())
	}
	return h.lastSend(), err
}

const possiblyBilled = "; this call may have been billed"

// tryAgain decides what follows a send that got no usable answer.
func (p *player) tryAgain(ctx context.Context) error {
	h, failure := p.history, p.history.failure
	message := failure.Message
	if ctx.Err() == nil && h.mayAskAnew() {
		return p.ask(ctx)
	}
	if ctx.Err() == nil && h.mayResend() {
		wait, patient := p.patience.Next(h.lastSend().seconds, failure.RetryAfterSeconds)
		var cutShort error
		if patient {
			p.Progress("step %d/%d: no answer (%s); sending it again in %v",
				len(h.Steps), h.MaxSteps(), failure.Cause, wait.Round(time.Second/10))
			cutShort = p.Sleep(ctx, wait)
		}
		if patient && cutShort == nil {
			announce := func() error { return p.write(entry{Resend: &resend{wait.Seconds()}}) }
			return p.send(ctx, h.LastCall.MostUSD, announce)
		}
		why := fmt.Sprintf("the patience of %v ran out", seconds(h.PatienceSeconds))
		if patient && ctx.Err() == nil {
			why = cutShort.Error()
		} else if patient {
			why = "the stage's timeout passed"
		} else if failure.RetryAfterSeconds > h.PatienceSeconds {
			why = fmt.Sprintf("the endpoint asked for a wait of %v, longer than the patience of %v,",
				seconds(failure.RetryAfterSeconds), seconds(h.PatienceSeconds))
		}
		message = fmt.Sprintf("%s after %s: %s", why, plain.Count(len(h.step().Sends), "send"), message)
	}
	last := blame(ctx, end{Ending: EndpointError, Cause: string(failure.Cause), Message: message})
	if failure.PossiblyBilled {
		last.Message += possiblyBilled
	}
	return p.write(entry{End: last})
}
