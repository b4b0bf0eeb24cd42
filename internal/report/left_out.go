package report

import (
	"fmt"
	"path"
	"strings"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/host"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// leftOutFile is what a stage of plans/osworld.yaml prints: a heading, and a line for each task that is no job.
var leftOutFile = path.Join("left_out", builtin.StdoutFile)

// leftOutLines gives nothing for a run of another plan.
func leftOutLines(run *runs.Folder) (lines []string, err error) {
	if !run.Has(leftOutFile) {
		return nil, nil
	}
	text, err := record.ReadLimited(run.Path(leftOutFile), host.MaxOutputBytes)
	if err != nil || !strings.HasPrefix(string(text), "Left out: ") {
		return nil, err
	}
	for line := range strings.Lines(string(text)) {
		lines = append(lines, plain.Line(strings.TrimSpace(line)))
	}
	return lines, nil
}

func leftOutNotes(run *runs.Folder) ([]string, error) {
	lines, err := leftOutLines(run)
	if len(lines) < 2 {
		return nil, err
	}
	return []string{fmt.Sprintf("The plan left out %s, which no rate counts. See %s in the run.",
		plain.Count(len(lines)-1, "task"), leftOutFile)}, nil
}
