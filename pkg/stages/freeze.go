package stages

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// Contract is a frozen contract. While a plan is checked, its Hash is empty unless every setting is known.
type Contract struct {
	contract.Frozen
	path string
}

// HandleName implements plan.Handle.
func (*Contract) HandleName() string { return "contract" }

// Path is that of the contract.json.
func (c *Contract) Path() string { return c.path }

// Open reads a contract.json, or the one in a folder.
func (c *Contract) Open(path string) error {
	c.path = fileOrIn(path, contract.FileName)
	file, err := contract.Read(c.path)
	c.Frozen = file.Frozen
	return err
}

// fileOrIn lets a user name a record by its stage's folder.
func fileOrIn(path, name string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, name)
	}
	return path
}

type freezeIn struct {
	Environment     string        `plan:"environment,required" enum:"synthetic,open" doc:"Your word on the desktop: synthetic (no live account, no outside network) or open. An open episode's bundle cannot pass."`
	Model           string        `plan:"model" default:"us.anthropic.claude-opus-5-5" doc:"Pinned: any other id is refused."`
	Region          string        `plan:"region" default:"us-east-1" doc:"The region in which Bedrock is called."`
	Effort          string        `plan:"effort" default:"max" enum:"low,medium,high,xhigh,max" doc:"How much the model thinks."`
	EffortSource    string        `plan:"effort_source" default:"frozen by the plan; the model's own default is medium" doc:"A note on why this effort was chosen."`
	MaxTokens       int           `plan:"max_tokens" default:"16000" doc:"The most output tokens of one call, thinking included."`
	MaxSteps        int           `plan:"max_steps" default:"15" doc:"The most model calls of one episode."`
	Sleep           time.Duration `plan:"sleep_after_execution" default:"3s" doc:"How long the desktop may settle between an action and its screenshot."`
	Screen          plan.Value    `plan:"screen" doc:"The exact size of every screenshot: 1920x1080 (the default), [1920, 1080] or {width: 1920, height: 1080}."`
	SystemPrompt    *string       `plan:"system_prompt" doc:"By default, a few words that say to use only the computer tool and to stop when done."`
	Cache           bool          `plan:"cache" default:"true" doc:"Puts up to four prompt-cache markers in a conversation, and never moves one."`
	Image           string        `plan:"image" default:"fit" enum:"fit,png" doc:"fit sends a JPEG where the PNG is over its share of max_request_bytes; png never converts."`
	MaxRequestBytes int           `plan:"max_request_bytes" default:"12000000" doc:"The largest request, which holds every screenshot so far."`
}

type freezeOut struct {
	Contract *Contract `plan:"contract" doc:"The frozen settings."`
	builtin.FreezeOutputs
}

func freezeStage() *plan.Stage {
	return plan.NewStage(plan.Spec[freezeIn, freezeOut]{
		Name:    builtin.FreezeStage,
		Summary: "Fixes and hashes every setting that can change what the model sees or does.",
		Run:     runFreeze, Check: checkFreeze, Safe: true, Repeatable: true,
		Describe: func(out freezeOut) string {
			c := out.Contract.Contract
			return fmt.Sprintf("contract %.12s, effort %s, max_steps %d", out.Hash, c.Effort, c.MaxSteps)
		},
	})
}

func (in freezeIn) contract() contract.Contract {
	c := contract.Default()
	c.Environment, c.Model, c.Region, c.Effort, c.EffortSource = in.Environment, in.Model, in.Region, in.Effort, in.EffortSource
	c.MaxTokens, c.MaxSteps, c.SleepSeconds = in.MaxTokens, in.MaxSteps, in.Sleep.Seconds()
	c.Cache, c.Image, c.MaxRequestBytes = in.Cache, in.Image, in.MaxRequestBytes
	if in.Screen.Given() {
		written, _ := in.Screen.JSON() // what is not JSON is no size either
		c.Screen = contract.ParseScreen(written)
	}
	if in.SystemPrompt != nil {
		c.SystemPrompt = *in.SystemPrompt
	}
	return c
}

func checkFreeze(review *plan.Review, in freezeIn) freezeOut {
	frozen := contract.Freeze(in.contract())
	for _, problem := range frozen.Contract.Problems() {
		frozen.Hash = ""
		if review.Known(problem.Setting) {
			review.Problem(problem.Setting, "%s", problem.Message)
		}
	}
	for field := range reflect.TypeFor[freezeIn]().Fields() {
		if !review.Known(planName(field)) {
			frozen.Hash = ""
		}
	}
	// An input that is not known yet holds its default, which is no bound on the cost.
	c := &frozen.Contract
	for input, bound := range map[string]*int{"max_steps": &c.MaxSteps, "max_tokens": &c.MaxTokens, "screen": &c.Screen.Width} {
		if !review.Known(input) {
			*bound = 0
		}
	}
	return freezeOut{&Contract{Frozen: frozen}, builtin.FreezeOutputs{Hash: frozen.Hash}}
}

func runFreeze(_ context.Context, call *plan.Call, in freezeIn) (freezeOut, error) {
	frozen := &Contract{contract.Freeze(in.contract()), filepath.Join(call.Dir, contract.FileName)}
	if frozen.Verify() != nil { // Check has refused every wrong setting that it was given
		return freezeOut{}, plan.LeaveOut("would freeze a setting from a stage that was left out")
	}
	if err := record.WriteJSON(frozen.path, contract.File{Header: call.Header(), Frozen: frozen.Frozen}); err != nil {
		return freezeOut{}, err
	}
	return freezeOut{frozen, builtin.FreezeOutputs{Hash: frozen.Hash}}, nil
}

// planName is the name by which a plan knows an input or an output.
func planName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("plan"), ",")
	return name
}
