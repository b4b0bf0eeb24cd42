package contract_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	. "github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/contract/contracttest"
	"github.com/cuaplan/cuaplan/internal/model"
	"github.com/cuaplan/cuaplan/internal/record"
)

func TestPinsAndDefaults(t *testing.T) {
	want := Contract{
		Model: "us.anthropic.claude-opus-5-5", AnthropicVersion: "bedrock-2023-05-31", AnthropicBeta: "computer-use-2025-11-24",
		ToolType: "computer_20251124", HistoryMode: "append_only", Region: "us-east-1", Environment: "synthetic",
		Effort: "max", EffortSource: contracttest.Strict().EffortSource, MaxTokens: 16000, MaxSteps: 15, SleepSeconds: 3, Screen: Screen{Width: 1920, Height: 1080},
		SystemPrompt: contracttest.Strict().SystemPrompt, Cache: true, Image: "fit", MaxRequestBytes: 12_000_000,
	}
	if got := contracttest.Strict(); got != want || got.Check() != nil {
		t.Errorf("got %+v (%v)", got, got.Check())
	}
	for _, words := range []string{"only the computer tool", "stop calling tools", "zoom", "left_mouse_down", "cursor_position", "left or right"} {
		if !strings.Contains(want.SystemPrompt, words) {
			t.Errorf("the system prompt does not say %q", words)
		}
	}
	if !strings.Contains(want.EffortSource, "medium") {
		t.Error("the effort's source does not name the model's own default")
	}
	if got := want.Screen.Tokens(); got != 2691 {
		t.Errorf("a screenshot costs %d tokens", got)
	}
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct {
		setting string
		change  func(*Contract)
	}{
		{"model", func(c *Contract) { c.Model = "global.anthropic.claude-opus-5-5" }},
		{"model", func(c *Contract) { c.Model = "" }},
		{"anthropic_version", func(c *Contract) { c.AnthropicVersion = "2023-06-01" }},
		{"anthropic_beta", func(c *Contract) { c.AnthropicBeta = "computer-use-2025-01-24" }},
		{"tool_type", func(c *Contract) { c.ToolType = "computer_20250124" }},
		{"history_mode", func(c *Contract) { c.HistoryMode = "window" }},
		{"environment", func(c *Contract) { c.Environment = "" }},
		{"effort", func(c *Contract) { c.Effort = "MAX" }},
		{"image", func(c *Contract) { c.Image = "jpeg" }},
		{"region", func(c *Contract) { c.Region = "example.com/" }},
		{"max_tokens", func(c *Contract) { c.MaxTokens = 0 }},
		{"max_steps", func(c *Contract) { c.MaxSteps = 601 }},
		{"max_request_bytes", func(c *Contract) { c.MaxRequestBytes = 20_000_001 }},
		{"sleep_after_execution", func(c *Contract) { c.SleepSeconds = -1 }},
		{"system_prompt", func(c *Contract) { c.SystemPrompt = " \n" }},
		{"protocol", func(c *Contract) { c.Protocol = "lenient" }},
		{"model_screen", func(c *Contract) { c.ModelScreen = Screen{Width: 1280, Height: 720} }},
		{"max_images", func(c *Contract) { c.MaxImages = 601 }},
		{"screen", func(c *Contract) { c.Screen.Height = 0 }},
		{"screen", func(c *Contract) { c.Screen = Screen{Width: 3840, Height: 2160} }},
		{"screen", func(c *Contract) { c.Screen, c.MaxSteps = Screen{Width: 2560, Height: 1440}, 21 }},
	} {
		c := contracttest.Strict()
		test.change(&c)
		if problems := c.Problems(); len(problems) != 1 || problems[0].Setting != test.setting {
			t.Errorf("%s: got %v", test.setting, problems)
		}
		if Freeze(c).Verify() == nil {
			t.Errorf("%s: a matching hash made it acceptable", test.setting)
		}
	}
	for _, effort := range []string{"low", "medium", "high", "xhigh", "max"} {
		c := contracttest.Strict()
		if c.Effort = effort; c.Check() != nil {
			t.Error(c.Check())
		}
	}
}

func TestHashCoversEveryField(t *testing.T) {
	full := contracttest.New(Extended)
	full.MaxImages, full.ThinkingBudget = 10, 2000
	c := full
	var change func(name string, field reflect.Value)
	change = func(name string, field reflect.Value) {
		switch c = full; field.Kind() {
		case reflect.Struct:
			for i := range field.NumField() {
				change(field.Type().Field(i).Name, field.Field(i))
			}
		default:
			if field.SetZero(); c.Hash() == full.Hash() {
				t.Errorf("the hash ignores %s", name)
			}
		}
	}
	change("", reflect.ValueOf(&c).Elem())
}

// Preflights are tied to this hash, so a change of the encoding voids them all.
func TestAContractOfFormat1KeepsItsHash(t *testing.T) {
	c := contracttest.Strict()
	c.SystemPrompt, c.MaxImages = PlainSystemPrompt, 600
	if got := c.Complete().Hash(); got != "1d7dfd4802c998171f9ddd04c4a6ac67c1dfa56e5385d2f8aa60e8f2300acb94" {
		t.Errorf("got %s", got)
	}
}

func extended(change func(*Contract)) Contract {
	c := contracttest.New(Extended)
	c.ModelScreen = Screen{}
	change(&c)
	return c.Complete()
}

func TestExtendedTakesEveryModelAndStrictOnlyOne(t *testing.T) {
	for _, m := range model.All() {
		if err := extended(func(c *Contract) { c.Model, c.Effort = m.ID(), m.DefaultEffort }).Check(); err != nil {
			t.Errorf("%s: %v", m.ID(), err)
		}
		strict := contracttest.Strict()
		if strict.Model = m.ID(); (strict.Complete().Check() == nil) != (m.ID() == PinnedModel) {
			t.Errorf("strict and %s: %v", m.ID(), strict.Check())
		}
	}
}

func TestExtendedRefusals(t *testing.T) {
	for _, test := range []struct {
		want   string
		change func(*Contract)
	}{
		{"not a model that cuaplan knows", func(c *Contract) { c.Model = "us.anthropic.claude-haiku-4-5-20251001-v1:0" }},
		{"through the profiles global, us, eu;", func(c *Contract) { c.Model = "jp.anthropic.claude-sonnet-5-5" }},
		{"through the profiles", func(c *Contract) { c.Model = "anthropic.claude-sonnet-5-5" }},
		{"does not serve us-east-1", func(c *Contract) { c.Model = "eu.anthropic.claude-opus-5-5" }},
		{"does not serve us-gov-west-1", func(c *Contract) { c.Region = "us-gov-west-1" }},
		{"effort must be one of low, medium, high, max", func(c *Contract) { c.Model, c.Effort = "us.anthropic.claude-sonnet-4-6", "xhigh" }},
		{"max_tokens must be from 2048 to 64000", func(c *Contract) {
			c.Model, c.Effort, c.MaxTokens = "us.anthropic.claude-opus-4-5-20251101-v1:0", "high", 64001
		}},
		{"use 1456x819 or less", func(c *Contract) { c.Model, c.ModelScreen = "us.anthropic.claude-sonnet-4-6", c.Screen }},
		{"larger than the 1920x1080 screen", func(c *Contract) { c.ModelScreen = Screen{Width: 2560, Height: 1440} }},
		{"model_screen must be a width", func(c *Contract) { c.ModelScreen = ParseScreen([]byte(`"720p"`)) }},
		{"max_images must be from 6 to 20", func(c *Contract) { c.Screen, c.MaxImages = Screen{Width: 2560, Height: 1440}, 21 }},
		{"at most the pixels", func(c *Contract) { c.Screen = Screen{Width: 1 << 40, Height: 1 << 40} }},
	} {
		if got := extended(test.change).ProblemsInFreezing(); len(got) != 1 || !strings.Contains(got[0].Message, test.want) {
			t.Errorf("want %q, got %v", test.want, got)
		}
	}
}

func TestTheModelSeesTheMostThatItTakesUnshrunk(t *testing.T) {
	for _, test := range []struct{ model, screen, seen string }{
		{"opus-5-5", "1920x1080", "1920x1080"}, {"opus-5-5", "3840x2160", "2576x1449"}, {"sonnet-4-6", "1920x1080", "1456x819"},
	} {
		c := extended(func(c *Contract) {
			c.Model, c.Screen = "us.anthropic.claude-"+test.model, ParseScreen([]byte(`"`+test.screen+`"`))
		})
		if c.Seen().String() != test.seen || c.Check() != nil {
			t.Errorf("%+v: %v, %v", test, c.Seen(), c.Check())
		}
	}
}

func TestReadRefusesAChangedFile(t *testing.T) {
	honest, err := record.Encode(File{Header: record.NewHeader(false), Frozen: Freeze(contracttest.Strict())})
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ old, new, want string }{
		{"\n", "\r\n", ""},
		{`"max_steps": 15`, `"max_steps": 16`, "does not match its hash"},
		{`"max_steps": 15`, `"max_steps": 15, "history_n": 5`, "history_n"},
		{`"claim": null`, `"claim": "best"`, "claim"},
	} {
		path := filepath.Join(t.TempDir(), FileName)
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(string(honest), test.old, test.new)), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Read(path)
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v", test.new, err)
		}
	}
}
