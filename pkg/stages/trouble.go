package stages

import (
	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// troubleOf tells the runner what the cause of a failed call, or of an episode's ending, means for other jobs.
func troubleOf(cause bedrock.Cause) plan.Trouble {
	switch cause {
	case bedrock.ExpiredCredentials:
		return plan.CredentialsTrouble
	case bedrock.Denied, bedrock.NoModel, bedrock.DailyQuota, bedrock.WrongEndpoint:
		return plan.AccessTrouble
	case bedrock.TooLarge, bedrock.Filtered, episode.CauseUnfaithful:
		return plan.TaskLimit
	case episode.CauseDesktop, episode.CauseKeyboard:
		return plan.SlotTrouble
	}
	if cause.Passing() {
		return plan.EndpointTrouble
	}
	return ""
}

// reportSends tells the runner of each send as it ends, since an episode may wait out an outage by itself.
func reportSends(call *plan.Call) func(bedrock.Cause) {
	return func(cause bedrock.Cause) {
		if cause == "" {
			call.Answered()
		} else if trouble := troubleOf(cause); trouble != "" {
			call.Blame(trouble)
		}
	}
}

// blameEnding says why an episode was not measured, where no send or reservation has said so.
func blameEnding(call *plan.Call, ended episode.Record) {
	ownBudget := ended.Ending == episode.BudgetExceeded && call.Blamed() != plan.BudgetSpent
	if ownBudget || ended.Ending == episode.RequestTooLarge {
		call.Blame(plan.TaskLimit)
	} else if ended.Ending == episode.BackendError {
		call.Blame(troubleOf(bedrock.Cause(ended.Cause)))
	}
}
