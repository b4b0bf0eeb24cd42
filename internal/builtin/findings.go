package builtin

import (
	"bytes"

	"github.com/go-json-experiment/json"
)

// PrintedFinding is one finding of a command that is a check.
type PrintedFinding struct {
	Code    string `json:"code"`
	ID      string `json:"id"`
	Table   string `json:"table"`
	Message string `json:"message"`
}

// ParseFindings reads the stdout of such a command. It has answered if that is one object with a list of findings.
func ParseFindings(stdout []byte) (findings []PrintedFinding, answered bool) {
	var printed struct {
		Findings *[]PrintedFinding `json:"findings"`
	}
	if json.Unmarshal(bytes.TrimPrefix(stdout, []byte("\ufeff")), &printed) != nil || printed.Findings == nil {
		return nil, false
	}
	return *printed.Findings, true
}
