package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/verify"
)

// mostProblemsShown keeps a wholly false run readable; --format json has them all.
const mostProblemsShown = 20

var sealText = regexp.MustCompile(`^[0-9a-fA-F]{64}$`)

func verifyCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "verify RUN_DIR",
		Short: "Replay a run from its files, offline, and find any record that is false",
		Example: `  cuaplan verify runs/first
  cuaplan verify runs/first --seal "$SEAL"`,
		Args: cobra.ExactArgs(1),
	}
	seal := command.Flags().String("seal", "", "the `HASH` that the run printed, kept somewhere else")
	format := formatFlag(command, formatJSON)
	command.RunE = func(command *cobra.Command, args []string) error {
		// An empty one is most likely a shell variable that was never set.
		if command.Flags().Changed("seal") && !sealText.MatchString(*seal) {
			return usageError{errors.New("--seal takes all 64 hex digits that the run printed")}
		}
		if err := requireFolder(args[0]); err != nil {
			return err
		}
		collectForReading()
		found, err := verify.Run(command.Context(), args[0], *seal, app.stages.Signatures())
		if err != nil {
			return err
		}
		if format.name == formatJSON {
			err = printJSON(app.stdout, found)
		} else {
			printVerification(app.stdout, args[0], found, *seal != "")
		}
		if err == nil && !found.Verified {
			err = errFailed
		}
		return err
	}
	return command
}

func requireFolder(path string) error {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return usageError{fmt.Errorf("there is no folder %s", path)}
	}
	return nil
}

func printVerification(w io.Writer, dir string, found verify.Verification, sealGiven bool) {
	if !found.Verified {
		fmt.Fprintf(w, "%s: does NOT verify\n", plain.Line(dir))
		for _, problem := range found.Problems[:min(len(found.Problems), mostProblemsShown)] {
			fmt.Fprintln(w, " ", plain.Short(problem, 500))
		}
		if more := len(found.Problems) - mostProblemsShown; more > 0 {
			fmt.Fprintf(w, "  and %d more; --format json lists all\n", more)
		}
		return
	}
	fmt.Fprintf(w, "%s: verified; %s, %s replayed, %s rebuilt\n", plain.Line(dir),
		plain.Count(found.Files, "file"), plain.Count(found.Episodes, "episode"),
		plain.Count(found.Requests, "request"))
	fmt.Fprintf(w, "  the run's status is %s\n", found.RunStatus)
	if found.Shard.Count > 1 {
		fmt.Fprintf(w, "  it is shard %d/%d, and holds only that share of the jobs\n", found.Shard.Index, found.Shard.Count)
	}
	if found.Mock {
		fmt.Fprintln(w, "  MOCK: no real model took part")
	}
	for _, path := range found.Outside {
		fmt.Fprintf(w, "  not read, since it is outside the folder: %s\n", plain.Line(path))
	}
	for _, sentence := range found.NotProved {
		fmt.Fprintf(w, "  NOT proved: %s\n", plain.Line(sentence))
	}
	if sealGiven {
		fmt.Fprintf(w, "  seal %s matches\n", found.Seal)
	} else {
		fmt.Fprintf(w, "  seal %s\n  only --seal, with one kept elsewhere, rules out a folder that was forged whole\n",
			found.Seal)
	}
}
