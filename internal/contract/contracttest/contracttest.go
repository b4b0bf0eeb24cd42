// Package contracttest gives tests a contract without running a plan.
package contracttest

import "github.com/cuaplan/cuaplan/internal/contract"

// New is the contract of a synthetic environment under a protocol, with nothing else chosen.
func New(protocol string) contract.Contract {
	c := contract.Contract{
		Protocol: protocol, Model: contract.PinnedModel, Region: "us-east-1", Environment: contract.Synthetic,
		Effort: "max", EffortSource: "frozen by the plan; the model's own default is medium",
		MaxTokens: 16000, SleepSeconds: 3, Screen: contract.Screen{Width: 1920, Height: 1080},
		Cache: true, Image: contract.ImageFit, MaxRequestBytes: 12_000_000,
	}
	c.MaxSteps, c.SystemPrompt = c.Rules().DefaultSteps, c.Rules().SystemPrompt
	return c.Complete()
}

// Strict is New under the default protocol.
func Strict() contract.Contract { return New(contract.Strict) }
