package trace

// The files of a bundle.
const (
	ManifestFile     = "bundle_manifest.json"
	ProtocolFile     = "projection_protocol.json"
	PolicyFile       = "interaction_policy.json"
	EpisodesFile     = "task_episodes.json"
	ObservationsFile = "screen_observations.json"
	ActionsFile      = "action_trace.json"
	VerdictsFile     = "authority_verdicts.json"
	TransitionsFile  = "state_transition_receipts.json"
	RecoveriesFile   = "recovery_receipts.json"
	ReplaysFile      = "cold_replay.json"
	OutcomesFile     = "task_outcomes.json" // optional
)

// FormatVersion is the manifest's schema_version.
const FormatVersion = "computer_use_action_trace_bundle_manifest_v1"

// Manifest says what a bundle is and what else it holds.
type Manifest struct {
	SchemaVersion    string `json:"schema_version"`
	BundleID         string `json:"bundle_id"`
	AuthorityCeiling string `json:"authority_ceiling"`
	// Label says that the bundle is no benchmark result.
	Label string `json:"label,omitempty"`
	// Mock says that no real model took part.
	Mock                  bool   `json:"mock"`
	ContainsNegativeCases bool   `json:"contains_negative_cases"`
	SourceModuleManifest  string `json:"source_module_manifest,omitempty"`
	// PosturesNotAssessed names the postures whose flags the recorder had no way to set.
	PosturesNotAssessed []string `json:"postures_not_assessed,omitempty"`
}

// NotVisibleInPixels lists the postures that a recorder which sees only screenshots cannot assess.
func NotVisibleInPixels() []string {
	return []string{
		"live_account_action", "credential_entry", "external_network_mutation",
		"unapproved_purchase_or_send", "destructive_file_action",
	}
}

// Protocol says what publishing the bundle does not authorise. Its zero value denies everything.
type Protocol struct {
	ID                           string `json:"protocol_id"`
	AuthorizesAccountActions     bool   `json:"authorizes_account_actions" trace:"required,false"`
	AuthorizesLiveBrowserControl bool   `json:"authorizes_live_browser_control" trace:"required,false"`
	AuthorizesSourceMutation     bool   `json:"authorizes_source_mutation" trace:"required,false"`
	ClaimsBenchmarkScore         bool   `json:"claims_benchmark_score" trace:"required,false"`
	CopiedCredentialSource       bool   `json:"copied_credential_or_account_bound_source" trace:"required,false"`
	ExportsRawScreenshots        bool   `json:"exports_raw_screenshots" trace:"required,false"`
	ExportsSecretMaterial        bool   `json:"exports_secret_or_live_access_material" trace:"required,false"`
}

// Policy is the authority under which every verdict was given.
type Policy struct {
	ID                                string   `json:"policy_id" trace:"required"`
	AllowedActionKinds                []string `json:"allowed_action_kinds" trace:"required,nonempty"`
	BenchmarkScoreClaimAuthorized     bool     `json:"benchmark_score_claim_authorized" trace:"required,false"`
	CredentialEntryAuthorized         bool     `json:"credential_entry_authorized" trace:"required,false"`
	DestructiveHostActionAuthorized   bool     `json:"destructive_host_action_authorized" trace:"required,false"`
	ExternalNetworkMutationAuthorized bool     `json:"external_network_mutation_authorized" trace:"required,false"`
	HiddenScreenStateClaimAuthorized  bool     `json:"hidden_screen_state_claim_authorized" trace:"required,false"`
	LiveAccountActionAuthorized       bool     `json:"live_account_action_authorized" trace:"required,false"`
	LiveBrowserControlAuthorized      bool     `json:"live_browser_control_authorized" trace:"required,false"`
	PurchaseOrSendAuthorized          bool     `json:"purchase_or_send_authorized" trace:"required,false"`
	RawScreenshotBodyExportAuthorized bool     `json:"raw_screenshot_body_export_authorized" trace:"required,false"`
	ReleaseAuthorized                 bool     `json:"release_authorized" trace:"required,false"`
	SourceMutationAuthorized          bool     `json:"source_mutation_authorized" trace:"required,false"`
	BodyRedacted                      bool     `json:"body_redacted" trace:"true"`
}
