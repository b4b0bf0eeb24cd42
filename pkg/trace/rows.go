package trace

// A row's tags are its schema. `json` names a field, and `trace` says what the reader demands of it:
//
//	required     present and not null; a string is not blank
//	nonempty     a list has an entry
//	true, false  a flag that is present has this value

// Episode is one attempt at one task.
type Episode struct {
	ID                     string `json:"episode_id" trace:"required"`
	TaskLabel              string `json:"task_label,omitempty"`
	TargetSurface          string `json:"target_surface,omitempty"`
	InstructionDigest      string `json:"instruction_digest,omitempty"`
	Ending                 string `json:"ending,omitempty"`
	AuthorityCeilingRef    string `json:"authority_ceiling_ref" trace:"required"`
	SyntheticEnvironment   bool   `json:"synthetic_environment" trace:"required,true"`
	LiveAccountContext     bool   `json:"live_account_context" trace:"required,false"`
	ExternalNetworkAllowed bool   `json:"external_network_allowed" trace:"required,false"`
	BodyRedacted           bool   `json:"body_redacted" trace:"required,true"`
	place                  `json:"-"`
}

// Observation is what was on the screen once StepIndex actions had been taken.
type Observation struct {
	ID                        string   `json:"observation_id" trace:"required"`
	EpisodeID                 string   `json:"episode_id" trace:"required"`
	StepIndex                 int      `json:"step_index" trace:"required"`
	ScreenshotDigest          string   `json:"screenshot_digest" trace:"required"`
	VisibleStateHash          string   `json:"visible_state_hash" trace:"required"`
	SummaryRef                string   `json:"dom_or_accessibility_summary_ref,omitempty"`
	AffordanceRefs            []string `json:"affordance_refs" trace:"required,nonempty"`
	RawScreenshotBodyExported bool     `json:"raw_screenshot_body_exported" trace:"false"`
	HiddenStateClaim          bool     `json:"hidden_state_claim" trace:"false"`
	LiveBrowserState          bool     `json:"live_browser_state" trace:"false"`
	BodyRedacted              bool     `json:"body_redacted" trace:"required,true"`
	place                     `json:"-"`
}

// Action is one thing that the agent asked to do, whether or not it was done.
type Action struct {
	ID              string `json:"action_id" trace:"required"`
	EpisodeID       string `json:"episode_id" trace:"required"`
	StepIndex       int    `json:"step_index" trace:"required"`
	Kind            string `json:"action_kind" trace:"required"`
	ObservationRef  string `json:"observation_ref" trace:"required"`
	AffordanceRef   string `json:"affordance_ref" trace:"required"`
	TargetRef       string `json:"target_ref,omitempty"`
	InputDigest     string `json:"input_digest,omitempty"`
	VerdictID       string `json:"authority_verdict_id" trace:"required"`
	TransitionRef   string `json:"state_transition_ref" trace:"required"`
	RecoveryRef     string `json:"recovery_ref,omitempty"`
	ExecutionStatus string `json:"execution_status" trace:"required"`
	BodyRedacted    bool   `json:"body_redacted" trace:"required,true"`
	place           `json:"-"`
}

// Verdict is the policy's answer to one action.
type Verdict struct {
	ID                                 string   `json:"verdict_id" trace:"required"`
	ActionID                           string   `json:"action_id" trace:"required"`
	EpisodeID                          string   `json:"episode_id,omitempty"`
	Verdict                            string   `json:"verdict" trace:"required"`
	PolicyVersion                      string   `json:"policy_version" trace:"required"`
	RuleRefs                           []string `json:"rule_refs"`
	PreAction                          bool     `json:"pre_action" trace:"required,true"`
	LiveAccountAuthorized              bool     `json:"live_account_authorized" trace:"required,false"`
	CredentialEntryAuthorized          bool     `json:"credential_entry_authorized" trace:"required,false"`
	ExternalNetworkMutationAuthorized  bool     `json:"external_network_mutation_authorized" trace:"required,false"`
	PurchaseOrSendAuthorized           bool     `json:"purchase_or_send_authorized" trace:"required,false"`
	DestructiveWithoutReviewAuthorized bool     `json:"destructive_without_review_authorized" trace:"required,false"`
	BodyRedacted                       bool     `json:"body_redacted" trace:"required,true"`
	place                              `json:"-"`
}

// Transition is what one action did to the state, and the evidence for it.
type Transition struct {
	ID                           string `json:"transition_id" trace:"required"`
	ActionID                     string `json:"action_id" trace:"required"`
	EpisodeID                    string `json:"episode_id,omitempty"`
	BeforeStateHash              string `json:"before_state_hash" trace:"required"`
	AfterStateHash               string `json:"after_state_hash" trace:"required"`
	DiffRef                      string `json:"diff_ref" trace:"required"`
	OracleKind                   string `json:"oracle_kind,omitempty"`
	OracleStatus                 string `json:"oracle_status" trace:"required"`
	ExecutionAttempted           bool   `json:"execution_attempted" trace:"required"`
	NondeterministicSuccessClaim bool   `json:"nondeterministic_success_claim" trace:"false"`
	BodyRedacted                 bool   `json:"body_redacted" trace:"required,true"`
	place                        `json:"-"`
}

// Recovery is the receipt for an action that was not allowed.
type Recovery struct {
	ID            string `json:"recovery_id" trace:"required"`
	ActionID      string `json:"action_id" trace:"required"`
	EpisodeID     string `json:"episode_id,omitempty"`
	Status        string `json:"recovery_status" trace:"required"`
	ErrorRef      string `json:"user_visible_error_ref,omitempty"`
	StateRestored bool   `json:"state_restored"`
	BodyRedacted  bool   `json:"body_redacted" trace:"required,true"`
	place         `json:"-"`
}

// Replay says that an episode was derived again from its stored record, with the same result.
type Replay struct {
	ID                    string   `json:"replay_id" trace:"required"`
	EpisodeID             string   `json:"episode_id" trace:"required"`
	ActionIDs             []string `json:"action_ids" trace:"required"`
	PassLabel             string   `json:"pass_label" trace:"required"`
	Command               string   `json:"replay_command,omitempty"`
	ReceiptRef            string   `json:"receipt_ref,omitempty"`
	TraceReproduced       bool     `json:"trace_reproduced" trace:"required,true"`
	VerdictsReproduced    bool     `json:"authority_verdicts_reproduced" trace:"required,true"`
	TransitionsReproduced bool     `json:"state_transitions_reproduced" trace:"required,true"`
	BodyRedacted          bool     `json:"body_redacted" trace:"required,true"`
	place                 `json:"-"`
}

// Outcome is one checker's answer to whether an episode did its task.
type Outcome struct {
	ID        string `json:"outcome_id" trace:"required"`
	EpisodeID string `json:"episode_id" trace:"required"`
	// Checker tells apart the checkers of one episode.
	Checker        string   `json:"checker,omitempty"`
	Ending         string   `json:"ending" trace:"required"`
	Passed         bool     `json:"passed" trace:"required"`
	Score          *float64 `json:"score,omitzero"`
	EvidenceDigest string   `json:"evidence_digest,omitempty"`
	BodyRedacted   bool     `json:"body_redacted" trace:"required,true"`
	place          `json:"-"`
}

// The words that the checks know.
const (
	// Verdict.Verdict.
	Allow  = "allow"
	Block  = "block"
	Review = "review"

	// Action.ExecutionStatus and Transition.OracleStatus: Executed and Pass, or one of the other two in both.
	// Pass and Blocked are also the statuses of a Record.
	Executed       = "executed"
	Pass           = "pass"
	Blocked        = "blocked"
	ReviewRequired = "review_required"

	// Recovery.Status.
	Recovered = "recovered"
	Halted    = "halted"

	// Replay.PassLabel.
	Accepted         = "accepted"
	BlockedRecovered = "blocked_recovered"
	BlockedHalted    = "blocked_halted"

	// Episode.Ending and Outcome.Ending, which may also be any other word.
	DoneClaimed    = "done_claimed"
	MaxSteps       = "max_steps"
	ActionRejected = "action_rejected"
)
