package report

import (
	"net/url"
	"strings"
)

// An address names jobs as the run's folder does, so it means the same in a later report. web/address.js reads it.

// name is GROUP/KEY, or baseline:GROUP/KEY.
func (j *Job) name() string {
	if j.inBaseline {
		return "baseline:" + j.Group + "/" + j.Key
	}
	return j.Group + "/" + j.Key
}

var readable = strings.NewReplacer("%2F", "/", "%3A", ":")

func (j *Job) escapedName() string { return readable.Replace(url.QueryEscape(j.name())) }

// Address opens the job's last attempt.
func (j *Job) Address() string { return "#job=" + j.escapedName() }

// Beside is the address of two jobs side by side, with j on the left. Either may be a baseline's.
func (j *Job) Beside(other *Job) string { return j.Address() + "&job=" + other.escapedName() }

// Address opens the two arms of the row that differ most, side by side.
func (r *Row) Address() string { return "#task=" + r.jobs()[0].escapedName() }

// addBaseline puts a baseline run's jobs among the episodes that the page can open from this row.
func (r *Row) addBaseline(jobs ...*Job) {
	for _, job := range jobs {
		job.inBaseline = true
	}
	r.baseline = append(r.baseline, jobs...)
}
