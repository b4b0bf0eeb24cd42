package trace

import (
	"slices"
	"sync"
)

// Bundle is a bundle that has been read. Each function runs one check, the first time that it is called,
// after the checks whose rows that one takes. They are safe for concurrent use.
type Bundle struct {
	Protocol       func() *Findings
	Policy         func() *CheckedPolicy
	Episodes       func() *Table[*Episode]
	Observations   func() *Table[*Observation]
	Actions        func() *Table[*Action]
	Verdicts       func() *Table[*Verdict]
	Transitions    func() *Table[*Transition]
	Recoveries     func() *Table[*Recovery]
	Replays        func() *Table[*Replay]
	Outcomes       func() *Table[*Outcome]
	NegativeCases  func() *NegativeCases
	NonPublicState func() *Findings
	SourceModules  func() *Findings

	content *content
	joins   joins
}

// joins is what each check leaves for those after it, by the index of an episode or an action.
// A verdict, transition or recovery is there only if it was accepted.
type joins struct {
	actions    [][]*Action // of each episode, by step
	verdict    []*Verdict
	transition []*Transition
	recovery   []*Recovery
	replay     []*Replay

	screenshots screenshots
}

// CheckedPolicy is the policy and what is wrong with it.
type CheckedPolicy struct {
	Policy
	Findings Findings
}

// newBundle is the one statement of which check rests on which. What a row's tags demand, the postures,
// the scan and the source modules' digests were all judged as the files were read.
func newBundle(c *content) *Bundle {
	b := &Bundle{content: c}
	j := &b.joins
	b.Protocol = func() *Findings { return &c.protocol }
	b.Policy = func() *CheckedPolicy { return &c.policy }
	b.Episodes = join(c, &c.episodes, checkEpisodes)
	b.Observations = join(c, &c.observations, func(t *Table[*Observation]) { checkObservations(t, b.Episodes()) })
	b.Actions = join(c, &c.actions, func(t *Table[*Action]) { j.checkActions(t, b.Episodes(), b.Observations()) })
	b.Verdicts = join(c, &c.verdicts, func(t *Table[*Verdict]) { j.checkVerdicts(t, b.Actions(), b.Policy()) })
	b.Transitions = join(c, &c.transitions, func(t *Table[*Transition]) {
		j.checkTransitions(t, b.Observations(), b.Actions(), b.Verdicts())
	})
	b.Recoveries = join(c, &c.recoveries, func(t *Table[*Recovery]) { j.checkRecoveries(t, b.Actions(), b.Verdicts()) })
	b.Replays = join(c, &c.replays, func(t *Table[*Replay]) {
		b.Transitions()
		b.Recoveries()
		j.checkReplays(t, b.Episodes(), b.Actions())
	})
	b.Outcomes = join(c, &c.outcomes, func(t *Table[*Outcome]) {
		b.Replays()
		j.checkOutcomes(t, b.Episodes())
	})
	b.NegativeCases = sync.OnceValue(c.checkNegativeCases)
	b.NonPublicState = func() *Findings { return &c.nonPublic }
	b.SourceModules = func() *Findings { return &c.modules }
	return b
}

// join runs a check that compares tables, once, and only if they could all be read.
func join[R Row](c *content, table *Table[R], check func(*Table[R])) func() *Table[R] {
	return sync.OnceValue(func() *Table[R] {
		if c.joinable {
			check(table)
		}
		return table
	})
}

// Loading gives the findings about the files themselves: missing, refused, malformed or past a limit.
func (b *Bundle) Loading() *Findings { return &b.content.load }

// Check is one of the standard checks. Name is that of its stage.
type Check struct {
	Name     string
	Findings func(*Bundle) *Findings
}

// Checks lists the standard checks in the order in which they run and their findings are listed.
func Checks() []Check { return slices.Clone(checks) }

var checks = []Check{
	{"check-projection-protocol", func(b *Bundle) *Findings { return b.Protocol() }},
	{"check-interaction-policy", func(b *Bundle) *Findings { return &b.Policy().Findings }},
	{"check-episodes", func(b *Bundle) *Findings { return &b.Episodes().Findings }},
	{"check-observations", func(b *Bundle) *Findings { return &b.Observations().Findings }},
	{"check-actions", func(b *Bundle) *Findings { return &b.Actions().Findings }},
	{"check-authority-verdicts", func(b *Bundle) *Findings { return &b.Verdicts().Findings }},
	{"check-state-transitions", func(b *Bundle) *Findings { return &b.Transitions().Findings }},
	{"check-recovery-receipts", func(b *Bundle) *Findings { return &b.Recoveries().Findings }},
	{"check-cold-replay", func(b *Bundle) *Findings { return &b.Replays().Findings }},
	{"check-outcomes", func(b *Bundle) *Findings { return &b.Outcomes().Findings }},
	{"check-negative-cases", func(b *Bundle) *Findings { return &b.NegativeCases().Findings }},
	{"check-non-public-state", func(b *Bundle) *Findings { return b.NonPublicState() }},
	{"check-source-modules", func(b *Bundle) *Findings { return b.SourceModules() }},
}

// Findings runs every check and gives the findings of all.
func (b *Bundle) Findings() *Findings {
	all := &Findings{}
	all.Merge(b.Loading())
	for _, check := range checks {
		all.Merge(check.Findings(b))
	}
	return all
}
