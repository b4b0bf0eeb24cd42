package runner

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
)

// only lists the patterns of Options.Only. No job's key holds a comma.
func (o Options) only() []string { return strings.Split(o.Only, ",") }

// asksFor says whether Options.Only leaves the job with that key in the run.
func (o Options) asksFor(key string) bool {
	return o.Only == "" || slices.ContainsFunc(o.only(), func(pattern string) bool { return matches(pattern, key) })
}

// matches is false for a malformed pattern, which is then refused as one that names no job.
func matches(pattern, key string) bool {
	matched, _ := path.Match(pattern, key)
	return matched
}

// checkOnly refuses a pattern that names no job, and patterns that leave this shard nothing to do.
func (o Options) checkOnly(keys []string, anySelected bool) error {
	if o.Only == "" {
		return nil
	}
	for _, pattern := range o.only() {
		if !slices.ContainsFunc(keys, func(key string) bool { return matches(pattern, key) }) {
			return fmt.Errorf("the plan has no job %q; %s", pattern, plain.Suggest(pattern, keys))
		}
	}
	if !anySelected {
		return fmt.Errorf("every job that --only %s names belongs to another shard", o.Only)
	}
	return nil
}
