// Package bedrock talks to STS and to Claude on Amazon Bedrock. It never repeats a call by itself.
// Start at conversation.go, which builds requests, and client.go, which sends them.
package bedrock

// The kinds of endpoint.
const (
	AWS    = "aws"    // where the SDK goes by itself
	Custom = "custom" // where the user's AWS settings send it instead
	Mock   = "mock"   // cuaplan's mock, however it was reached
)

// Endpoint is where calls go.
type Endpoint struct {
	URL  string `json:"url"`
	Kind string `json:"kind"`
}

// IsMock says that no real model answers there.
func (e Endpoint) IsMock() bool { return e.Kind == Mock }
