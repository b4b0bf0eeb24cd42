package cli

import (
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// ciResult is one result for a CI system: a stage, a job or a bundle.
type ciResult struct {
	Name    string
	Status  plan.Status
	Message string
	Seconds float64
	// Notes have paths that are absolute or relative to the working directory.
	Notes []plan.Note
	// Tolerated says that it failed without failing the command.
	Tolerated bool
}

func (v ciResult) bad() bool { return v.Status.Stops() || v.Status == plan.Interrupted }

// hasDetail says that some message of a run leaves out what a public log must not show.
func hasDetail(run plan.Run) bool {
	for result := range run.Results() {
		if result.Detail != "" {
			return true
		}
	}
	return false
}

func printJSON[T any](w io.Writer, value T) error {
	data, err := record.Encode(value)
	if err == nil {
		_, err = io.WriteString(w, inertJSON(data))
	}
	return err
}

// inertJSON is JSON of the same meaning that cannot steer a terminal.
func inertJSON(data []byte) string { return plain.Escape(string(data), `\u%04x`) }

var (
	githubData     = strings.NewReplacer("%", "%25")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// printGitHub prints an annotation for each note, or else for each result that is bad.
func printGitHub(w io.Writer, results []ciResult) {
	seen := map[plan.Note]bool{}
	for _, v := range results {
		notes, level := v.Notes, "error"
		if v.Tolerated {
			level = "warning"
		}
		if len(notes) == 0 && v.bad() {
			notes = []plan.Note{{Title: v.Name + " " + string(v.Status), Message: v.Message}}
		}
		for _, note := range notes {
			if !seen[note] {
				printAnnotation(w, level, note)
			}
			seen[note] = true
		}
	}
}

func printAnnotation(w io.Writer, level string, note plan.Note) {
	place := ""
	if note.File != "" {
		place = "file=" + githubProperty.Replace(plain.Line(inRepository(note.File))) + ","
	}
	if note.Line > 0 {
		place += fmt.Sprintf("line=%d,", note.Line)
	}
	fmt.Fprintf(w, "::%s %stitle=%s::%s\n",
		level, place, githubProperty.Replace(plain.Line(note.Title)), githubData.Replace(plain.Line(note.Message)))
}

// inRepository gives a path relative to the root of its git checkout, or else to the working directory.
func inRepository(path string) string {
	full, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	base, _ := os.Getwd() // Abs has just used it
	for dir := filepath.Dir(full); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			base = dir
			break
		}
	}
	if relative, err := filepath.Rel(base, full); err == nil {
		return filepath.ToSlash(relative)
	}
	return path
}

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	Time    string       `xml:"time,attr"`
	Failure *junitDetail `xml:"failure"`
	Error   *junitDetail `xml:"error"`
	Skipped *junitDetail `xml:"skipped"`
}

type junitDetail struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// printJUnit prints the results as one test suite.
func printJUnit(w io.Writer, name string, results []ciResult) error {
	suite := junitSuite{Name: name, Tests: len(results)}
	for _, v := range results {
		test := junitCase{Name: v.Name, Class: name, Time: fmt.Sprintf("%.3f", v.Seconds)}
		detail := &junitDetail{Message: v.Message}
		for _, note := range v.Notes {
			detail.Text += fmt.Sprintf("%s:%d: %s: %s\n", inRepository(note.File), note.Line, note.Title, note.Message)
		}
		switch v.Status {
		case plan.Passed:
		case plan.Failed:
			test.Failure, suite.Failures = detail, suite.Failures+1
		case plan.Error, plan.Interrupted:
			test.Error, suite.Errors = detail, suite.Errors+1
		default:
			test.Skipped, suite.Skipped = detail, suite.Skipped+1
		}
		suite.Cases = append(suite.Cases, test)
	}
	data, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, plain.Escape(string(data), "&#x%x;"))
	}
	return err
}
