package episode

// Ending is why an episode stopped.
type Ending string

// The endings. Only the first two are not failures, and neither says that the task was done.
const (
	DoneClaimed     Ending = "done_claimed"
	MaxSteps        Ending = "max_steps"
	ActionRejected  Ending = "action_rejected"
	ModelStopped    Ending = "model_stopped"
	EndpointError   Ending = "endpoint_error"
	BackendError    Ending = "backend_error"
	RequestTooLarge Ending = "request_too_large"
	BudgetExceeded  Ending = "budget_exceeded"
	Interrupted     Ending = "interrupted"
)

// The causes of a backend_error, and of a model_stopped for a reason that we do not know.
const (
	CauseDesktop     = "desktop"
	CauseKeyboard    = "keyboard"
	CauseUnfaithful  = ruleUnfaithful // a limit of the task on this guest, and no fault of the slot
	CauseUnknownStop = "unknown_stop_reason"
)

// Count is how a report counts an episode.
type Count int

// The ways to count an episode.
const (
	NotMeasured Count = iota // the model had no fair try
	NotPassed                // the model itself ended its try, whatever the desktop shows
	ByChecker                // the checker decides
)

// Counts says how a report counts an episode with this ending.
func (e Ending) Counts() Count {
	switch e {
	case DoneClaimed, MaxSteps:
		return ByChecker
	case ActionRejected, ModelStopped:
		return NotPassed
	}
	return NotMeasured
}
