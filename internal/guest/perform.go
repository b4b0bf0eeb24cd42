package guest

import (
	"context"
	_ "embed"
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/cuaplan/cuaplan/internal/action"
)

//go:embed x11.py
var x11Source string

// x11Heading marks the program where a guest's error repeats it.
const x11Heading = "# cuaplan x11"

var x11Program = x11Heading + "\n" + x11Source

const (
	// A piece of text this long is typed well within the guest's 120 s, even if each character needs a borrowed key.
	pieceRunes = 500
	// x11Refused is the status with which the x11 program gives a cause and a remedy of its own.
	x11Refused = 3
)

// Perform runs an action's script. It sends none that the literal-only validator refuses.
func (c *Client) Perform(ctx context.Context, script string) error {
	calls, err := action.Calls(script)
	if err != nil {
		return err
	}
	if !action.NeedsX11(calls) {
		return c.act(ctx, []string{"python", "-c", action.Preamble + script})
	}
	for _, piece := range pieces(calls) {
		input, err := json.Marshal(piece)
		if err != nil {
			return err
		}
		// Base64 is safe from the guest's locale, and from a server that rewrites "~/" in an argument.
		if err := c.act(ctx, []string{"python", "-c", x11Program, base64.StdEncoding.EncodeToString(input)}); err != nil {
			return err
		}
	}
	return nil
}

// pieces gives the calls of each command. Only text is split, so no command ends with a key down.
func pieces(calls []action.Call) [][]action.Call {
	if len(calls) > 1 || calls[0].Text == "" {
		return [][]action.Call{calls}
	}
	var all [][]action.Call
	for text := range slices.Chunk([]rune(calls[0].Text), pieceRunes) {
		all = append(all, []action.Call{{Func: calls[0].Func, Text: string(text)}})
	}
	return all
}

// X11Calls gives the calls in a command that Perform sent to the x11 program.
func X11Calls(argv []string) ([]action.Call, bool) {
	if len(argv) != 4 || argv[2] != x11Program {
		return nil, false
	}
	var calls []action.Call
	input, err := base64.StdEncoding.DecodeString(argv[3])
	ok := err == nil && json.Unmarshal(input, &calls) == nil
	return calls, ok
}

func (c *Client) act(ctx context.Context, argv []string) error {
	answer, err := c.execute(ctx, argv)
	switch {
	case err != nil || *answer.ReturnCode == 0:
		return err
	case *answer.ReturnCode == x11Refused:
		return fmt.Errorf("the guest could not finish the action%s", LastWords(answer.Error))
	}
	return fmt.Errorf("the action's script exited with status %d on the guest%s; %s",
		*answer.ReturnCode, LastWords(answer.Error), checkPyautogui)
}

const checkPyautogui = "check that its python can use pyautogui on the display"
