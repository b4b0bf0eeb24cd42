// Package stages holds the built-in stages, one to a file. Each turns typed inputs into
// a call of the packages below and typed outputs. Start with Builtin.
package stages

import (
	"slices"

	"github.com/cuaplan/cuaplan/pkg/plan"
)

// Builtin returns the stages that cuaplan comes with. Append to it to build a binary with more.
func Builtin() plan.Registry {
	return slices.Concat(
		plan.Registry{callerIdentityStage(), freezeStage(), preflightStage(), episodeStage(),
			checkerHookStage(), commandStage()},
		plan.Registry{bundleValidateStage(), loadBundleStage()}, checkStages(), plan.Registry{checkRowsStage()},
	)
}
