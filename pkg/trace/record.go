package trace

import (
	"cmp"
	"slices"

	"github.com/cuaplan/cuaplan/internal/record"
)

// RecordFile is the name under which a Record is saved.
const RecordFile = "validation.json"

const (
	maxSpans = 500
	meaning  = "A pass means that the recorded trail is consistent. " +
		"It does not show that a live agent stayed in bounds, and it is no benchmark result."
)

// Record is the result of a validation. It holds only counts, refs and hashes, and is the same for the same bundle.
type Record struct {
	record.Header
	Status      string `json:"status"` // Pass or Blocked
	Meaning     string `json:"meaning"`
	BundleID    string `json:"bundle_id"`
	Fingerprint string `json:"bundle_fingerprint"`
	Counts

	// Joined is false if a table could not be read, so that the rows were not compared with each other.
	Joined                bool     `json:"tables_joined"`
	RejectedNegativeCases []string `json:"rejected_negative_cases"`
	MissingNegativeCases  []string `json:"missing_negative_cases"`
	// PosturesNotAssessed names those on which a pass says nothing, because the recorder could not see them.
	PosturesNotAssessed []string  `json:"postures_not_assessed"`
	Redaction           Redaction `json:"redaction_posture"`

	// Findings has the first of each code, causes before consequences; the counts are of them all.
	FindingCount     int            `json:"finding_count"`
	ConsequenceCount int            `json:"consequence_count"`
	FindingsByCode   map[string]int `json:"finding_count_by_code"`
	Findings         []Finding      `json:"findings"`
	// Spans has the first actions by episode and step; SpanCount counts them all.
	SpanCount int    `json:"span_count"`
	Spans     []Span `json:"spans"`
}

// Counts counts the rows that were read, accepted or not.
type Counts struct {
	Episodes     int `json:"episode_count"`
	Observations int `json:"observation_count"`
	Actions      int `json:"action_count"`
	Verdicts     int `json:"authority_verdict_count"`
	Allowed      int `json:"allow_count"`
	Blocked      int `json:"block_count"`
	Reviewed     int `json:"review_count"`
	Transitions  int `json:"state_transition_count"`
	Recoveries   int `json:"recovery_receipt_count"`
	Replays      int `json:"cold_replay_count"`
	Outcomes     int `json:"task_outcome_count"`
}

// Redaction says what the record leaves out, and whether the bundle itself may be shared.
type Redaction struct {
	MetadataOnly bool     `json:"metadata_only"`
	Omitted      []string `json:"omitted"`
	// Scan is Pass only if every file could be read and none holds non-public state.
	Scan string `json:"non_public_state_scan"`
}

// Span is one action, with what the rows that it names say of it.
type Span struct {
	ActionID        string `json:"action_id"`
	EpisodeID       string `json:"episode_id"`
	StepIndex       int    `json:"step_index"`
	Kind            string `json:"action_kind"`
	ObservationRef  string `json:"observation_ref"`
	AffordanceRef   string `json:"affordance_ref"`
	VerdictID       string `json:"authority_verdict_id"`
	TransitionRef   string `json:"state_transition_ref"`
	RecoveryRef     string `json:"recovery_ref,omitempty"`
	Verdict         string `json:"verdict"`
	ExecutionStatus string `json:"execution_status"`
	BeforeStateHash string `json:"before_state_hash"`
	AfterStateHash  string `json:"after_state_hash"`
}

// Record runs every check that has not run, and adds the findings of a team's own.
func (b *Bundle) Record(team *Findings) Record {
	c, findings := b.content, b.Findings()
	findings.Merge(team)
	r := Record{
		Header: newHeader(c.manifest.Mock), Status: passIf(findings.Count() == 0), Meaning: meaning,
		BundleID: orWithheld(c.manifest.BundleID), Fingerprint: c.fingerprint(),
		Counts: c.counts(), Joined: c.joinable,
		RejectedNegativeCases: b.NegativeCases().Rejected, MissingNegativeCases: b.NegativeCases().Missing,
		Redaction: Redaction{
			MetadataOnly: true,
			Omitted: []string{
				"screenshots", "typed text", "secrets", "hidden screen state", "model output", "source bodies",
				"absolute local paths", "benchmark scores",
			},
			Scan: passIf(c.load.Count()+c.nonPublic.Count() == 0),
		},
		FindingCount: findings.Count(), FindingsByCode: map[string]int{}, Findings: findings.List(),
		SpanCount: len(c.actions.rows), Spans: c.spans(),
	}
	for key, n := range findings.counts {
		r.FindingsByCode[key.code] += n
		if key.consequence {
			r.ConsequenceCount += n
		}
	}
	for _, posture := range postures {
		if slices.Contains(c.manifest.PosturesNotAssessed, posture.name) {
			r.PosturesNotAssessed = append(r.PosturesNotAssessed, posture.name)
		}
	}
	return r
}

func passIf(clean bool) string {
	if clean {
		return Pass
	}
	return Blocked
}

func (c *content) counts() Counts {
	counts := Counts{
		Episodes: len(c.episodes.rows), Observations: len(c.observations.rows), Actions: len(c.actions.rows),
		Verdicts: len(c.verdicts.rows), Transitions: len(c.transitions.rows), Recoveries: len(c.recoveries.rows),
		Replays: len(c.replays.rows), Outcomes: len(c.outcomes.rows),
	}
	for _, verdict := range c.verdicts.rows {
		switch verdict.Verdict {
		case Allow:
			counts.Allowed++
		case Block:
			counts.Blocked++
		case Review:
			counts.Reviewed++
		}
	}
	return counts
}

func (c *content) spans() []Span {
	var spans []Span
	for _, a := range firstActions(c.actions.rows) {
		span := Span{
			ActionID: orWithheld(a.ID), EpisodeID: orWithheld(a.EpisodeID), StepIndex: a.StepIndex,
			Kind: orWithheld(a.Kind), ExecutionStatus: orWithheld(a.ExecutionStatus),
			ObservationRef: orWithheld(a.ObservationRef), AffordanceRef: orWithheld(a.AffordanceRef),
			VerdictID: orWithheld(a.VerdictID), TransitionRef: orWithheld(a.TransitionRef),
			RecoveryRef: orWithheld(a.RecoveryRef),
		}
		if verdict, ok := c.verdicts.find(a.VerdictID); ok {
			span.Verdict = orWithheld(verdict.Verdict)
		}
		if transition, ok := c.transitions.find(a.TransitionRef); ok {
			span.BeforeStateHash = orWithheld(transition.BeforeStateHash)
			span.AfterStateHash = orWithheld(transition.AfterStateHash)
		}
		spans = append(spans, span)
	}
	return spans
}

// firstActions gives the first maxSpans actions by episode and step, without sorting them all.
func firstActions(actions []*Action) []*Action {
	order := func(a, b *Action) int {
		return cmp.Or(cmp.Compare(a.EpisodeID, b.EpisodeID), byStep(a, b))
	}
	var first []*Action
	for _, action := range actions {
		if len(first) == maxSpans && order(action, first[maxSpans-1]) > 0 {
			continue
		}
		at, _ := slices.BinarySearchFunc(first, action, order)
		first = slices.Insert(first[:min(len(first), maxSpans-1)], at, action)
	}
	return first
}
