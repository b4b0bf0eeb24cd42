package preflight

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/record"
)

const (
	// FileName is the name of a preflight's record.
	FileName = "preflight.json"
	// Label is on that record.
	Label = "BEDROCK COMPUTER-USE PREFLIGHT RECORD - a check of the protocol, not a benchmark result"
)

// Record is a preflight.json.
type Record struct {
	record.Header
	Label  string `json:"label"`
	Passed bool   `json:"passed"`
	// Message says why it did not pass.
	Message      string `json:"message,omitempty"`
	ContractHash string `json:"contract_hash"`
	// Protocol is empty for strict, as in the contract.
	Protocol string           `json:"protocol,omitzero"`
	Account  string           `json:"account"`
	Endpoint bedrock.Endpoint `json:"endpoint"`
	Turns    int              `json:"turns"`
	Calls    int              `json:"calls"`
	Ending   episode.Ending   `json:"ending"`
	Checks   []Check          `json:"checks"`
	// CacheRead says whether any call read the prompt cache. No hit is promised, so it is not a check.
	CacheRead *bool `json:"cache_read,omitzero"`
	// BindingControl is Refused, Accepted or Unanswered, or empty if there was none.
	BindingControl string `json:"binding_control,omitempty"`
	episode.Bill
	APISeconds float64   `json:"api_seconds"`
	StartedAt  time.Time `json:"started_at"`
}

// Read loads the preflight.json at path.
func Read(path string) (Record, error) { return record.Read[Record](path) }

// Check refuses a record that contradicts itself.
func (r Record) Check() error {
	proven := len(r.Checks) >= leastChecks && !slices.ContainsFunc(r.Checks, func(c Check) bool { return !c.Passed })
	switch {
	case r.Label != Label:
		return errors.New("it is not a preflight's record")
	case r.Mock != r.Endpoint.IsMock() || r.Passed && (!proven || r.Message != "" || r.Calls < MinTurns):
		return errors.New("it contradicts itself, so it was changed after it was written; run the preflight again")
	}
	return r.Header.Check()
}

// confirmed has each folder and preflight.json that Confirm has passed.
var (
	confirmed  = map[[2]string]bool{}
	confirming sync.Mutex
)

// Confirm holds the bytes of a preflight.json to the journal in dir, so that editing that file unlocks nothing.
// A replay holds several copies of a request, and every slot asks at once, so each preflight is replayed only once.
func Confirm(dir string, stored []byte) error {
	confirming.Lock()
	defer confirming.Unlock()
	key := [2]string{dir, record.Digest(stored)}
	if confirmed[key] {
		return nil
	}
	derived, _, err := Replay(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has a %s but not its journal; copy the preflight's whole folder", dir, FileName)
	}
	if err == nil {
		err = derived.Matches(stored)
	}
	if err != nil {
		return fmt.Errorf("the preflight in %s was changed after it ran (%w); run it again", dir, err)
	}
	confirmed[key] = true
	return nil
}

// Matches refuses the bytes of a preflight.json that states other facts than r, which a replay gave.
func (r Record) Matches(stored []byte) error {
	derived, err := record.Encode(r)
	if err == nil && !episode.SameFacts(stored, derived, "message", "detail") {
		return errors.New(FileName + " is not what the journal gives")
	}
	return err
}

// Measured says that the endpoint answered every call, so that not passing is a finding and not an accident.
func (r Record) Measured() bool {
	return r.Ending.Counts() != episode.NotMeasured && r.BindingControl != Unanswered
}

// Covers refuses a preflight that did not pass for this contract.
func (r Record) Covers(contractHash string) error {
	switch {
	case r.ContractHash != contractHash:
		return fmt.Errorf("this preflight is for the contract %.12s, and the episode's is %.12s; "+
			"run a preflight for this contract", r.ContractHash, contractHash)
	case !r.Passed:
		return errors.New("this preflight did not pass; run one that does")
	}
	return nil
}

// Unlocks refuses a preflight that does not allow an episode with this setup.
// The mock needs only the contract to match.
func (r Record) Unlocks(setup episode.Setup) error {
	if err := r.Covers(setup.Hash); err != nil || setup.Endpoint.IsMock() {
		return err
	}
	switch {
	case r.Mock:
		return errors.New("this preflight ran against the mock, which proves nothing about a real endpoint; " +
			"run a real one")
	case r.Account != setup.Account:
		return fmt.Errorf("this preflight ran in account %s, and the caller is in %s; run one as this caller",
			r.Account, setup.Account)
	case r.Endpoint != setup.Endpoint:
		return fmt.Errorf("this preflight ran against %s, and calls now go to %s; run one against that",
			r.Endpoint.URL, setup.Endpoint.URL)
	}
	return nil
}
