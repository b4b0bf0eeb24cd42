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
	// SchemaVersion is the newest format. A stored record is judged, and derived again, in the format that it names.
	SchemaVersion = 2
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

// InVersion returns the header of a record in that format.
func (h Header) InVersion(version int) Header {
	h.SchemaVersion = version
	return h
}

// Check refuses a header that no release up to this one has written.
func (h Header) Check() error {
	switch {
	case h.SchemaVersion < 1 || h.SchemaVersion > SchemaVersion:
		return fmt.Errorf("its schema_version is %d, and this cuaplan reads 1 to %d", h.SchemaVersion, SchemaVersion)
	case h.TrainingUse != TrainingUse:
		return fmt.Errorf("its training_use label is missing or changed")
	case h.Claim != nil:
		return fmt.Errorf("its claim is not null")
	}
	return nil
}

// AsStored is text as a record gives it back: each byte that is not UTF-8 has become U+FFFD.
func AsStored(text string) string { return string([]rune(text)) }

// Digest is the SHA-256 of data in hex.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
