package report

import (
	"cmp"
	"slices"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/record"
)

// build works out the report of one run's shards.
func build(shards []Shard, options Options) (Report, error) {
	if err := arrange(shards); err != nil {
		return Report{}, err
	}
	frozen := shards[0].frozenFiles()
	groups, err := gather(shards)
	if err != nil {
		return Report{}, err
	}
	if err := checkKeys(groups, options); err != nil {
		return Report{}, err
	}
	fields, err := shards[0].taskFields()
	if err != nil {
		return Report{}, err
	}
	run := shards[0].run
	report := Report{
		Header: record.NewHeader(run.Mock), Name: run.Name, Mode: run.Mode, Fingerprint: run.Fingerprint,
		Shards: shards, MissingShards: missingShards(shards), Margin: options.Margin,
	}
	for _, shard := range shards {
		report.ChargedUSD += shard.run.SpentUSD
		report.PreflightUSD += shard.preflightUSD
	}
	for _, group := range groups {
		if err := group.sumUp(options, fields); err != nil {
			return Report{}, err
		}
		report.add(group)
	}
	if options.Split != "" && len(report.Slices) == 0 {
		return Report{}, unknownField(options.Split, report)
	}
	contracts := Cell(report.Jobs).contracts()
	if len(contracts) == 0 {
		contracts, err = readContracts(frozen)
	}
	report.Protocol, report.Model = settingOf(contracts)
	leftOut, errLeftOut := leftOutNotes(run)
	report.Notes = append(notesOn(report), leftOut...)
	return report, cmp.Or(err, errLeftOut)
}

func (g *Group) sumUp(options Options, fields lang.MatrixFields) error {
	g.assignKeys(options)
	g.layOut()
	g.describeRows(fields)
	g.Arms = g.armsOver(g.tasks)
	g.compareArms(options.Margin)
	g.countCauses()
	return g.split(options.Split)
}

func (r *Report) add(group *Group) {
	r.Groups = append(r.Groups, group)
	r.Arms = append(r.Arms, group.Arms...)
	r.Comparisons = append(r.Comparisons, group.Comparisons...)
	r.Slices = append(r.Slices, group.Slices...)
	r.Causes = append(r.Causes, group.Causes...)
	r.CheckerVersions = append(r.CheckerVersions, slices.Concat(group.checkerVersions()...)...)
	r.Jobs = append(r.Jobs, group.jobs...)
}
