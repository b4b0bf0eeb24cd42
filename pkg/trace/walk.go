package trace

import (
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
	first   name // a blank name whose next is the name that an object last started with
	scratch []byte
	strings []string
	// lastList is shared by the rows that repeat it, as verdicts do their rules.
	lastList []string

	rejections      int // how many findings have rejected a row
	sawRequiredList bool
	// claim is the name of a field by which the row being read says that its action succeeded.
	claim *name
}

// object is one JSON object as it is being read. It has no schema where its fields mean nothing to the checks.
type object struct {
	target reflect.Value
	schema *schema
	line   int
	given  fieldSet
	// misspelt has the optional fields that were given under a name in another style.
	misspelt fieldSet
	marks    mark
}

func (w *walker) document() error {
	if w.decoder.PeekKind() != '{' {
		if _, err := w.decoder.ReadToken(); err != nil {
			return err
		}
		return malformed("the file must hold one JSON object")
	}
	top := object{target: w.topLevel}
	if w.topLevel.IsValid() {
		top.schema = schemas()[w.topLevel.Type()]
	}
	if err := w.object(&top); err != nil {
		return err
	}
	switch _, err := w.decoder.ReadToken(); {
	case err == nil:
		return malformed("the file must hold one JSON object, but more follows it")
	case !errors.Is(err, io.EOF):
		return err
	case w.requiredList != "" && !w.sawRequiredList:
		return malformed(message("the file has no list named %s (names match by case)", w.requiredList))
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
		if n.next != nil && n.next.text == string(quoted[1:len(quoted)-1]) {
			n = n.next
		} else {
			n = w.names.find(n, w.unquote(quoted))
		}
		if !w.names.enter(n, depth) {
			return malformed(message("the object has the name %s twice, and readers disagree on which counts", n.text))
		} else if len(w.names.open) > maxOpenNames {
			return errTooManyNames
		}
		if n.nonPublic != "" {
			w.nonPublic.onFile(w.name, w.line(), codeNonPublic,
				"the name %s holds %s; remove it before the bundle is shared", n.text, n.nonPublic)
		}
		if depth == 1 && w.atListOfRows(n) {
			err = w.rows(n)
		} else {
			err = w.member(o, n)
		}
		if err != nil {
			return err
		}
	}
	w.names.leave(from)
	w.checkObject(o)
	return w.close()
}

// atListOfRows says whether the value of the top-level name n, which comes next, is a list of rows.
func (w *walker) atListOfRows(n *name) bool {
	return w.decoder.PeekKind() == '[' && (w.tables[n.text] != nil || rowMarks[n.text] != 0)
}

// rows reads a top-level list whose entries are the rows of a table, or actions or observations in any file.
func (w *walker) rows(list *name) error {
	if err := w.open(); err != nil {
		return err
	}
	table := w.tables[list.text]
	w.sawRequiredList = w.sawRequiredList || list.text == w.requiredList
	var rowSchema *schema
	if table != nil {
		rowSchema = schemas()[table.rowType()]
	}
	// Each row has a size limit of its own, and does not count towards that of the rest of the file.
	bytesLeft, marks := w.feed.maxOffset-w.decoder.InputOffset(), rowMarks[list.text]
	for {
		var err error
		w.feed.maxOffset = w.decoder.InputOffset() + maxPieceBytes
		switch kind := w.decoder.PeekKind(); {
		case kind == ']':
			w.feed.maxOffset = w.decoder.InputOffset() + bytesLeft
			return w.close()
		case kind == '{' && table != nil:
			err = w.row(table, &object{schema: rowSchema, marks: marks})
		case kind == '{':
			err = w.object(&object{marks: marks})
		default:
			if err = w.value(list, false, &value{}); err == nil && table != nil {
				err = malformed(message("every row of %s must be an object", list.text))
			}
		}
		if err != nil {
			return err
		}
	}
}

func (w *walker) row(table rowSink, o *object) error {
	pointer := reflect.New(table.rowType())
	o.target, w.claim = pointer.Elem(), nil
	rejections, own, nonPublic := w.rejections, len(w.findings.kept), len(w.nonPublic.kept)
	if err := w.object(o); err != nil {
		return err
	}
	row := pointer.Interface().(Row)
	*row.where() = place{line: int32(o.line), rejected: w.rejections > rejections}
	table.add(row, w.claim)
	w.feed.pendingBytes += int64(o.target.Type().Size()) + rowOverhead
	// Only now is the row's id known.
	setSubject(w.findings.kept[own:], row)
	setSubject(w.nonPublic.kept[nonPublic:], row)
	return nil
}

// setSubject makes row the subject of findings that were recorded while it was being read.
func setSubject(findings []Finding, row Row) {
	for i := range findings {
		table, id := row.identity()
		findings[i].SubjectKind, findings[i].SubjectID = table.subject, orWithheld(id)
	}
}
