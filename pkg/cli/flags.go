package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cuaplan/cuaplan/pkg/plan"
)

// format is the value of --format.
type format struct {
	name    string
	choices []string
}

// The formats of results.
const (
	formatText   = "text"
	formatJSON   = "json"
	formatGitHub = "github"
	formatJUnit  = "junit"
)

// formatFlag adds --format, which takes text or one of others.
func formatFlag(command *cobra.Command, others ...string) *format {
	f := &format{formatText, append([]string{formatText}, others...)}
	command.Flags().Var(f, "format", "how to print the results: "+strings.Join(f.choices, ", "))
	_ = command.RegisterFlagCompletionFunc("format",
		cobra.FixedCompletions(f.choices, cobra.ShellCompDirectiveNoFileComp)) // the flag is new
	return f
}

func (f *format) String() string { return f.name }
func (f *format) Type() string   { return "FORMAT" }

func (f *format) Set(name string) error {
	if !slices.Contains(f.choices, name) {
		return errors.New("choose from " + strings.Join(f.choices, ", "))
	}
	f.name = name
	return nil
}

// settings is the values of --set.
type settings map[string]string

func setFlag(command *cobra.Command) settings {
	set := settings{}
	command.Flags().Var(set, "set", "give a param a value; may be repeated")
	return set
}

func (s settings) String() string { return "" }
func (s settings) Type() string   { return "NAME=VALUE" }

func (s settings) Set(text string) error {
	name, value, ok := strings.Cut(text, "=")
	if !ok {
		return errors.New("write NAME=VALUE")
	} else if _, twice := s[name]; twice {
		return fmt.Errorf("%s is already set", name)
	}
	s[name] = value
	return nil
}

// shard is the value of --shard.
type shard plan.Shard

func (s *shard) String() string { return "" }
func (s *shard) Type() string   { return "I/N" }

func (s *shard) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	var errIndex, errCount error
	s.Index, errIndex = strconv.Atoi(index)
	s.Count, errCount = strconv.Atoi(count)
	if errIndex != nil || errCount != nil || s.Index < 0 || s.Index >= s.Count {
		return errors.New("write I/N with I from 0 to N-1, such as 0/3")
	}
	return nil
}

func completePlans(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt
}
