package episode

import (
	"context"
	"crypto/rand"
	"errors"
	"image"
	"path/filepath"
	"strings"
	"time"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/record"
)

// Desktop is what an episode acts on.
type Desktop interface {
	// Screenshot gives a whole PNG of exactly that size.
	Screenshot(ctx context.Context, size image.Point) ([]byte, error)
	Perform(ctx context.Context, script string) error
	Pointer(ctx context.Context) (action.Point, error)
	Keyboard(ctx context.Context) (guest.Keyboard, error)
}

// World is what an episode talks to.
type World struct {
	Model   *bedrock.Client
	Desktop Desktop
	Sleep   func(ctx context.Context, d time.Duration) error
	// Reserve comes before each send, and refuses one that a shared budget cannot bear.
	Reserve  func(ctx context.Context, mostUSD float64) (pay func(usd float64), err error)
	Progress func(format string, args ...any)
	// Heard, if set, is told why each send got no usable answer, or "" if it got one.
	Heard func(bedrock.Cause)
}

// Play runs an episode to its end, writing the journal and the screenshots into dir. However
// the episode ends, that is no error: an error means that the record could not be kept.
func Play(ctx context.Context, dir string, setup Setup, world World) (err error) {
	journal, err := record.OpenJournal[entry](filepath.Join(dir, JournalFile))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, journal.Close()) }()
	store, err := record.OpenScratch(dir)
	if err != nil {
		return err
	}
	defer store.Close()
	setup.Instruction = strings.ToValidUTF8(setup.Instruction, "\ufffd")
	setup.Salt, setup.Endpoint, setup.version = rand.Text(), world.Model.Endpoint, record.SchemaVersion
	p := &player{World: world, journal: journal}
	p.requests = requests{dir: dir, history: &History{Setup: setup}, store: store}
	err = p.write(entry{Start: &setup})
	for err == nil && !p.history.Ended() {
		err = p.advance(ctx)
	}
	return err
}

// player is the loop. Its dealings with the model are in play_calls.go, and with the desktop in play_desktop.go.
type player struct {
	World
	requests
	journal  *record.Journal[entry]
	payload  bedrock.Payload // the newest request
	patience Patience        // with the newest step's call
}

// advance does the one thing that the history waits for.
func (p *player) advance(ctx context.Context) error {
	switch phase := p.history.phase; {
	case phase == concluded:
		return p.write(entry{End: &p.history.end})
	case phase == unanswered:
		return p.tryAgain(ctx)
	case ctx.Err() != nil:
		return p.stop(Interrupted, stoppedBy(ctx))
	case phase == opening:
		return p.observe(ctx, time.Now())
	case phase == probing:
		return p.probe(ctx)
	case phase == ready:
		p.patience = p.history.NewPatience()
		return p.ask(ctx)
	default:
		return p.act(ctx)
	}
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
	if e.mustBeFlushed() {
		return p.journal.Append(e)
	}
	return p.journal.Note(e)
}

// blame gives the end that puts a failure on the party that was being waited for, unless the run was cancelled.
func blame(ctx context.Context, failed end) *end {
	if errors.Is(ctx.Err(), context.Canceled) {
		return &end{Ending: Interrupted, Message: stoppedBy(ctx).Error()}
	}
	return &failed
}

func stoppedBy(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errors.New("the stage's timeout passed; raise it")
	}
	return errors.New("the run was stopped before the episode ended")
}
