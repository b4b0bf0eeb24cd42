// Package action stands between the model and the desktop.
//
// Rules.Parse turns a tool call into a typed action, or refuses it. Action.Script turns that
// into a flat script. Validate, which shares no code with either, accepts only scripts
// whose every argument is a literal, so that no text from the model can become code.
package action

import (
	"errors"
	"fmt"
	"image"
)

// Kind is the name of an action, as the model spells it.
type Kind string

// The actions that every dialect allows.
const (
	Screenshot    Kind = "screenshot"
	LeftClick     Kind = "left_click"
	RightClick    Kind = "right_click"
	MiddleClick   Kind = "middle_click"
	DoubleClick   Kind = "double_click"
	TripleClick   Kind = "triple_click"
	MouseMove     Kind = "mouse_move"
	LeftClickDrag Kind = "left_click_drag"
	Scroll        Kind = "scroll"
	Type          Kind = "type"
	Key           Kind = "key"
	HoldKey       Kind = "hold_key"
	Wait          Kind = "wait"
)

// The actions that only Extended allows.
const (
	LeftMouseDown  Kind = "left_mouse_down"
	LeftMouseUp    Kind = "left_mouse_up"
	CursorPosition Kind = "cursor_position"
	Zoom           Kind = "zoom"
)

// Point is a place on the screen, in pixels.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// Region is a part of the screen. Right and Bottom are the first column and row outside it.
type Region struct {
	Left   int `json:"left"`
	Top    int `json:"top"`
	Right  int `json:"right"`
	Bottom int `json:"bottom"`
}

// Rect is the region as the image package has it.
func (r Region) Rect() image.Rectangle { return image.Rect(r.Left, r.Top, r.Right, r.Bottom) }

// Action is a tool call that the allowlist accepts. Only the fields that its kind takes are set.
// Its points and its region are in the desktop's pixels.
type Action struct {
	Kind Kind `json:"kind"`
	// From is where a drag starts.
	From *Point `json:"from,omitzero"`
	// At is where the pointer acts or a drag ends; nil means where the pointer already is.
	At *Point `json:"at,omitzero"`
	// Text is what to type, or else the chord or the modifiers, as the model wrote it.
	Text string `json:"text,omitzero"`
	// Keys is that chord or those modifiers, in pyautogui's names, or in X's if Extended.
	Keys      []string `json:"keys,omitempty"`
	Direction string   `json:"direction,omitzero"`
	Amount    int      `json:"amount,omitzero"`
	Repeat    int      `json:"repeat,omitzero"`
	Seconds   float64  `json:"seconds,omitzero"`
	// Sequence takes the place of Keys when a key action has several chords.
	Sequence [][]string `json:"sequence,omitzero"`
	// Region is what a zoom shows.
	Region *Region `json:"region,omitzero"`
	// Extended says that the action is of that dialect, whose scripts differ.
	Extended bool `json:"extended,omitzero"`
}

// Rule names why a tool call was rejected. Records hold these names, so they do not change.
type Rule string

// The rules that a tool call can break.
const (
	RuleUnknownTool   Rule = "unknown_tool"
	RuleInvalidInput  Rule = "invalid_input"
	RuleUnknownAction Rule = "unknown_action"
	RuleRefusedAction Rule = "refused_action"
	RuleOffScreen     Rule = "off_screen"
	RuleUnknownKey    Rule = "unknown_key"
)

// Rejection is a tool call that the allowlist does not accept: the model's failure.
type Rejection struct {
	Rule   Rule
	Reason string
}

func (r *Rejection) Error() string { return r.Reason }

// reject gives a cause, and then the remedy unless the cause already implies it.
func (d Dialect) reject(rule Rule, remedy, format string, args ...any) error {
	reason := fmt.Sprintf(format, args...)
	if d.lenient() && remedy != "" {
		reason += "; " + remedy
	}
	return &Rejection{Rule: rule, Reason: reason}
}

// ErrUnfaithful marks a valid action that the guest would get wrong: the desktop's failure, not the model's.
var ErrUnfaithful = errors.New("the guest cannot perform this action faithfully")
