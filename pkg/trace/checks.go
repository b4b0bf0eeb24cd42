package trace

import "sync"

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
	b.Transitions = join(c, &c.transitions, func(t *Table[*Transition]) { j.checkTransitions(t, b.Observations(), b.Actions(), b.Verdicts()) })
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

// Findings runs every check and gives the findings of all.
func (b *Bundle) Findings() *Findings {
	all := &Findings{}
	for _, findings := range []*Findings{
		b.Loading(), b.Protocol(), &b.Policy().Findings, &b.Episodes().Findings, &b.Observations().Findings,
		&b.Actions().Findings, &b.Verdicts().Findings, &b.Transitions().Findings, &b.Recoveries().Findings,
		&b.Replays().Findings, &b.Outcomes().Findings, &b.NegativeCases().Findings, b.NonPublicState(), b.SourceModules(),
	} {
		all.Merge(findings)
	}
	return all
}
