// Package lang is the plan language: a file and its params become a checked Plan and its jobs.
// It runs nothing, and knows nothing of what stages do or of how a run is stored.
//
// Load (load.go) works in two passes. The compiler turns the YAML into steps (step.go, group.go) and gives each name
// in an expression its meaning (names.go). The rehearsal (rehearse.go) then evaluates every step of every job with
// all that is known beforehand. A run evaluates the same steps through the same code, in step_evaluate.go.
// Replay (recording.go) does all this again from what a Load read, without the disk.
package lang
