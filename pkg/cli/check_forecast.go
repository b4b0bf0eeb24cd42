package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/forecast"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// likelyAtStart is the forecast for a run that is about to pay for all of a plan's jobs, and nothing for any other.
func likelyAtStart(p *plan.Plan, o plan.Options) string {
	if o.Mode != plan.Real || p.Forecast.Jobs == 0 || o.Resume || o.Only != "" || o.Shard.Count > 1 {
		return ""
	}
	var text strings.Builder
	if likely := forecast.Of(p.Batches(), forecast.Defaults()); likely != nil {
		printLikely(&text, likely)
	}
	return text.String()
}

// printLikely prints the forecast under the line that gives the ceiling.
func printLikely(w io.Writer, f *forecast.Forecast) {
	say := func(format string, args ...any) { fmt.Fprintln(w, "  "+plain.Line(fmt.Sprintf(format, args...))) }
	if f.CeilingIsCap {
		say("That sum is only the cap that max_cost_usd sets; the run stops there, finished or not.")
	}
	cases := slices.Clone(f.Cases)
	slices.SortStableFunc(cases, func(a, b forecast.Case) int { return cmp.Compare(a.Steps, b.Steps) })
	cases = slices.DeleteFunc(cases, func(c forecast.Case) bool { // ten steps may be half or all of them
		return c.Length == forecast.Ten && slices.ContainsFunc(f.Cases, func(other forecast.Case) bool {
			return other.Length != forecast.Ten && other.Length != forecast.Like && other.Steps == c.Steps
		})
	})
	say("Forecast, if episodes take")
	for _, c := range cases {
		if c.IsCapped() {
			say("  %-32s $%.2f, only the budget's cap: all of it takes $%.2f and %s",
				describeLength(c), c.USD, c.UncappedUSD, describeHours(c.Hours))
		} else {
			say("  %-32s $%.2f and %s", describeLength(c), c.USD, describeHours(c.Hours))
		}
	}
	for _, c := range slices.Backward(cases) {
		if c.ExtendedUSD != nil {
			say("Strict costs over twice as much here: "+
				"at %.0f steps, protocol: extended takes $%.2f in place of $%.2f.",
				c.Steps, *c.ExtendedUSD, c.UncappedUSD)
			break
		}
	}
	if cases[0].CacheExpires {
		say("An episode's calls are over five minutes apart, so the cache is lost each time; " +
			"use fewer slots or a faster pace.")
	}
	for _, line := range describeAssumptions(f) {
		say("%s", line)
	}
}

func describeLength(c forecast.Case) string {
	return fmt.Sprintf("%.0f steps", c.Steps) + map[forecast.Length]string{
		forecast.Half: ", half of max_steps", forecast.All: ", all of max_steps", forecast.Like: ", as in that run",
	}[c.Length]
}

func describeHours(hours float64) string {
	if hours < 1 {
		return plain.Count(max(int(hours*60+0.5), 1), "minute")
	}
	return fmt.Sprintf("%.1f hours", hours)
}

func describeAssumptions(f *forecast.Forecast) []string {
	a := f.Assumptions
	lines := []string{
		fmt.Sprintf("It assumes for each step %d output tokens, a screenshot of %d KB, %.1fs for the model and %.1fs "+
			"for the desktop beside its sleep;",
			a.OutputTokens, a.ScreenshotBytes/1000, a.CallSeconds, a.DesktopSeconds),
	}
	parts := []string{fmt.Sprintf("%.0fs for an episode's other stages", a.OtherSeconds)}
	for _, g := range f.Groups {
		part := fmt.Sprintf("%s on %s", g.ID, plain.Count(g.Slots, "slot"))
		if g.CallsPerMinute != nil {
			part += fmt.Sprintf(" at %g calls a minute", *g.CallsPerMinute)
		}
		parts = append(parts, part)
	}
	if f.StagesAtCeiling > 0 {
		parts = append(parts, "the highest cost for "+plain.Count(f.StagesAtCeiling, "stage")+" that it cannot foresee")
	}
	lines = append(lines, strings.Join(parts, "; ")+"; and that nothing is throttled or run again.")
	switch episodes := plain.Count(a.LikeEpisodes, "episode"); {
	case a.Like == "":
		return append(lines,
			"These are guesses, and high effort writes far more; check --like RUN_DIR takes them from a run.")
	case a.LikeIsMock:
		return append(lines,
			fmt.Sprintf("These come from %s of %s, a MOCK run: they are not Claude's.", episodes, a.Like))
	default:
		return append(lines, fmt.Sprintf("These come from %s of %s.", episodes, a.Like))
	}
}
