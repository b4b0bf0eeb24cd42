package cli

import (
	"fmt"
	"strings"

	"github.com/cuaplan/cuaplan/internal/report"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// baselineResults has a result for each arm that was compared with the baseline.
// One that is worse fails, and one with no task measured in both runs is skipped.
func baselineResults(r report.Report) (results []ciResult) {
	for _, c := range r.Baseline.Comparisons {
		result := ciResult{
			Name: fmt.Sprintf("%s/%s against the baseline", c.Group, c.Arm), Status: plan.Passed,
			Message: fmt.Sprintf("%s: %s. %s (%s)",
				c.Verdict, c.Figures(), strings.Join(c.Explain(r.Margin), " "), r.Setting()),
		}
		if r.Mock {
			result.Message = "MOCK RUN: " + result.Message
		}
		if c.Worse() {
			result.Status = plan.Failed
		} else if c.Tasks == 0 {
			result.Status = plan.Skipped
		}
		results = append(results, result)
	}
	return results
}
