// Package record keeps files that must survive a crash and be checked later: labelled
// records (header.go), atomic writes (write.go), append-only journals (journal.go) and
// a folder's seal (seal.go).
package record

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

const (
	// SchemaVersion is the format of every record that this version writes.
	SchemaVersion = 1
	// TrainingUse is on every record and in every NO_TRAINING_USE file.
	TrainingUse = "EXCLUDED: outputs and trajectories of the frontier model must not be used for RL training (approved terms)"
	// NoTrainingFile is in every folder that holds records.
	NoTrainingFile = "NO_TRAINING_USE"
)

// Header starts every record; embed it.
type Header struct {
	SchemaVersion int    `json:"schema_version"`
	TrainingUse   string `json:"training_use"`
	// Claim is always null: a record says what happened and asserts no result.
	Claim *string `json:"claim"`
	// Mock says that no real model took part.
	Mock bool `json:"mock"`
}

// NewHeader returns the header of a record written now.
func NewHeader(mock bool) Header {
	return Header{SchemaVersion: SchemaVersion, TrainingUse: TrainingUse, Mock: mock}
}

// Check refuses a header that this version would not have written.
func (h Header) Check() error {
	switch {
	case h.SchemaVersion != SchemaVersion:
		return fmt.Errorf("its schema_version is %d, and this cuaplan reads %d", h.SchemaVersion, SchemaVersion)
	case h.TrainingUse != TrainingUse:
		return fmt.Errorf("its training_use label is missing or changed")
	case h.Claim != nil:
		return fmt.Errorf("its claim is not null")
	}
	return nil
}

// Digest is the SHA-256 of data in hex.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
