// Package builtin is what the built-in stages leave on record: their names and their outputs other than handles.
// The stages in pkg/stages embed these structs, and whoever reads a run decodes into them.
package builtin

import (
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// The names of the built-in stages. Those of the standard checks are in trace.Checks.
const (
	IdentityStage   = "caller-identity"
	FreezeStage     = "freeze"
	PreflightStage  = "preflight"
	EpisodeStage    = "episode"
	CheckerStage    = "checker-hook"
	CommandStage    = "command"
	ValidateStage   = "bundle-validate"
	LoadBundleStage = "load-bundle"
	CheckRowsStage  = "check-rows"
)

// The files in which command and checker-hook save what was printed.
const (
	StdoutFile = "stdout.txt"
	StderrFile = "stderr.txt"
)

// IsStandardCheck says whether the stage of that name runs one of the validator's own checks.
func IsStandardCheck(stage string) bool {
	return slices.ContainsFunc(trace.Checks(), func(check trace.Check) bool { return check.Name == stage })
}

// IsValidatorStage says whether a validation record has that stage's findings anyway. Any other may be a team's check.
func IsValidatorStage(stage string) bool {
	return stage == LoadBundleStage || stage == ValidateStage || IsStandardCheck(stage)
}

// MayBeTeamCheck says whether the stage of that name could take a bundle or its rows for a team's own rule.
func MayBeTeamCheck(stage string) bool {
	others := []string{IdentityStage, FreezeStage, PreflightStage, EpisodeStage, CheckerStage}
	return !IsValidatorStage(stage) && !slices.Contains(others, stage)
}

// Fields yields the name of each output in one of this package's structs, and a pointer to its value.
func Fields[Outputs any](outputs *Outputs) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		value := reflect.ValueOf(outputs).Elem()
		for _, field := range lang.VisibleFields(value.Type()) {
			name, _, _ := strings.Cut(field.Tag.Get("plan"), ",")
			if name != "" && !yield(name, value.FieldByIndex(field.Index).Addr().Interface()) {
				return
			}
		}
	}
}
