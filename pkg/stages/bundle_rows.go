package stages

import (
	"context"
	"iter"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// Rows is the handle of the rows that a check accepted, such as *Rows[*trace.Action].
type Rows[R trace.Row] struct {
	bundle *Bundle
	table  *trace.Table[R]
}

// Policy is the handle of a bundle's policy.
type Policy struct{ bundle *Bundle }

// fromBundle is a handle that one of a bundle's checks gave.
type fromBundle interface {
	plan.Handle
	Bundle() *Bundle
}

// anyRows is an input that takes the rows of any check.
type anyRows interface {
	fromBundle
	blank() trace.Row
	each() iter.Seq[trace.Row]
	Extras(context.Context) (*trace.Extras, error)
}

// HandleName implements plan.Handle.
func (*Rows[R]) HandleName() string { return trace.TableName[R]() }

// All yields the rows in their file's order. They must not be changed.
func (r *Rows[R]) All() iter.Seq[R] { return r.table.Accepted }

// Bundle gives the bundle that the rows are from.
func (r *Rows[R]) Bundle() *Bundle { return r.bundle }

// Extras reads the rows' fields that are no part of the format. Call it once for all rows.
func (r *Rows[R]) Extras(ctx context.Context) (*trace.Extras, error) { return r.table.Extras(ctx) }

// MarshalJSONTo gives a command the rows as a list, each with its extra fields.
func (r *Rows[R]) MarshalJSONTo(encoder *jsontext.Encoder) error {
	extras, err := r.Extras(context.Background())
	if err != nil {
		return err
	}
	rows := []jsontext.Value{}
	for row := range r.All() {
		object, err := json.Marshal(row, encoder.Options())
		if err != nil {
			return err
		}
		if more := extras.Of(row); len(more) > len("{}") {
			object = slices.Concat(object[:len(object)-1], []byte(","), more[1:])
		}
		rows = append(rows, object)
	}
	return json.MarshalEncode(encoder, rows)
}

func (*Rows[R]) blank() trace.Row { return trace.Blank[R]() }

func (r *Rows[R]) each() iter.Seq[trace.Row] {
	return func(yield func(trace.Row) bool) {
		r.table.Accepted(func(row R) bool { return yield(row) })
	}
}

// HandleName implements plan.Handle.
func (*Policy) HandleName() string { return "policy" }

// Get gives the policy's fields.
func (p *Policy) Get() trace.Policy { return p.bundle.loaded.Policy().Policy }

// Bundle gives the bundle that the policy is from.
func (p *Policy) Bundle() *Bundle { return p.bundle }

// MarshalJSON gives a command the policy.
func (p *Policy) MarshalJSON() ([]byte, error) { return json.Marshal(p.Get()) }
