package guest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/plain"
)

// Result is what a command that ran to its end left behind.
type Result struct {
	Stdout   string
	Stderr   string
	ExitCode int
}

// Run runs a command on the guest, with no shell. A command that exits non-zero is a Result; one that a signal kills is an error.
func (c *Client) Run(ctx context.Context, argv []string) (Result, error) {
	request, err := json.Marshal(struct {
		Command []string `json:"command"`
		Shell   bool     `json:"shell"`
	}{Command: argv})
	if err != nil {
		return Result{}, errors.New("a guest command must be UTF-8 text")
	}
	data, err := c.call(ctx, http.MethodPost, "/execute", http.Header{"Content-Type": {"application/json"}}, request)
	if err != nil {
		return Result{}, err
	}
	// "status" is not read: it says "success" for a command that failed.
	var answer struct {
		Output     string `json:"output"`
		Error      string `json:"error"`
		ReturnCode *int   `json:"returncode"`
	}
	if json.Unmarshal(data, &answer, jsontext.AllowInvalidUTF8(true)) != nil || answer.ReturnCode == nil {
		return Result{}, fmt.Errorf("the guest's answer to /execute is not JSON with a returncode (%s); check that the slot's address is a guest server's", quote(data))
	}
	if *answer.ReturnCode < 0 {
		// As an exit code, a checker would read this crash as a no.
		return Result{}, fmt.Errorf("the command was killed by signal %d on the guest%s; check the guest's memory and logs", -*answer.ReturnCode, LastWords(answer.Error))
	}
	return Result{Stdout: answer.Output, Stderr: answer.Error, ExitCode: *answer.ReturnCode}, nil
}

// Perform runs an action's script. It sends none that the literal-only validator refuses.
func (c *Client) Perform(ctx context.Context, script string) error {
	if err := action.Validate(script); err != nil {
		return err
	}
	result, err := c.Run(ctx, []string{"python", "-c", action.Preamble + script})
	if err == nil && result.ExitCode != 0 {
		return fmt.Errorf("the action's script exited with status %d on the guest%s; check that its python can use pyautogui on the display",
			result.ExitCode, LastWords(result.Stderr))
	}
	return err
}

// LastWords is the end of what a failed command wrote to stderr, which is where the cause is, to put after its exit status.
func LastWords(stderr string) string {
	stderr = strings.TrimSpace(stderr)
	if stderr == "" {
		return ""
	}
	return " (" + plain.Short(stderr[strings.LastIndexByte(stderr, '\n')+1:], 200) + ")"
}
