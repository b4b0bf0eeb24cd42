package episode

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/record"
)

// Step is one model call and what came of it: a line of traj.jsonl. Its first fields are named
// as in OSWorld's, for the tools that read those. Files are relative to the episode's folder.
type Step struct {
	Number  int       `json:"step_num"` // from 1
	At      time.Time `json:"action_timestamp"`
	Summary string    `json:"action"` // the actions in a few words
	// Words is what the model said, without its thinking.
	Words  string   `json:"response"`
	Reward *float64 `json:"reward"` // always null: only a checker scores
	Done   bool     `json:"done"`
	Info   Info     `json:"info"`
	// After is the newest screenshot when the step ended.
	After string `json:"screenshot_file"`

	// Seen is the screenshot that the model was answering; SentAs is the image sent in its place, if any.
	Seen          string `json:"seen_file"`
	SentAs        string `json:"sent_as_file,omitempty"`
	RequestSHA256 string `json:"request_sha256"`
	RequestBytes  int    `json:"request_bytes"`
	// MostUSD is what each send of that request could cost. Only the journal stores it.
	MostUSD float64 `json:"-"`
	// NewConversation says that the step's request held an account of the earlier steps in place of their messages.
	NewConversation bool `json:"new_conversation,omitzero"`
	// Sends are left out of format 1, where every call was sent once.
	Sends []Send `json:"sends,omitempty"`
	// StopReason is empty if the call got no usable answer.
	StopReason string           `json:"stop_reason"`
	Refusal    *bedrock.Refusal `json:"refusal,omitzero"`
	Thinking   string           `json:"thinking,omitempty"`
	Acts       []Act            `json:"actions"`
	Bill
	APISeconds         float64 `json:"api_seconds"`
	EnvironmentSeconds float64 `json:"environment_seconds"`

	record.Header
	Label string `json:"label"`
}

// Info is set on an episode's last step.
type Info struct {
	Ending  Ending `json:"ending,omitempty"`
	Message string `json:"message,omitempty"`
}

// Act is one tool call of a step.
type Act struct {
	// Input is the call's input as the model wrote it.
	Input string `json:"input"`
	// Action has at most its Kind if the allowlist rejected the call.
	Action action.Action `json:"action"`
	// Verdict is Allow or Block. Rule and Reason say why a call was blocked, or allowed but not sent.
	Verdict string `json:"verdict"`
	Rule    string `json:"rule,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Script  string `json:"script"`
	Status  Status `json:"status"`
	// After is the screenshot taken after an action that was executed.
	After string `json:"screenshot_file,omitempty"`
	// Pointer is what cursor_position found, in the desktop's pixels.
	Pointer *action.Point `json:"pointer,omitzero"`
}

// The verdicts on a tool call.
const (
	Allow = "allow"
	Block = "block"
)

// Status is what became of a tool call.
type Status string

// The statuses of a tool call.
const (
	Executed Status = "executed" // the guest ran it, and a valid screenshot followed
	Blocked  Status = "blocked"
	NotSent  Status = "not_sent" // allowed, but the episode ended first
	Failed   Status = "failed"   // the guest failed, in the action or the screenshot after it
	CutOff   Status = "cut_off"  // begun, and nobody knows how far it got
)

// line is a step for the terminal and the log. Those are often public, so it holds nothing that the model typed
// or said. Keys count as typing: a password can be pressed one key at a time.
func (s Step) line() string {
	parts := make([]string, len(s.Acts))
	for i, act := range s.Acts {
		typed := utf8.RuneCountInString(act.Action.Text)
		act.Input, act.Action.Text = "an unknown action", ""
		if parts[i] = act.String(); act.Action.Kind == action.Type && typed > 0 {
			parts[i] = strings.Replace(parts[i], "type", "type "+plain.Count(typed, "character"), 1)
		}
	}
	return plain.Short(cmp.Or(strings.Join(parts, "; "), s.StopReason), 100)
}

// isRejected says that the step's turn was blocked, which holds for all its tool calls or for none.
func (s Step) isRejected() bool { return len(s.Acts) > 0 && s.Acts[0].Verdict == Block }

func summary(acts []Act) string {
	parts := make([]string, len(acts))
	for i, act := range acts {
		parts[i] = act.String()
	}
	return strings.Join(parts, "; ")
}

// String is an act in a few words. They are the `action` of traj.jsonl, and so a part of its format.
func (a Act) String() string {
	words := []string{cmp.Or(string(a.Action.Kind), a.Input)}
	for _, point := range []*action.Point{a.Action.From, a.Action.At} {
		if point != nil {
			words = append(words, fmt.Sprintf("(%d, %d)", point.X, point.Y))
		}
	}
	if a.Action.Region != nil {
		region := a.Action.Region.Rect()
		words = append(words, fmt.Sprintf("(%d, %d) (%d, %d)", region.Min.X, region.Min.Y, region.Max.X, region.Max.Y))
	}
	if a.Action.Direction != "" {
		words = append(words, a.Action.Direction, strconv.Itoa(a.Action.Amount))
	}
	if a.Action.Text != "" {
		words = append(words, strconv.Quote(a.Action.Text))
	}
	if a.Action.Repeat > 1 {
		words = append(words, plain.Count(a.Action.Repeat, "time"))
	}
	if a.Action.Seconds > 0 {
		words = append(words, fmt.Sprintf("%gs", a.Action.Seconds))
	}
	if a.Verdict == Block {
		words = append(words, "[blocked]")
	}
	return strings.Join(words, " ")
}

// Steps loads the traj.jsonl in dir.
func Steps(dir string) ([]Step, error) {
	var steps []Step
	for step, err := range record.Entries[Step](filepath.Join(dir, TrajectoryFile)) {
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return steps, nil
}
