package guest

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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
	result, err := c.execute(ctx, argv)
	if err != nil {
		return Result{}, err
	}
	if result.Output == nil {
		// As empty output, a checker would read this as an empty folder.
		return Result{}, errors.New("the guest's answer to /execute has no output; have its server send one, even if empty")
	}
	return Result{Stdout: *result.Output, Stderr: result.Error, ExitCode: *result.ReturnCode}, nil
}

// executed is the guest's answer to a command. Its "status" is not read: that says "success" for a command that failed.
type executed struct {
	Output     *string `json:"output"`
	Error      string  `json:"error"`
	ReturnCode *int    `json:"returncode"`
}

func (c *Client) execute(ctx context.Context, argv []string) (executed, error) {
	request, err := json.Marshal(struct {
		Command []string `json:"command"`
		Shell   bool     `json:"shell"`
	}{Command: argv})
	if err != nil {
		return executed{}, errors.New("a guest command must be UTF-8 text")
	}
	data, err := c.post(ctx, request)
	if err != nil {
		return executed{}, err
	}
	var answer executed
	if json.Unmarshal(data, &answer, jsontext.AllowInvalidUTF8(true)) != nil || answer.ReturnCode == nil {
		return executed{}, fmt.Errorf("the guest's answer to /execute is not JSON with a returncode %s; "+
			"check that the slot's address is a guest server's", quote(data))
	}
	if *answer.ReturnCode < 0 {
		// As an exit code, a checker would read this crash as a no.
		return executed{}, fmt.Errorf("the command was killed by signal %d on the guest%s; check the guest's memory and logs",
			-*answer.ReturnCode, LastWords(answer.Error))
	}
	return answer, nil
}

// post sends a command. With Occupy, the call outlives ctx, because only its answer says that the command has ended.
func (c *Client) post(ctx context.Context, request []byte) ([]byte, error) {
	const path = "/execute"
	header := http.Header{"Content-Type": {"application/json"}}
	if c.Occupy == nil || ctx.Err() != nil {
		return c.call(ctx, http.MethodPost, path, header, request)
	}
	var data []byte
	ended, answered := c.Occupy(), make(chan error, 1)
	go func() {
		var err error
		data, err = c.call(context.WithoutCancel(ctx), http.MethodPost, path, header, request)
		ended()
		answered <- err
	}()
	select {
	case err := <-answered:
		return data, err
	case <-ctx.Done():
		return nil, noAnswer{unanswered(ctx, path, nil)}
	}
}

// LastWords is the end of what a failed command wrote to stderr, which is where the cause is, to put after its exit status.
func LastWords(stderr string) string {
	if line := LastLine(stderr); line != "" {
		return " " + plain.Private(plain.Short(line, 200))
	}
	return ""
}
