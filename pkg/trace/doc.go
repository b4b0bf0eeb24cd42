// Package trace reads, writes and judges trace bundles: folders of JSON tables that record what an agent
// saw, what it asked to do, what was allowed and what changed.
//
// Start with rows.go for the format and checks.go for the order of the checks. Validate does everything;
// Load gives a Bundle whose checks can be run one by one; Write makes a bundle.
package trace
