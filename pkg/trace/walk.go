package trace

import (
	"bytes"
	"errors"
	"io"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"
)

// rowOverhead is about what a row costs in its table's list and index.
const rowOverhead = 48

// walker follows the decoder through every value of one file.
type walker struct {
	*source
	decoder *jsontext.Decoder
	feed    *feed
	names   names
	texts   texts
	first   name // stands before an object's first name
	scratch []byte
	strings []string

	faults    int // counts those that reject a row
	hasNeeded bool
}

// object is one JSON object as it is being read. It has no schema where its fields mean nothing to the checks.
type object struct {
	target reflect.Value
	schema *schema
	line   int
	given  fieldSet
	marks  mark
}

func (w *walker) document() error {
	if w.decoder.PeekKind() != '{' {
		if _, err := w.decoder.ReadToken(); err != nil {
			return err
		}
		return malformed("the file must hold one JSON object")
	}
	top := object{target: w.head}
	if w.head.IsValid() {
		top.schema = schemas()[w.head.Type()]
	}
	if err := w.object(&top); err != nil {
		return err
	}
	switch _, err := w.decoder.ReadToken(); {
	case err == nil:
		return malformed("the file must hold one JSON object, but more follows it")
	case !errors.Is(err, io.EOF):
		return err
	case w.needs != "" && !w.hasNeeded:
		return malformed(message("the file has no list named %s (names match by case)", w.needs))
	}
	return nil
}

// open reads the bracket that starts an object or a list.
func (w *walker) open() error {
	_, err := w.decoder.ReadToken()
	if err == nil && w.decoder.StackDepth() > maxDepth {
		return errTooDeep
	}
	return err
}

func (w *walker) close() error {
	_, err := w.decoder.ReadToken()
	return err
}

func (w *walker) line() int { return w.feed.lineAt(w.decoder.InputOffset()) }

func (w *walker) object(o *object) error {
	if err := w.open(); err != nil {
		return err
	}
	o.line = w.line()
	depth, from, n := w.decoder.StackDepth(), len(w.names.open), &w.first
	for w.decoder.PeekKind() != '}' {
		quoted, err := w.decoder.ReadValue()
		if err != nil {
			return err
		}
		if n = w.names.find(n, w.unquote(quoted)); !w.names.enter(n, depth) {
			return malformed(message("the object has the name %s twice, and readers disagree on which counts", n.text))
		}
		if n.exposure != "" {
			w.nonPublic.onFile(w.name, w.line(), codeNonPublic, "the name %s is %s; remove it before the bundle is shared", n.text, n.exposure)
		}
		if depth == 1 && w.decoder.PeekKind() == '[' && (w.tables[n.text] != nil || rowMarks[n.text] != 0) {
			err = w.rows(n)
		} else {
			err = w.member(o, n)
		}
		if err != nil {
			return err
		}
	}
	w.names.leave(from)
	w.judge(o)
	return w.close()
}

// rows reads a top-level list whose entries are the rows of a table, or actions or observations in any file.
func (w *walker) rows(list *name) error {
	if err := w.open(); err != nil {
		return err
	}
	table := w.tables[list.text]
	w.hasNeeded = w.hasNeeded || list.text == w.needs
	var rowSchema *schema
	if table != nil {
		rowSchema = schemas()[table.rowType()]
	}
	room, starts := w.feed.stop-w.decoder.InputOffset(), rowMarks[list.text]
	for {
		var err error
		w.feed.stop = w.decoder.InputOffset() + maxPieceBytes
		switch kind := w.decoder.PeekKind(); {
		case kind == ']':
			w.feed.stop = w.decoder.InputOffset() + room
			return w.close()
		case kind == '{' && table != nil:
			err = w.row(table, &object{schema: rowSchema, marks: starts})
		case kind == '{':
			err = w.object(&object{marks: starts})
		default:
			if _, err = w.value(list, false); err == nil && table != nil {
				w.load.onFile(w.name, w.line(), codeMalformed, "every row of %s must be an object", list.text)
			}
		}
		if err != nil {
			return err
		}
	}
}

func (w *walker) row(table rowSink, o *object) error {
	pointer := reflect.New(table.rowType())
	o.target = pointer.Elem()
	faults, own, nonPublic := w.faults, len(w.own.kept), len(w.nonPublic.kept)
	if err := w.object(o); err != nil {
		return err
	}
	row := pointer.Interface().(Row)
	*row.where() = place{line: int32(o.line), rejected: w.faults > faults}
	table.add(row)
	w.feed.kept += int64(o.target.Type().Size()) + rowOverhead
	// Only now is the row's id known.
	attribute(w.own.kept[own:], row)
	attribute(w.nonPublic.kept[nonPublic:], row)
	return nil
}

func attribute(findings []Finding, row Row) {
	for i := range findings {
		table, id := row.identity()
		findings[i].SubjectKind, findings[i].SubjectID = table.subject, public(id)
	}
}

// value is a JSON value that has been read. Of an object or a list, only the kind is left.
type value struct {
	kind jsontext.Kind
	text []byte // a number or an unquoted string, until the next read
	kept string // the string, if it was asked for
}

// value reads and scans whatever comes next, which is under the name n.
func (w *walker) value(n *name, keep bool) (value, error) {
	v := value{kind: w.decoder.PeekKind()}
	switch v.kind {
	case '{':
		return v, w.object(&object{})
	case '[':
		return v, w.list(n, false, func(value) {})
	}
	text, err := w.decoder.ReadValue()
	if v.text = text; err != nil || v.kind != '"' {
		return v, err
	}
	v.text = w.unquote(text)
	if !keep {
		w.scan(n, v.text)
		return v, nil
	}
	slot := w.texts.slot(v.text)
	if v.kept = *slot; v.kept != string(v.text) {
		v.kept = w.texts.store(v.text)
		w.feed.kept += int64(len(v.text))
		if w.scan(n, v.text) {
			*slot = v.kept
		}
	}
	return v, nil
}

func (w *walker) list(n *name, keep bool, each func(value)) error {
	if err := w.open(); err != nil {
		return err
	}
	for w.decoder.PeekKind() != ']' {
		v, err := w.value(n, keep)
		if err != nil {
			return err
		}
		each(v)
	}
	return w.close()
}

// scan says whether text may be published.
func (w *walker) scan(n *name, text []byte) bool {
	exposure := exposureOf(text)
	if exposure != "" {
		w.nonPublic.onFile(w.name, w.line(), codeNonPublic, "%s holds %s; remove it or put a digest in its place", n.text, exposure)
	}
	return exposure == ""
}

func (w *walker) unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	w.scratch, _ = jsontext.AppendUnquote(w.scratch[:0], quoted) // the decoder has checked it
	return w.scratch
}
