package report

import (
	"regexp"
	"strings"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// accountsIn has the id of each AWS account that the run called as, and a pattern that finds it outside a number.
func accountsIn(run *runs.Folder) map[string]*regexp.Regexp {
	accounts := map[string]*regexp.Regexp{}
	for result := range run.Results() {
		if result.Uses != builtin.IdentityStage {
			continue
		}
		if caller, err := runs.Outputs[builtin.IdentityOutputs](result); err == nil && caller.Account != "" {
			accounts[caller.Account] = regexp.MustCompile(`(^|\D)` + regexp.QuoteMeta(caller.Account) + `(\D|$)`)
		}
	}
	return accounts
}

// hideAccounts takes the run's account ids out of text, since a report is sent to others.
func (s *Shard) hideAccounts(text string) string {
	for id, pattern := range s.accounts {
		if strings.Contains(text, id) { // which is far quicker than the pattern
			text = pattern.ReplaceAllString(text, "$1[account]$2")
		}
	}
	return text
}
