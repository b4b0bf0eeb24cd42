package stages

import (
	"context"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

type bundleIn struct {
	Bundle *Bundle `plan:"bundle,path" doc:"A bundle's folder, or an earlier stage's bundle."`
}

type loadBundleOut struct {
	Bundle *Bundle `plan:"bundle" doc:"The bundle as it was read, for the checks."`
}

func loadBundleStage() *plan.Stage {
	return plan.NewStage(plan.Spec[bundleIn, loadBundleOut]{
		Name:    builtin.LoadBundleStage,
		Summary: "Reads a trace bundle strictly, and fails if a file is missing, refused or malformed.",
		Safe:    true, Repeatable: true,
		Check: func(review *plan.Review, in bundleIn) loadBundleOut {
			in.Bundle.refuseOpen(review)
			return loadBundleOut{}
		},
		Run: func(ctx context.Context, call *plan.Call, in bundleIn) (loadBundleOut, error) {
			bundle := newBundle(in.Bundle.dir)
			loaded, err := bundle.load(ctx, true)
			if err != nil {
				return loadBundleOut{}, err
			}
			return loadBundleOut{bundle}, bundle.Report(call, loaded.Loading())
		},
	})
}
