package plan

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/rs/zerolog"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/world"
)

// Call is what a stage has of the run while it runs.
type Call struct {
	ID string
	// Dir is the stage's own folder. Save makes it.
	Dir string
	// PlanDir is where host commands run.
	PlanDir string
	RunDir  string
	// Log writes to the run's events.jsonl.
	Log zerolog.Logger
	// World is what the stage talks to.
	World world.World

	runner *runner
	scope  *scope

	mu    sync.Mutex
	notes []Note
	spent float64
	// reservations each settle at their most, unless the stage has settled them.
	reservations []func()
}

// Header returns the labels that start a record of this run.
func (c *Call) Header() record.Header { return c.runner.ledger.header() }

// Save writes a file in the stage's folder, whole or not at all.
func (c *Call) Save(name string, data []byte) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%q is outside the stage's folder", name)
	}
	return record.WriteFile(filepath.Join(c.Dir, name), data)
}

// Progress tells the user of a step as it happens.
func (c *Call) Progress(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	c.Log.Info().Str("event", "progress").Msg(text)
	c.runner.Observer.Progress(c.scope.jobKey, c.ID, text)
}

// Note adds an annotation to the stage's result.
func (c *Call) Note(note Note) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.notes = append(c.notes, note)
}

// UseEndpoint says whether the stage found a mock or a real endpoint. It refuses a run that would mix the two.
func (c *Call) UseEndpoint(mock bool) error { return c.runner.ledger.useEndpoint(mock) }

// Reserve sets aside the most that a paid call could cost, and waits for the call's turn. Pass settle
// what the call did cost. Past the group's budget, the error is ErrBudget.
func (c *Call) Reserve(ctx context.Context, mostUSD float64) (settle func(usd float64), err error) {
	if err := c.scope.budget.reserve(ctx, mostUSD); err != nil {
		return nil, err
	}
	var once sync.Once
	settle = func(usd float64) {
		once.Do(func() {
			c.scope.budget.settle(mostUSD, usd)
			c.mu.Lock()
			defer c.mu.Unlock()
			c.spent += usd
		})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reservations = append(c.reservations, func() { settle(mostUSD) })
	return settle, nil
}

// end charges what a stage left reserved, as one that crashed does. Other jobs would wait for that money for ever.
func (c *Call) end() {
	for _, settle := range c.reservations {
		settle()
	}
}

// Earlier returns the results of the stages before this one: the plan's, then the job's.
func (c *Call) Earlier() []Result { return c.scope.earlier() }
