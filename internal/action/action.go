// Package action stands between the model and the desktop.
//
// Parse turns a tool call into one of 13 typed actions, or refuses it. Action.Script turns that
// into a flat pyautogui script. Validate, which shares no code with either, accepts only scripts
// whose every argument is a literal, so that no text from the model can become code.
package action

import (
	"errors"
	"fmt"
)

// Kind is the name of an action, as the model spells it.
type Kind string

// The allowed actions.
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

// Kinds is the allowlist.
var Kinds = []Kind{
	Screenshot, LeftClick, RightClick, MiddleClick, DoubleClick, TripleClick,
	MouseMove, LeftClickDrag, Scroll, Type, Key, HoldKey, Wait,
}

// Point is a place on the screen, in screenshot pixels.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// Action is a tool call that the allowlist accepts. Only the fields that its kind takes are set.
type Action struct {
	Kind Kind `json:"kind"`
	// From is where a drag starts.
	From *Point `json:"from,omitzero"`
	// At is where the pointer acts or a drag ends; nil means where the pointer already is.
	At *Point `json:"at,omitzero"`
	// Text is what to type, or else the chord or the modifiers, as the model wrote it.
	Text string `json:"text,omitzero"`
	// Keys is that chord or those modifiers, in pyautogui's names.
	Keys      []string `json:"keys,omitempty"`
	Direction string   `json:"direction,omitzero"`
	Amount    int      `json:"amount,omitzero"`
	Repeat    int      `json:"repeat,omitzero"`
	Seconds   float64  `json:"seconds,omitzero"`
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

func reject(rule Rule, format string, args ...any) error {
	return &Rejection{Rule: rule, Reason: fmt.Sprintf(format, args...)}
}

// ErrUnfaithful marks a valid action that the guest would get wrong: the desktop's failure, not the model's.
var ErrUnfaithful = errors.New("the guest cannot perform this action faithfully")
