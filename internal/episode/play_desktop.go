package episode

import (
	"context"
	"errors"
	"time"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/picture"
)

// desktopPatience is how long a desktop is asked again for a screenshot, under a protocol that tries again.
const desktopPatience = 2 * time.Minute

// act carries out the next action of the turn, and looks at what it did. An action is never repeated.
func (p *player) act(ctx context.Context) error {
	act, pause := *p.history.act(), p.history.Contract.Sleep()
	if err := p.write(entry{Action: &intent{act.Script}}); err != nil {
		return err
	}
	started := time.Now()
	var err error
	if act.Script != "" {
		if err = p.Desktop.Perform(ctx, act.Script); err == nil {
			err = p.Sleep(ctx, pause)
		}
	} else if act.Action.Kind == action.Wait {
		err = p.Sleep(ctx, seconds(act.Action.Seconds)+pause)
	}
	if err != nil {
		return p.desktopFailed(ctx, err, started)
	}
	return p.observe(ctx, started)
}

func (p *player) observe(ctx context.Context, started time.Time) error {
	h := p.history
	taken, err := p.lookPatiently(ctx)
	if err != nil {
		return p.desktopFailed(ctx, err, started)
	}
	result := entry{Screenshot: &screenshot{Pointer: taken.pointer}, Seconds: time.Since(started).Seconds()}
	if result.Screenshot.file, err = p.save(imageName(len(h.screenshots), originalPNG), taken.original); err != nil {
		return err
	}
	p.heldName, p.held = result.Screenshot.Name, taken.original
	if taken.sent != nil {
		saved, err := p.save(sentName(len(h.screenshots), taken.sent.Quality), taken.sent.Data)
		if err != nil {
			return err
		}
		result.Screenshot.Sent, result.Screenshot.JPEGQuality = &saved, taken.sent.Quality
		p.heldName, p.held = saved.Name, taken.sent.Data
	}
	return p.write(result)
}

// sight is what one look at the desktop gives.
type sight struct {
	original []byte
	sent     *picture.Picture
	pointer  *action.Point
}

func (p *player) lookPatiently(ctx context.Context) (sight, error) {
	patience := p.history.patience(desktopPatience)
	for {
		started := time.Now()
		taken, err := p.look(ctx)
		if err == nil || ctx.Err() != nil || errors.Is(err, guest.ErrWrongSize) {
			return taken, err
		}
		wait, patient := patience.Next(time.Since(started).Seconds(), 0)
		if !patient {
			return taken, err
		}
		p.Progress("no screenshot; asking again in %v", wait.Round(time.Second/10))
		if p.Sleep(ctx, wait) != nil {
			return taken, err
		}
	}
}

// look changes nothing on the desktop, so it is safe to do again.
func (p *player) look(ctx context.Context) (taken sight, err error) {
	h := p.history
	if h.awaitsPointer() {
		taken.pointer = new(action.Point)
		if *taken.pointer, err = p.Desktop.Pointer(ctx); err != nil {
			return taken, err
		}
	}
	if taken.original, err = p.Desktop.Screenshot(ctx, h.Contract.Screen.Size()); err != nil {
		return taken, err
	}
	if form, needed := h.nextForm(len(taken.original)); needed {
		sent, err := picture.Make(taken.original, form)
		if err != nil {
			return taken, err
		}
		if sent.Quality > 0 || form.Resizes(h.Contract.Screen.Size()) {
			taken.sent = &sent
		}
	}
	return taken, nil
}

func (p *player) probe(ctx context.Context) error {
	started := time.Now()
	keyboard, err := p.Desktop.Keyboard(ctx)
	if err != nil {
		return p.desktopFailed(ctx, err, started)
	}
	return p.write(entry{Keyboard: &keyboard, Seconds: time.Since(started).Seconds()})
}

func (p *player) desktopFailed(ctx context.Context, err error, started time.Time) error {
	if ctx.Err() != nil {
		err = errors.New("the desktop had not answered when the stage's timeout passed; check the slot, " +
			"or raise the timeout")
	}
	last := blame(ctx, end{Ending: BackendError, Cause: CauseDesktop, Message: err.Error()})
	return p.write(entry{End: last, Seconds: time.Since(started).Seconds()})
}
