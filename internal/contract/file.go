package contract

import (
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/cuaplan/cuaplan/internal/record"
)

// FileName is the name of a frozen contract's record.
const FileName = "contract.json"

// Frozen is a contract with its hash, as records hold it.
type Frozen struct {
	Hash     string   `json:"contract_hash"`
	Contract Contract `json:"contract"`
}

// Freeze gives c its hash.
func Freeze(c Contract) Frozen { return Frozen{c.Hash(), c} }

// Verify refuses a contract that was changed after it was frozen, or that could not have been frozen.
func (f Frozen) Verify() error {
	if f.Contract.Hash() != f.Hash {
		return errors.New("the contract's content does not match its hash, so it was changed after it was frozen; " +
			"freeze it again")
	}
	return f.Contract.Check()
}

// File is a contract.json.
type File struct {
	record.Header
	Frozen
}

// Check refuses a file that `freeze` would not have written.
func (f File) Check() error { return errors.Join(f.Header.Check(), f.Verify()) }

// Read loads and checks the contract.json at path.
func Read(path string) (File, error) { return record.Read[File](path) }

// UnmarshalJSON refuses a setting that the hash does not cover, which a reader would take to be in force.
func (c *Contract) UnmarshalJSON(data []byte) error {
	type settings Contract
	return json.Unmarshal(data, (*settings)(c), json.RejectUnknownMembers(true))
}
