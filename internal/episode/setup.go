package episode

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/model"
	"github.com/cuaplan/cuaplan/internal/record"
)

// Setup is all that is decided before an episode starts.
type Setup struct {
	Instruction string           `json:"instruction"`
	Slot        string           `json:"slot"`
	Account     string           `json:"account"`
	Endpoint    bedrock.Endpoint `json:"endpoint"`
	Prices      model.Prices     `json:"prices"`
	// MaxCostUSD is the episode's own budget, if it has one.
	MaxCostUSD *float64 `json:"max_cost_usd"`
	// PatienceSeconds is how long one call may be sent again, under a protocol that does that.
	PatienceSeconds float64 `json:"patience_seconds,omitzero"`
	// PreflightSHA256 is the digest of the preflight.json that unlocked the episode.
	PreflightSHA256 string `json:"preflight_sha256"`
	// PreflightTurns makes this a preflight: it takes the place of max_steps, and only screenshots are allowed.
	PreflightTurns int `json:"preflight_turns,omitzero"`
	// BindingControl says that a preflight is to be followed by one call with a rewritten history.
	BindingControl bool `json:"with_binding_control,omitzero"`
	// Origin names the run and the stage's folder, so that the episode cannot stand for another. Format 1 has none.
	Origin string `json:"origin,omitzero"`
	// Salt is set by Play. It goes into the bundle's digests of text, and must stay as private as this folder.
	Salt string `json:"salt"`
	contract.Frozen

	// version is the journal's format, which also decides the rules that its turns are judged by.
	version int
}

// MaxPreflightTurns is the most that a preflight may take.
const MaxPreflightTurns = 100

// TrialStep is where an extended preflight begins a new conversation, and answers the call with an error result.
// That shows no screenshot, so the preflight makes one call more than it has turns.
const TrialStep = 2

func (s Setup) check() error {
	if s.PreflightTurns < 0 || s.PreflightTurns > MaxPreflightTurns {
		return fmt.Errorf("a preflight has at most %d turns", MaxPreflightTurns)
	}
	if s.version == 1 && s.rules().Name != contract.Strict {
		return errors.New("format 1 has only the strict protocol")
	}
	return cmp.Or(s.Verify(), s.Contract.Row().CheckPrices(s.Prices))
}

func (s Setup) rules() contract.Protocol { return s.Contract.Rules() }

func (s Setup) actionRules() action.Rules {
	c := s.Contract
	rules := action.Rules{Dialect: action.Strict, Screen: c.Screen.Size(), ModelScreen: c.Seen().Size()}
	if s.version == 1 {
		rules.Dialect = action.Format1
	} else if s.rules().AllActions {
		rules.Dialect = action.Extended
	}
	return rules
}

func (s Setup) isPreflight() bool { return s.PreflightTurns > 0 }

// checksKeyboard says that text is typed by the places of a US keyboard's keys, so that the guest must have one.
func (s Setup) checksKeyboard() bool {
	return s.actionRules().Dialect == action.Strict && !s.isPreflight()
}

func (s Setup) header() record.Header {
	return record.NewHeader(s.Endpoint.IsMock()).InVersion(s.version)
}

// MaxSteps is the most calls, not counting those that are sent again.
func (s Setup) MaxSteps() int {
	switch {
	case !s.isPreflight():
		return s.Contract.MaxSteps
	case s.rules().TellsRejections:
		return s.PreflightTurns + 1
	}
	return s.PreflightTurns
}

// digest stands for text in a bundle. Without the salt, short text could be guessed from it.
func (s Setup) digest(text string) string { return record.Digest([]byte(s.Salt + "\n" + text)) }
