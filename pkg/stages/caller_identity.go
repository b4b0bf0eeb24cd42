package stages

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// Identity is a caller that STS vouched for in this run. It is never stored, so every run asks again.
type Identity struct {
	bedrock.Identity
	// config holds the very credentials that STS saw.
	config aws.Config
}

// HandleName implements plan.Handle.
func (*Identity) HandleName() string { return "identity" }

type callerIdentityIn struct {
	Region  string `plan:"region" default:"us-east-1" doc:"The region in which STS is asked."`
	Account string `plan:"account" doc:"The AWS account that the caller must belong to."`
}

type callerIdentityOut struct {
	Identity *Identity `plan:"identity" doc:"The caller, for the stages that call Bedrock."`
	builtin.IdentityOutputs
}

func callerIdentityStage() *plan.Stage {
	return plan.NewStage(plan.Spec[callerIdentityIn, callerIdentityOut]{
		Name:    builtin.IdentityStage,
		Summary: "Asks STS who is calling, and refuses root.",
		Run:     runCallerIdentity, Check: checkCallerIdentity, Safe: true, Repeatable: true,
		Describe: func(out callerIdentityOut) string {
			return fmt.Sprintf("%s in account %s", out.PrincipalKind, out.Account)
		},
	})
}

var accountID = regexp.MustCompile(`^[0-9]{12}$`)

func checkCallerIdentity(review *plan.Review, in callerIdentityIn) (unknown callerIdentityOut) {
	if err := contract.CheckRegion(in.Region); err != nil && review.Known("region") {
		review.Problem("region", "%v", err)
	}
	if in.Account != "" && !accountID.MatchString(in.Account) {
		review.Problem("account", "account must be an AWS account's 12 digits, not %q", in.Account)
	}
	return unknown
}

func runCallerIdentity(ctx context.Context, call *plan.Call, in callerIdentityIn) (callerIdentityOut, error) {
	config, err := call.World.AWS(ctx, in.Region, in.Account)
	if err != nil {
		return callerIdentityOut{}, err
	}
	caller, err := bedrock.WhoAmI(ctx, config)
	refused := errors.Is(err, bedrock.ErrPrincipalRefused)
	if err == nil || refused || caller.Endpoint.IsMock() {
		if err := call.UseEndpoint(caller.Endpoint.IsMock()); err != nil {
			return callerIdentityOut{}, err
		}
	}
	out := callerIdentityOut{IdentityOutputs: builtin.IdentityOutputsOf(caller)}
	switch {
	case refused:
		return out, plan.Fail("%v", err)
	case err != nil:
		return out, err
	case in.Account != "" && in.Account != caller.Account:
		return out, plan.Fail("the caller is in account %s, and the plan expects %s; sign in to that account",
			caller.Account, in.Account)
	}
	saved := builtin.IdentityRecord{Header: call.Header(), Identity: caller}
	if err := record.WriteJSON(filepath.Join(call.Dir, builtin.IdentityFile), saved); err != nil {
		return out, err
	}
	out.Identity = &Identity{caller, config}
	return out, nil
}
