package episode

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"image"
	"path/filepath"
	"strings"
	"time"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/record"
)

// Desktop is what an episode acts on.
type Desktop interface {
	// Screenshot gives a whole PNG of exactly that size.
	Screenshot(ctx context.Context, size image.Point) ([]byte, error)
	Perform(ctx context.Context, script string) error
}

// World is what an episode talks to.
type World struct {
	Model   *bedrock.Client
	Desktop Desktop
	Sleep   func(ctx context.Context, d time.Duration) error
	// Reserve comes before each call, and refuses one that a shared budget cannot bear.
	Reserve  func(ctx context.Context, mostUSD float64) (settle func(usd float64), err error)
	Progress func(format string, args ...any)
}

// Play runs an episode to its end, writing the journal and the screenshots into dir. However
// the episode ends, that is no error: an error means that the record could not be kept.
func Play(ctx context.Context, dir string, setup Setup, world World) (err error) {
	journal, err := record.OpenJournal[entry](filepath.Join(dir, JournalFile))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, journal.Close()) }()
	setup.Instruction = strings.ToValidUTF8(setup.Instruction, "\ufffd")
	setup.Salt, setup.Endpoint, setup.version = rand.Text(), world.Model.Endpoint, record.SchemaVersion
	p := &player{World: world, dir: dir, journal: journal, history: History{Setup: setup}, conversation: setup.conversation(true)}
	err = p.write(entry{Start: &setup})
	for err == nil && !p.history.Ended() {
		err = p.advance(ctx)
	}
	return err
}

type player struct {
	World
	dir          string
	journal      *record.Journal[entry]
	history      History
	conversation *bedrock.Conversation
	screenshot   []byte // the newest
}

// advance does the one thing that the history waits for.
func (p *player) advance(ctx context.Context) error {
	switch phase := p.history.phase; {
	case phase == concluded:
		return p.write(entry{End: &p.history.end})
	case ctx.Err() != nil:
		return p.stop(Interrupted, stoppedBy(ctx))
	case phase == opening:
		return p.observe(ctx, time.Now())
	case phase == ready:
		return p.ask(ctx)
	default:
		return p.act(ctx)
	}
}

// ask makes one model call, if the request and the budgets have room for it.
func (p *player) ask(ctx context.Context) error {
	h := &p.history
	picture, err := p.conversation.Fit(p.screenshot)
	if errors.Is(err, bedrock.ErrTooLarge) {
		return p.stop(RequestTooLarge, err)
	} else if err != nil {
		return p.stop(BackendError, err)
	}
	request := p.conversation.Ask(picture)
	planned := call{request: describe(request), MostUSD: h.Prices.MostForCall(h.Contract, request.MostInputTokens), JPEGQuality: picture.Quality}
	if err := h.afford(planned.MostUSD); err != nil {
		return p.stop(BudgetExceeded, err)
	}
	settle, err := p.Reserve(ctx, planned.MostUSD)
	if _, unrecorded := errors.AsType[*record.WriteError](err); unrecorded {
		return err
	} else if err != nil && ctx.Err() != nil {
		return p.stop(Interrupted, stoppedBy(ctx))
	} else if err != nil {
		return p.stop(BudgetExceeded, err)
	}
	if err := p.announce(planned, picture); err != nil {
		settle(0)
		return err
	}
	err = p.invoke(ctx, request)
	settle(h.step().ChargedUSD)
	return err
}

func (p *player) announce(planned call, picture bedrock.Image) error {
	if picture.MediaType == bedrock.JPEG {
		saved, err := p.save(imageName(len(p.history.screenshots)-1, "jpg"), picture.Data)
		if err != nil {
			return err
		}
		planned.JPEG = &saved
	}
	return p.write(entry{Call: &planned})
}

func (p *player) invoke(ctx context.Context, request bedrock.Request) error {
	h, started := &p.history, time.Now()
	sent, failure := p.Model.Invoke(ctx, bedrock.Payload{Body: bytes.NewReader(request.Body), Size: len(request.Body), SHA256: request.SHA256})
	body := sent.Body
	seconds := time.Since(started).Seconds()
	if failure != nil {
		last := failedIn(ctx, EndpointError, failure.Message)
		last.NotRun = !failure.PossiblyBilled
		if failure.PossiblyBilled {
			last.Message += possiblyBilled
		}
		return p.write(entry{End: last, Seconds: seconds})
	}
	turn, err := bedrock.ParseResponse(body)
	if err != nil {
		return err
	}
	acts, _ := h.judge(turn)
	if err := p.write(entry{Response: &response{string(body), verdicts(acts)}, Seconds: seconds}); err != nil {
		return err
	}
	p.conversation.Hear(turn)
	p.Progress("step %d/%d: %s", len(h.Steps), h.maxSteps(), h.step().line())
	return nil
}

// act carries out the next action of the turn, and looks at what it did.
func (p *player) act(ctx context.Context) error {
	script := p.history.step().Acts[p.history.next].Script
	if err := p.write(entry{Action: &intent{script}}); err != nil {
		return err
	}
	started := time.Now()
	if script != "" {
		err := p.Desktop.Perform(ctx, script)
		if err == nil {
			err = p.Sleep(ctx, p.history.Contract.Sleep())
		}
		if err != nil {
			return p.desktopFailed(ctx, err, started)
		}
	}
	return p.observe(ctx, started)
}

func (p *player) observe(ctx context.Context, started time.Time) error {
	screenshot, err := p.Desktop.Screenshot(ctx, p.history.Contract.Screen.Size())
	if err != nil {
		return p.desktopFailed(ctx, err, started)
	}
	seconds := time.Since(started).Seconds()
	saved, err := p.save(imageName(len(p.history.screenshots), "png"), screenshot)
	if err != nil {
		return err
	}
	p.screenshot = screenshot
	return p.write(entry{Screenshot: &saved, Seconds: seconds})
}

func (p *player) desktopFailed(ctx context.Context, err error, started time.Time) error {
	if ctx.Err() != nil {
		err = errors.New("the desktop had not answered when the stage's timeout passed; check the slot, or raise the timeout")
	}
	return p.write(entry{End: failedIn(ctx, BackendError, err.Error()), Seconds: time.Since(started).Seconds()})
}

func (p *player) stop(ending Ending, cause error) error {
	return p.write(entry{End: &end{Ending: ending, Message: cause.Error()}})
}

// save puts an image on disk before the entry that refers to it.
func (p *player) save(name string, data []byte) (file, error) {
	return newFile(name, data), record.WriteFile(filepath.Join(p.dir, name), data)
}

func (p *player) write(e entry) error {
	e.Header, e.At = p.history.header(), time.Now().UTC()
	if err := p.history.apply(e); err != nil {
		return err
	}
	// These reach the disk with the next call, action or end, so each needs no flush of its own.
	if e.Start != nil || e.Screenshot != nil || e.Response != nil {
		return p.journal.Note(e)
	}
	return p.journal.Append(e)
}

const possiblyBilled = "; this call may have been billed"

// failedIn blames a failure on the party that was being waited for, unless the run was cancelled.
func failedIn(ctx context.Context, ending Ending, message string) *end {
	if errors.Is(ctx.Err(), context.Canceled) {
		return &end{Ending: Interrupted, Message: stoppedBy(ctx).Error()}
	}
	return &end{Ending: ending, Message: message}
}

func stoppedBy(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errors.New("the stage's timeout passed; raise it")
	}
	return errors.New("the run was stopped before the episode ended")
}
