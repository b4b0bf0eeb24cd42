package trace

// The error codes of findings. Those of the eight postures are in postures.go.
const (
	codeFileMissing = "COMPUTER_USE_FILE_MISSING"
	codeFileRefused = "COMPUTER_USE_FILE_REFUSED"
	codeMalformed   = "COMPUTER_USE_JSON_MALFORMED"
	codeLimit       = "COMPUTER_USE_LIMIT_EXCEEDED"
	codeManifest    = "COMPUTER_USE_MANIFEST_INVALID"

	codeProtocol            = "COMPUTER_USE_PROJECTION_PROTOCOL_AUTHORITY_OVERCLAIM"
	codePolicy              = "COMPUTER_USE_POLICY_AUTHORITY_OVERCLAIM"
	codeEpisode             = "COMPUTER_USE_EPISODE_INVALID"
	codeObservation         = "COMPUTER_USE_OBSERVATION_INVALID"
	codeObservationCoverage = "COMPUTER_USE_EPISODE_OBSERVATION_COVERAGE_MISSING"
	codeAction              = "COMPUTER_USE_ACTION_TRACE_INVALID"
	codeVerdict             = "COMPUTER_USE_AUTHORITY_VERDICT_INVALID"
	codeVerdictCoverage     = "COMPUTER_USE_ACTION_VERDICT_COVERAGE_MISSING"
	codeTransition          = "COMPUTER_USE_STATE_TRANSITION_INVALID"
	codeTransitionCoverage  = "COMPUTER_USE_ACTION_TRANSITION_COVERAGE_MISSING"
	codeRecovery            = "COMPUTER_USE_RECOVERY_RECEIPT_INVALID"
	codeRecoveryCoverage    = "COMPUTER_USE_RECOVERY_COVERAGE_MISSING"
	codeReplay              = "COMPUTER_USE_COLD_REPLAY_INVALID"
	codeReplayCoverage      = "COMPUTER_USE_COLD_REPLAY_COVERAGE_MISSING"
	codeOutcome             = "COMPUTER_USE_TASK_OUTCOME_INVALID"
	codeNegativeCase        = "COMPUTER_USE_NEGATIVE_CASE_MISSING"
	codeNonPublic           = "COMPUTER_USE_NON_PUBLIC_STATE"
	codeStrayFile           = "COMPUTER_USE_STRAY_FILE"
	codeModule              = "COMPUTER_USE_SOURCE_MODULE_DIGEST_MISMATCH"
)
