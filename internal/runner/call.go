package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/world"
)

// Call is what a stage has of the run while it runs.
type Call struct {
	ID string
	// Dir is the stage's own folder. Save makes it.
	Dir string
	// PlanDir is the folder of the plan, or of the recipe that has the stage. Host commands run there.
	PlanDir string
	RunDir  string
	// Origin names the run and the stage's folder in it, wherever the run's folder is moved.
	Origin string
	// Log writes to the run's events.jsonl.
	Log zerolog.Logger
	// World is what the stage talks to.
	World world.World

	runner *runner
	in     *sequence
	// shares is for the stage's Result; see Once.
	shares string

	mu      sync.Mutex
	notes   []runlog.Note
	spent   float64
	trouble runlog.Trouble
	// atEnd is called when the stage has returned.
	atEnd []func()
}

func (r *runner) newCall(s *lang.Step, in *sequence, dir string) *Call {
	return &Call{
		ID: s.ID, Dir: filepath.Join(r.Dir, dir), PlanDir: s.Dir, RunDir: r.Dir, World: in.world,
		Log: r.events.With().Str("job", in.jobKey).Str("stage", s.ID).Logger(), runner: r, in: in,
		Origin: r.log.Origin(dir),
	}
}

// Header returns the labels that start a record of this run.
func (c *Call) Header() record.Header { return c.runner.log.Header() }

// Save writes a file in the stage's folder, whole or not at all.
func (c *Call) Save(name string, data []byte) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%q is outside the stage's folder", name)
	}
	return record.WriteFile(filepath.Join(c.Dir, name), data)
}

// Progress tells the user of a step as it happens.
func (c *Call) Progress(format string, args ...any) {
	text := plain.Public(fmt.Sprintf(format, args...), "(private)")
	c.Log.Info().Str("event", "progress").Msg(text)
	c.in.show(c.ID, text)
	c.runner.Observer.Progress(c.in.jobKey, c.ID, text)
}

// Note adds an annotation to the stage's result.
func (c *Call) Note(note runlog.Note) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.notes = append(c.notes, note)
}

// UseEndpoint says whether the stage found a mock or a real endpoint. It refuses a run that would mix the two.
func (c *Call) UseEndpoint(mock bool) error { return c.runner.log.UseEndpoint(mock) }

// Reserve sets aside the most that a paid call could cost, and waits for the call's turn. Call pay with
// what the call did cost. Past the group's budget, the error is ErrBudget.
func (c *Call) Reserve(ctx context.Context, mostUSD float64) (pay func(usd float64), err error) {
	if err := c.in.budget.reserve(ctx, c.in.claim, mostUSD); err != nil {
		if errors.Is(err, ErrBudget) {
			c.Blame(runlog.BudgetSpent)
		}
		return nil, err
	}
	var once sync.Once
	pay = func(usd float64) {
		once.Do(func() {
			c.in.budget.pay(c.in.claim, mostUSD, usd)
			c.mu.Lock()
			defer c.mu.Unlock()
			c.spent += usd
		})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// A stage that crashed leaves its money reserved, and other jobs would wait for that for ever.
	c.atEnd = append(c.atEnd, func() { pay(mostUSD) })
	return pay, nil
}

// Blame names the trouble that the stage has met, as soon as it has. If the stage then ends in error, the last such
// word decides whether its job goes back to the queue, and whether other jobs wait or stop.
func (c *Call) Blame(trouble runlog.Trouble) {
	c.setTrouble(trouble)
	if c.in.job != nil {
		c.in.group.blamed(c.in.job, trouble)
	}
}

// Answered says that the endpoint has answered a call, so that what was blamed on it is over.
func (c *Call) Answered() {
	c.setTrouble("")
	if c.in.job != nil {
		c.in.group.answered()
	}
}

// Wait sleeps as the World does. While the endpoint is blamed, it ends in error if the group has given up on that.
func (c *Call) Wait(ctx context.Context, wait time.Duration) error {
	if trouble := c.Blamed(); c.in.job != nil && outageLimits[trouble] > 0 {
		if err := c.in.group.beginWait(c.in.job, trouble, wait); err != nil {
			return err
		}
	}
	return c.World.Sleep(ctx, wait)
}

func (c *Call) setTrouble(trouble runlog.Trouble) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.trouble = trouble
}

// Blamed gives the trouble that stands, or "".
func (c *Call) Blamed() runlog.Trouble {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.trouble
}

func (c *Call) end() {
	for _, finish := range c.atEnd {
		finish()
	}
}

// Earlier returns the steps that have ended before this one: the plan's, then the job's.
func (c *Call) Earlier() []EndedStep { return c.in.earlier() }
