package lang

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/source"
)

// Limits of a plan's groups. maxJobStages counts each stage once for each of its jobs.
const (
	maxJobs       = 100_000
	maxJobStages  = 1_000_000
	maxMatrixKeys = 16
	maxNameBytes  = 160
)

// Label is a matrix key and the name of a value: a scalar as written, or an object's id or name.
type Label struct{ Key, Name string }

// Job is one combination of a group's matrix and one repeat.
type Job struct {
	Key string
	// Values names the job's value for each matrix key, in the matrix's order.
	Values []Label
	Repeat int // from 1
	matrix map[string]any
	// Share is the rank, by name, of the job's value for the first matrix key. It decides the shard.
	Share int
	// Kind is the part of the job's values that its slot must agree with.
	Kind string
}

// axis is a matrix key and its values.
type axis struct {
	source.Pos
	key    string
	values []any
	names  []string
}

func (b *binder) axes(g *Group) []axis {
	var axes []axis
	for _, entry := range g.axes {
		b.incomplete, b.awaited = false, false
		before := len(b.problems)
		data := b.whole(entry.Value)
		values, isList := data.([]any)
		switch {
		case b.incomplete:
			b.requireKnown(entry.Value)
		case !isList && strings.HasSuffix(entry.Value.Text, ")"):
			b.report(entry.Value.Pos, "the matrix key %s must be a list, not text; an expression is written ${{ %s }}",
				entry.Key, entry.Value.Text)
		case !isList:
			b.report(entry.Value.Pos, "the matrix key %s must be a list, not %s; write [a, b]",
				entry.Key, formula.Describe(data))
		case len(values) == 0:
			b.report(entry.Value.Pos, "the matrix key %s has no values, so the group would run nothing", entry.Key)
		default:
			if found := b.axis(entry, values); len(b.problems) == before {
				axes = append(axes, found)
			}
		}
	}
	return axes
}

// keepsDigits reports an item that may name a job and would not be printed as it is written, such as the version 3.10.
func (m *mistakes) keepsDigits(at source.Pos, item *source.Node) bool {
	if item.LosesDigits() {
		number, _ := formula.Print(item.Value)
		m.report(at, "%s would be read as the number %s; write that, or put it in quotes", item.Text, number)
	}
	return !item.LosesDigits()
}

// combinations lists those that are not excluded, with the last key varying fastest.
func (b *binder) combinations(axes []axis, exclude *source.Node, repeat int) (kept []*Job) {
	count := 1
	for _, axis := range axes {
		if count *= len(axis.values); count*repeat > maxJobs {
			b.report(axis.Pos, "with the key %s the group has more than %d jobs, which is the limit; "+
				"split it into several plans", axis.key, maxJobs)
			return nil
		}
	}
	exclusions := b.exclusions(exclude, axes)
	if len(b.problems) > 0 || exclude != nil && b.incomplete {
		return nil
	}
	for i := range count {
		j := combination(axes, i)
		if !slices.ContainsFunc(exclusions, func(e exclusion) bool { return e.covers(j) }) {
			kept = append(kept, j)
		}
	}
	if len(kept) == 0 {
		b.report(exclude.Pos, "`exclude` leaves out every combination, so the group would run nothing")
	}
	return kept
}

// jobsOf lists the combinations, then all of them again for each repeat.
func jobsOf(combinations []*Job, axes []axis, repeat int) []*Job {
	var ranked []string
	if len(axes) > 0 {
		ranked = slices.Sorted(slices.Values(axes[0].names))
	}
	jobs := make([]*Job, 0, len(combinations)*repeat)
	for i := range len(combinations) * repeat {
		j := new(*combinations[i%len(combinations)]) // repeats share their values
		j.Repeat = i/len(combinations) + 1
		if j.Share = j.Repeat - 1; len(axes) > 0 {
			j.Share, _ = slices.BinarySearch(ranked, j.Values[0].Name)
		}
		j.Key = jobKey(j.Values, j.Repeat, repeat > 1 || len(axes) == 0)
		jobs = append(jobs, j)
	}
	return jobs
}

func combination(axes []axis, index int) *Job {
	j := &Job{matrix: make(map[string]any, len(axes)), Values: make([]Label, len(axes))}
	for i, axis := range slices.Backward(axes) {
		pick := index % len(axis.values)
		j.matrix[axis.key], j.Values[i] = axis.values[pick], Label{axis.key, axis.names[pick]}
		index /= len(axis.values)
	}
	return j
}

// SafeName replaces what does not belong in a folder's name with a dash.
func SafeName(name string) string { return strings.Trim(unsafeInKey.ReplaceAllString(name, "-"), "-") }

var unsafeInKey = regexp.MustCompile(`[^\pL\pN_-]+`)

// jobKey is a name for the job's folder that no other values give.
func jobKey(values []Label, repeat int, numbered bool) string {
	var parts []string
	for _, label := range values {
		part := strings.Trim(unsafeInKey.ReplaceAllString(label.Name, "_"), "_-")
		if part != label.Name || part == "" || reservedName(part) {
			part = strings.TrimPrefix(part+"+"+record.Digest([]byte(label.Name))[:10], "+")
		}
		parts = append(parts, shorten(part, 64))
	}
	if numbered {
		parts = append(parts, strconv.Itoa(repeat))
	}
	return shorten(strings.Join(parts, "."), 200)
}

// shorten keeps text within limit bytes, and different texts different.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-13], "") + "+" + record.Digest([]byte(text))[:12]
}

func reservedName(name string) bool {
	return strings.EqualFold(name, record.NoTrainingFile) || strings.EqualFold(name, record.SumsFile)
}
