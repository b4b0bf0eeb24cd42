package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/plain"
)

const mockNotice = "MOCK: no real model took part"

func showCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "show EPISODE_DIR|RUN_DIR",
		Short: "Show an episode or a preflight step by step, or one request's exact bytes, or list a run's episodes",
		Example: `  cuaplan show runs/first
  cuaplan show runs/first/episode
  cuaplan show runs/first/episode --request 2 > request.json`,
		Args: cobra.ExactArgs(1),
	}
	number := command.Flags().Int("request", 0, "print request `N`, counted from 1, as the endpoint received it")
	format := formatFlag(command, formatJSON)
	command.RunE = func(command *cobra.Command, args []string) error {
		dir := args[0]
		if err := requireFolder(dir); err != nil {
			return err
		}
		switch wantsRequest := command.Flags().Changed("request"); {
		case wantsRequest && !isEpisode(dir):
			return usageError{fmt.Errorf("--request needs an episode's folder, and %s is not one", dir)}
		case wantsRequest:
			return printRequest(app.stdout, dir, *number)
		case !isEpisode(dir):
			return showRun(app.stdout, dir, format.name == formatJSON)
		}
		history, err := episode.Replay(dir, nil)
		if err != nil {
			return err
		}
		if format.name == formatJSON {
			return printJSON(app.stdout, struct {
				Episode episode.Record `json:"episode"`
				Steps   []episode.Step `json:"steps"`
			}{history.Record(), history.Steps})
		}
		printEpisode(app.stdout, history.Record(), history.Steps)
		return nil
	}
	return command
}

func printRequest(w io.Writer, dir string, number int) error {
	request, err := episode.Request(dir, number)
	if errors.Is(err, episode.ErrNoRequest) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	// Only a file or a pipe gets the very bytes.
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		request = []byte(inertJSON(request))
	}
	_, err = w.Write(request)
	return err
}

func printEpisode(w io.Writer, r episode.Record, steps []episode.Step) {
	if r.Mock {
		fmt.Fprintln(w, mockNotice)
	}
	printField(w, "task", r.Instruction)
	printField(w, "slot", r.Slot)
	printField(w, "contract", fmt.Sprintf("%.12s, %s, effort %s, %s", r.Hash, r.Contract.Model, r.Contract.Effort, r.Contract.Rules().Name))
	for _, step := range steps {
		printStep(w, step)
	}
	fmt.Fprintln(w)
	printField(w, "screenshot", r.LastScreenshot())
	printField(w, "ending", cmp.Or(string(r.Ending), "none yet: the episode is still running, or was cut off and not resumed"))
	printField(w, "", r.Message)
	printField(w, "total", fmt.Sprintf("%s, %s, %s; model %.1fs, desktop %.1fs",
		plain.Count(r.Steps, "step"), plain.Count(r.Actions, "action"), r.Estimate(), r.APISeconds, r.EnvironmentSeconds))
	printField(w, "", "This is the model's trail, not a result: only a checker says whether the task was done.")
}

func printStep(w io.Writer, step episode.Step) {
	fmt.Fprintf(w, "\nstep %d\n", step.Number)
	if step.NewConversation {
		printField(w, "  began", "a new conversation, with an account of the steps so far")
	}
	printField(w, "  saw", cmp.Or(step.SentAs, step.Seen))
	printField(w, "  thought", step.Thinking)
	printField(w, "  said", step.Words)
	if refusal := step.Refusal; refusal != nil {
		printField(w, "  refused", refusal.Category+": "+refusal.Explanation)
	}
	for _, act := range step.Acts {
		printField(w, "  action", fmt.Sprintf("%s: %s\n%s", strings.TrimSuffix(act.String(), " [blocked]"), act.Status, act.Reason))
		if act.Verdict == episode.Block {
			printField(w, "  asked", act.Input)
		}
		printField(w, "  script", act.Script)
		if act.Pointer != nil {
			printField(w, "  pointer", fmt.Sprintf("(%d, %d)", act.Pointer.X, act.Pointer.Y))
		}
		printField(w, "  after", act.After)
	}
	for _, send := range step.Sends {
		if send.Cause != "" {
			printField(w, "  send", fmt.Sprintf("%s, request id %s", send.Cause, cmp.Or(send.RequestID, "unknown")))
		}
	}
	switch u := step.Usage; {
	case step.StopReason == "" && step.PossiblyBilled > 0:
		printField(w, "  call", "no answer, and possibly billed: "+step.Estimate())
	case step.StopReason == "" && step.ChargedUSD > 0:
		printField(w, "  call", "no usable answer, "+step.Estimate())
	case step.StopReason == "":
		printField(w, "  call", "no answer, and the model did not run")
	default:
		printField(w, "  call", fmt.Sprintf("%s in %.1fs, %s; tokens: %s in, %s cache read, %s cache write, %s out", step.StopReason, step.APISeconds, step.Estimate(),
			tokens(u.InputTokens), tokens(u.CacheReadTokens), tokens(u.CacheWriteTokens), tokens(u.OutputTokens)))
	}
}

// printField indents every line of text, so that none of the model's can pass for a field.
func printField(w io.Writer, name, text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		fmt.Fprintf(w, "%-10s %s\n", name, plain.Line(strings.TrimRight(line, "\r\n")))
		name = ""
	}
}

func tokens(count *int) string {
	if count == nil {
		return "unknown"
	}
	return strconv.Itoa(*count)
}
