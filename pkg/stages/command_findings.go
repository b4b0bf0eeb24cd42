package stages

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/host"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

const (
	findingsExample    = `{"findings": [{"code": "TEAM_RULE", "id": "ROW_ID", "message": "text"}]}`
	maxFindingMessage  = 500
	firstStatusOfShell = 126 // from here on, a shell says that it could not run a program, or that one was killed
)

var (
	findingCode = regexp.MustCompile(`^[\w.-]{1,100}$`)
	// stackTrace is how Python, Node and Go end on an uncaught error, with a status that could also be a no.
	stackTrace = regexp.MustCompile(`(?m)^(  File ".*", line \d+|    at .*:\d+:\d+\)?$|goroutine \d+ \[)`)
)

// judgeByStatus is the answer of a check that prints no findings, and exited non-zero.
func (in commandIn) judgeByStatus(result host.Result) error {
	if result.ExitCode >= firstStatusOfShell || stackTrace.Match(result.Stderr) {
		return errors.New("the check crashed: " + in.exited(result))
	}
	return plan.Fail("%s", in.exited(result))
}

// judgeByFindings is the answer of a check that prints findings. Only those say no.
func (in commandIn) judgeByFindings(call *plan.Call, result host.Result) error {
	printed, answered := builtin.ParseFindings(result.Stdout)
	switch saidNo := len(printed) > 0; {
	case result.ExitCode > 1 || result.ExitCode == 1 && !saidNo:
		return errors.New("the check crashed: " + in.exited(result))
	case !answered:
		return errors.New("the check must print one object such as " + findingsExample + ", and its logs to stderr")
	}
	return reportPrinted(call, in.Stdin.Handles(), printed)
}

// givenRow is a row that the command was given.
type givenRow struct {
	trace.Row
	table anyRows
}

// reportPrinted gives each finding the file and line of its row.
func reportPrinted(call *plan.Call, given []plan.Handle, printed []builtin.PrintedFinding) error {
	byID := map[string][]givenRow{}
	for _, finding := range printed {
		byID[finding.ID] = nil
	}
	tables, byBundle := distinctTables(given), map[*Bundle]*trace.Findings{}
	for _, table := range tables {
		byBundle[table.Bundle()] = &trace.Findings{}
		for row := range table.each() {
			if same, named := byID[trace.IDOf(row)]; named {
				byID[trace.IDOf(row)] = append(same, givenRow{row, table})
			}
		}
	}
	for i, finding := range printed {
		row, err := rowAmong(finding, byID[finding.ID])
		if err != nil {
			return fmt.Errorf("the check's finding %d %w", i+1, err)
		}
		byBundle[row.table.Bundle()].Reject(row.Row, finding.Code, plain.Short(finding.Message, maxFindingMessage))
	}
	var errs []error
	for _, table := range tables {
		if findings := byBundle[table.Bundle()]; findings != nil {
			errs = append(errs, table.Bundle().Report(call, findings))
			delete(byBundle, table.Bundle())
		}
	}
	return errors.Join(errs...)
}

func distinctTables(given []plan.Handle) (tables []anyRows) {
	seen := map[anyRows]bool{}
	for _, handle := range given {
		if table, ok := handle.(anyRows); ok && !seen[table] {
			tables, seen[table] = append(tables, table), true
		}
	}
	return tables
}

// rowAmong picks the finding's row from those with its id.
func rowAmong(f builtin.PrintedFinding, rows []givenRow) (givenRow, error) {
	var meant []givenRow
	for _, row := range rows {
		if f.Table == "" || f.Table == row.table.HandleName() {
			meant = append(meant, row)
		}
	}
	switch {
	case !findingCode.MatchString(f.Code) || f.ID == "" || f.Message == "":
		return givenRow{}, errors.New("needs a code of one word, an id and a message, as in " + findingsExample)
	case len(meant) == 0:
		return givenRow{}, errors.New("has an id that no row on its stdin has " + plain.Private(plain.Short(f.ID, 80)))
	case len(meant) > 1:
		return givenRow{}, fmt.Errorf(
			`has the id of several rows; add "table", such as %q, and check one bundle at a time`,
			meant[0].table.HandleName())
	}
	return meant[0], nil
}
