package stages

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/model"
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

// freezeIn states each default once: in its tag, or, where that depends on the protocol or the model, in contract().
type freezeIn struct {
	Environment     string        `plan:"environment,required" enum:"synthetic,open" doc:"Your word on the desktop: synthetic (no live account, no outside network) or open. An open episode's bundle cannot pass."`
	Protocol        string        `plan:"protocol" default:"strict" enum:"strict,extended" doc:"strict never trims, resends or forgives anything. extended is for long episodes, busy endpoints and other models."`
	Model           string        `plan:"model" default:"us.anthropic.claude-opus-5-5" doc:"The inference profile's id. strict refuses any other."`
	Region          string        `plan:"region" default:"us-east-1" doc:"The region in which Bedrock is called. The model's profile must serve it."`
	Effort          *string       `plan:"effort" enum:"low,medium,high,xhigh,max" doc:"How much the model thinks. By default, the most that it can."`
	EffortSource    *string       `plan:"effort_source" doc:"A note on why this effort was chosen. By default it names the model's own default."`
	MaxTokens       int           `plan:"max_tokens" default:"16000" doc:"The most output tokens of one call, thinking included."`
	MaxSteps        *int          `plan:"max_steps" doc:"The most model calls of one episode. By default 15, or 100 under extended."`
	Sleep           time.Duration `plan:"sleep_after_execution" default:"3s" doc:"How long the desktop may settle between an action and its screenshot."`
	Screen          plan.Value    `plan:"screen" doc:"The exact size of every screenshot: 1920x1080 (the default), [1920, 1080] or {width: 1920, height: 1080}."`
	ModelScreen     plan.Value    `plan:"model_screen" doc:"Under extended, the size that the model sees, such as 1280x720. By default screen, or the most that the model takes unshrunk."`
	SystemPrompt    *string       `plan:"system_prompt" doc:"By default, a few words that say to use only the computer tool, to stop when done, and what strict refuses."`
	Cache           bool          `plan:"cache" default:"true" doc:"Uses the prompt cache: four markers that never move, or under extended markers that follow the conversation."`
	Image           string        `plan:"image" default:"fit" enum:"fit,png" doc:"fit sends a JPEG where the PNG is over its share of max_request_bytes; png never converts."`
	MaxRequestBytes int           `plan:"max_request_bytes" default:"12000000" doc:"The largest request. Past it, strict ends the episode and extended begins a new conversation."`
	MaxImages       int           `plan:"max_images" min:"6" doc:"The most images in a request, with the same effect. By default, as many as the model takes."`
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
			text := fmt.Sprintf("contract %.12s, effort %s, max_steps %d", out.Hash, c.Effort, c.MaxSteps)
			if c.Rules().AnyModel {
				text += fmt.Sprintf(", %s, %s", c.Rules().Name, c.Model)
			}
			return text
		},
	})
}

// contract is for a run in that format.
func (in freezeIn) contract(format int) contract.Contract {
	if format == 1 {
		// The jobs that are left of a resumed run must get the contract that its earlier jobs had.
		in.SystemPrompt = cmp.Or(in.SystemPrompt, new(contract.PlainSystemPrompt))
	}
	c := contract.Contract{
		Protocol: in.Protocol, Model: in.Model, Region: in.Region, Environment: in.Environment,
		MaxTokens: in.MaxTokens, SleepSeconds: in.Sleep.Seconds(), Cache: in.Cache, Image: in.Image,
		MaxRequestBytes: in.MaxRequestBytes, MaxImages: in.MaxImages, ModelScreen: screenOf(in.ModelScreen),
		Screen: cmp.Or(screenOf(in.Screen), contract.Screen{Width: 1920, Height: 1080}),
	}
	rules, row := c.Rules(), c.Row()
	c.MaxSteps = *cmp.Or(in.MaxSteps, &rules.DefaultSteps)
	c.SystemPrompt = *cmp.Or(in.SystemPrompt, &rules.SystemPrompt)
	c.Effort = *cmp.Or(in.Effort, &row.Efforts[len(row.Efforts)-1])
	c.EffortSource = *cmp.Or(in.EffortSource, new("frozen by the plan; the model's own default is "+row.DefaultEffort))
	return c.Complete()
}

// screenOf is zero for a size that was left out.
func screenOf(size plan.Value) contract.Screen {
	if !size.Given() {
		return contract.Screen{}
	}
	written, _ := size.JSON() // what is not JSON is no size either
	return contract.ParseScreen(written)
}

func checkFreeze(review *plan.Review, in freezeIn) freezeOut {
	frozen := contract.Freeze(in.contract(review.Format()))
	// What is allowed depends on these two, and an input that is not known yet holds its default.
	rulesAreKnown := review.Known("protocol") && review.Known("model")
	for _, problem := range frozen.Contract.ProblemsInFreezing() {
		frozen.Hash = ""
		if rulesAreKnown && review.Known(problem.Setting) {
			review.Problem(problem.Setting, "%s", problem.Message)
		}
	}
	for field := range reflect.TypeFor[freezeIn]().Fields() {
		if !review.Known(planName(field)) {
			frozen.Hash = ""
		}
	}
	// A default is no bound on the cost.
	c := &frozen.Contract
	if !rulesAreKnown {
		c.Protocol, c.Model, c.MaxSteps = contract.Extended, model.Dearest().ID(), *cmp.Or(in.MaxSteps, new(0))
	}
	for input, bound := range map[string]*int{"max_steps": &c.MaxSteps, "max_tokens": &c.MaxTokens} {
		if !review.Known(input) {
			*bound = 0
		}
	}
	if !review.Known("screen") || !review.Known("model_screen") {
		c.Screen, c.ModelScreen = contract.Screen{}, contract.Screen{}
	}
	return freezeOut{&Contract{Frozen: frozen}, builtin.FreezeOutputs{Hash: frozen.Hash}}
}

func runFreeze(_ context.Context, call *plan.Call, in freezeIn) (freezeOut, error) {
	settings := in.contract(call.Header().SchemaVersion)
	frozen := &Contract{contract.Freeze(settings), filepath.Join(call.Dir, contract.FileName)}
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
