// Package report turns sealed run folders into pass rates, paired comparisons and a page.
// Start at outcome.go, which decides what counts as a result.
package report
