package contract

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/record"
)

func TestPinsAndDefaults(t *testing.T) {
	want := Contract{
		Model: "us.anthropic.claude-opus-5-5", AnthropicVersion: "bedrock-2023-05-31", AnthropicBeta: "computer-use-2025-11-24",
		ToolType: "computer_20251124", HistoryMode: "append_only", Region: "us-east-1", Environment: "synthetic",
		Effort: "max", EffortSource: Default().EffortSource, MaxTokens: 16000, MaxSteps: 15, SleepSeconds: 3, Screen: Screen{1920, 1080},
		SystemPrompt: SystemPrompt, Cache: true, Image: "fit", MaxRequestBytes: 12_000_000,
	}
	if got := Default(); got != want || got.Check() != nil {
		t.Errorf("got %+v (%v)", got, got.Check())
	}
	for _, words := range []string{"only the computer tool", "stop calling tools"} {
		if !strings.Contains(SystemPrompt, words) {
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
		{"screen", func(c *Contract) { c.Screen.Height = 0 }},
		{"screen", func(c *Contract) { c.Screen = Screen{3840, 2160} }},
		{"screen", func(c *Contract) { c.Screen, c.MaxSteps = Screen{2560, 1440}, 21 }},
	} {
		c := Default()
		test.change(&c)
		if problems := c.Problems(); len(problems) != 1 || problems[0].Setting != test.setting {
			t.Errorf("%s: got %v", test.setting, problems)
		}
		if Freeze(c).Verify() == nil {
			t.Errorf("%s: a matching hash made it acceptable", test.setting)
		}
	}
	for _, effort := range []string{"low", "medium", "high", "xhigh", "max"} {
		c := Default()
		if c.Effort = effort; c.Check() != nil {
			t.Error(c.Check())
		}
	}
}

func TestHashCoversEveryField(t *testing.T) {
	c := Default()
	var change func(name string, field reflect.Value)
	change = func(name string, field reflect.Value) {
		switch c = Default(); field.Kind() {
		case reflect.Struct:
			for i := range field.NumField() {
				change(field.Type().Field(i).Name, field.Field(i))
			}
		default:
			if field.SetZero(); c.Hash() == Default().Hash() {
				t.Errorf("the hash ignores %s", name)
			}
		}
	}
	change("", reflect.ValueOf(&c).Elem())
}

// Preflights are tied to this hash, so a change of a default or of the encoding voids them all.
func TestHashIsTheSameOnAnyDay(t *testing.T) {
	if got := Default().Hash(); got != "1d7dfd4802c998171f9ddd04c4a6ac67c1dfa56e5385d2f8aa60e8f2300acb94" {
		t.Errorf("got %s", got)
	}
}

func TestReadRefusesAChangedFile(t *testing.T) {
	honest, err := record.Encode(File{record.NewHeader(false), Freeze(Default())})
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
