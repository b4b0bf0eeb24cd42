// Package stages holds the built-in stages, one to a file. Each turns typed inputs into
// a call of the packages below and typed outputs. Start with Builtin.
package stages

import "github.com/cuaplan/cuaplan/pkg/plan"

// Builtin returns the stages that cuaplan comes with. Append to it to build a binary with more.
func Builtin() plan.Registry {
	var stages plan.Registry
	// The Bedrock route.
	stages = append(stages, callerIdentityStage(), freezeStage(), preflightStage(), episodeStage())

	// Commands.
	stages = append(stages, checkerHookStage(), commandStage())

	// The validator.
	stages = append(stages, bundleValidateStage(), loadBundleStage())
	stages = append(stages, checkStages()...)
	stages = append(stages, checkRowsStage())

	return stages
}
