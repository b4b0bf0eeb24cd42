package report

import (
	"bytes"
	"encoding/csv"
	"math"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/cuaplan/cuaplan/internal/plain"
)

// field is a column of results.csv.
type field struct {
	name string
	of   func(*Row, *Job) string
}

var resultFields = []field{
	{"repeat", func(_ *Row, j *Job) string { return strconv.Itoa(j.Repeat) }},
	{"slot", func(_ *Row, j *Job) string { return j.Slot }},
	{"outcome", func(_ *Row, j *Job) string { return string(j.Outcome) }},
	{"score", func(_ *Row, j *Job) string { return number(j.Score) }},
	{"ending", func(_ *Row, j *Job) string { return string(j.Ending) }},
	{"cause", func(_ *Row, j *Job) string { return j.Cause }},
	{"stage", func(_ *Row, j *Job) string { return j.Stage }},
	{"earlier_attempts", func(_ *Row, j *Job) string { return strconv.Itoa(j.EarlierAttempts) }},
	{"second_try", func(_ *Row, j *Job) string { return strconv.FormatBool(j.SecondTry) }},
	{"steps", func(_ *Row, j *Job) string { return strconv.Itoa(j.Steps) }},
	{"input_tokens", func(_ *Row, j *Job) string { return number(j.Tokens.InputTokens) }},
	{"output_tokens", func(_ *Row, j *Job) string { return number(j.Tokens.OutputTokens) }},
	{"cache_creation_input_tokens", func(_ *Row, j *Job) string { return number(j.Tokens.CacheWriteTokens) }},
	{"cache_read_input_tokens", func(_ *Row, j *Job) string { return number(j.Tokens.CacheReadTokens) }},
	{"cost_usd", func(_ *Row, j *Job) string { return number(j.CostUSD) }},
	{"charged_usd", func(_ *Row, j *Job) string { return number(&j.ChargedUSD) }},
	{"seconds", func(_ *Row, j *Job) string { return number(&j.Seconds) }},
	{"api_seconds", func(_ *Row, j *Job) string { return number(&j.APISeconds) }},
	{"environment_seconds", func(_ *Row, j *Job) string { return number(&j.EnvironmentSeconds) }},
	{"started_at", func(_ *Row, j *Job) string { return moment(j.StartedAt) }},
	{"ended_at", func(_ *Row, j *Job) string { return moment(j.EndedAt) }},
	{"protocol", func(_ *Row, j *Job) string { return j.Protocol }},
	{"model", func(_ *Row, j *Job) string { return j.Model }},
}

// fields gives matrix keys a prefix, since one may be named `model` or `score`.
func (r Report) fields() []field {
	fields := []field{
		{"group", func(_ *Row, j *Job) string { return j.Group }},
		{"key", func(_ *Row, j *Job) string { return j.Key }},
	}
	var keys []string
	for _, group := range r.Groups {
		for _, value := range group.jobs[0].values {
			if !slices.Contains(keys, value.Key) {
				keys = append(keys, value.Key)
				fields = append(fields, field{"matrix." + value.Key, func(_ *Row, j *Job) string { return j.Matrix[value.Key] }})
			}
		}
	}
	if len(r.Slices) > 0 {
		fields = append(fields, field{"task." + r.Slices[0].Field, func(row *Row, _ *Job) string { return row.Slice }})
	}
	mock := field{"mock", func(*Row, *Job) string { return strconv.FormatBool(r.Mock) }}
	return slices.Concat(fields, resultFields, []field{mock})
}

// csv has a line for each job, in the order of the page's grid.
func (r Report) csv() []byte {
	var out bytes.Buffer
	table, fields := csv.NewWriter(&out), r.fields()
	write := func(cellOf func(field) string) {
		cells := make([]string, len(fields))
		for i, f := range fields {
			cells[i] = inert(cellOf(f))
		}
		_ = table.Write(cells) // writing to a buffer cannot fail
	}
	write(func(f field) string { return f.name })
	for _, group := range r.Groups {
		for _, row := range group.Rows {
			for _, job := range row.jobs() {
				write(func(f field) string { return f.of(row, job) })
			}
		}
	}
	table.Flush()
	return out.Bytes()
}

// A spreadsheet may take a semicolon for the end of a cell, and the full-width signs for the plain ones.
var formulaStart = regexp.MustCompile(`(^|;)([\s\pZ"]*[-=+@－＝＋＠])`)

// inert puts an apostrophe where a spreadsheet would begin a formula.
func inert(cell string) string { return formulaStart.ReplaceAllString(plain.Line(cell), "$1'$2") }

// number is empty for one that is unknown.
func number[N int | float64](n *N) string {
	if n == nil {
		return ""
	}
	return strconv.FormatFloat(math.Round(float64(*n)*1e9)/1e9, 'f', -1, 64)
}

func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
