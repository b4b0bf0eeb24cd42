package guest

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/action"
)

// Keyboard says whether pyautogui would type text rightly on a guest.
type Keyboard string

// The states of a keyboard. Records hold these names, so they do not change.
const (
	KeyboardUS          Keyboard = "us"
	KeyboardUnknown     Keyboard = "unknown" // The guest answered, but cannot say.
	KeyboardOtherLayout Keyboard = "other_layout"
	KeyboardCapsLock    Keyboard = "caps_lock"
)

// Keyboards lists the names of those states.
var Keyboards = []string{
	string(KeyboardUS), string(KeyboardUnknown), string(KeyboardOtherLayout), string(KeyboardCapsLock),
}

//go:embed keyboard.py
var keyboardProgram string

// The commands that Keyboard and Pointer send. Neither changes anything on the desktop.
var (
	KeyboardCommand = []string{"python", "-c", keyboardProgram}
	PointerCommand  = []string{"python", "-c", action.Preamble + "print(*pyautogui.position())"}
)

// Keyboard asks the guest for the state of its keyboard. The error is for a guest that does not answer at all.
func (c *Client) Keyboard(ctx context.Context) (Keyboard, error) {
	result, err := c.Run(ctx, KeyboardCommand)
	if _, silent := errors.AsType[noAnswer](err); silent {
		return "", err
	}
	if state := LastLine(result.Stdout); result.ExitCode == 0 && slices.Contains(Keyboards, state) {
		return Keyboard(state), nil
	}
	return KeyboardUnknown, nil
}

// Pointer gives the place of the pointer, in the desktop's pixels.
func (c *Client) Pointer(ctx context.Context) (action.Point, error) {
	result, err := c.Run(ctx, PointerCommand)
	if err != nil {
		return action.Point{}, err
	}
	var p action.Point
	if _, err := fmt.Sscanf(LastLine(result.Stdout), "%d %d", &p.X, &p.Y); err != nil || result.ExitCode != 0 {
		return action.Point{}, fmt.Errorf("the guest did not say where its pointer is%s; %s",
			LastWords(result.Stderr), checkPyautogui)
	}
	return p, nil
}

// lastLine passes over the warnings that python-xlib prints to stdout.
func LastLine(output string) string {
	output = strings.TrimSpace(output)
	return output[strings.LastIndexByte(output, '\n')+1:]
}
