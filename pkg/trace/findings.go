package trace

import (
	"fmt"
	"slices"
	"strconv"
)

// maxFindingsPerCode keeps a record small when every row is wrong, without letting one code crowd out another.
const maxFindingsPerCode = 50

// Finding is one broken rule.
type Finding struct {
	Code        string `json:"error_code"`
	SubjectKind string `json:"subject_kind"`
	SubjectID   string `json:"subject_id"`
	// File is relative to the bundle. Line is 0 where the finding is about the whole file.
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	// Consequence says that the row depends on one that was rejected, so mending that one may end this finding.
	Consequence bool `json:"consequence"`
}

// Place is the file, and the line if there is one.
func (f Finding) Place() string {
	if f.Line == 0 {
		return f.File
	}
	return f.File + ":" + strconv.Itoa(f.Line)
}

// Statement is the message, after the row that it is about.
func (f Finding) Statement() string {
	if f.SubjectKind == "file" {
		return f.Message
	}
	return fmt.Sprintf("%s %q: %s", f.SubjectKind, f.SubjectID, f.Message)
}

// Text is the Statement and the code.
func (f Finding) Text() string { return f.Statement() + " [" + f.Code + "]" }

// Findings keeps the first findings of each code and counts them all. The zero value is empty.
type Findings struct {
	kept   []Finding
	counts map[findingKind]int
}

// findingKind is what findings are counted and capped by.
type findingKind struct {
	code        string
	consequence bool
}

// Count is the number of findings, kept or not.
func (f *Findings) Count() int {
	total := 0
	for _, n := range f.counts {
		total += n
	}
	return total
}

// List gives the kept findings: causes in the order of the checks, and then their consequences.
func (f *Findings) List() []Finding {
	causes := slices.DeleteFunc(slices.Clone(f.kept), func(x Finding) bool { return x.Consequence })
	consequences := slices.DeleteFunc(slices.Clone(f.kept), func(x Finding) bool { return !x.Consequence })
	return append(causes, consequences...)
}

// Add records a finding of a team's own. Its text goes into the record as given, unless it holds non-public state.
func (f *Findings) Add(finding Finding) {
	if f.count(finding.Code, finding.Consequence) {
		finding.SubjectID, finding.File = orWithheld(finding.SubjectID), orWithheld(finding.File)
		if nonPublicIn([]byte(finding.Message)) != "" {
			finding.Message = withheld
		}
		f.kept = append(f.kept, finding)
	}
}

// Reject records a finding of a team's own about a row.
func (f *Findings) Reject(row Row, code, message string) {
	f.Add(rowFinding(row, code, message))
}

// Merge adds the findings of other.
func (f *Findings) Merge(other *Findings) {
	merged := map[findingKind]int{}
	for _, finding := range other.kept {
		key := findingKind{finding.Code, finding.Consequence}
		if merged[key]++; f.counts[key]+merged[key] <= maxFindingsPerCode {
			f.kept = append(f.kept, finding)
		}
	}
	for key, n := range other.counts {
		f.addCount(key, n)
	}
}

func (f *Findings) addCount(key findingKind, n int) int {
	if f.counts == nil {
		f.counts = map[findingKind]int{}
	}
	n += f.counts[key]
	f.counts[key] = n
	return n
}

// count notes one more finding, and says whether there is room to keep it.
func (f *Findings) count(code string, consequence bool) bool {
	return f.addCount(findingKind{code, consequence}, 1) <= maxFindingsPerCode
}

func (f *Findings) has(code string) bool { return f.counts[findingKind{code: code}] > 0 }

// onFile records a finding about a file, or a line of it.
func (f *Findings) onFile(file string, line int, code, format string, args ...any) {
	if f.count(code, false) {
		f.kept = append(f.kept, fileFinding(file, line, code, message(format, args...)))
	}
}

func (f *Findings) unreadable(file string, err error) {
	f.onFile(file, 0, codeFileRefused, "it cannot be read: %s", withoutPath(err))
}

// onRow records a finding about a row.
func (f *Findings) onRow(row Row, code, format string, args ...any) {
	if f.count(code, false) {
		f.kept = append(f.kept, rowFinding(row, code, message(format, args...)))
	}
}

// consequence records that row cannot be accepted because cause was not.
func (f *Findings) consequence(row Row, code string, cause Row) {
	if f.count(code, true) {
		finding := rowFinding(row, code, "it depends on "+describe(cause)+", which did not pass")
		finding.Consequence = true
		f.kept = append(f.kept, finding)
	}
}

func fileFinding(file string, line int, code, message string) Finding {
	file = orWithheld(file)
	return Finding{Code: code, SubjectKind: "file", SubjectID: file, File: file, Line: line, Message: message}
}

func rowFinding(row Row, code, message string) Finding {
	table, id := row.identity()
	return Finding{
		Code: code, SubjectKind: table.subject, SubjectID: orWithheld(id),
		File: table.file, Line: int(row.where().line), Message: message,
	}
}
