package trace

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// value is a JSON value that has been read. Of an object or a list, only the kind is left.
type value struct {
	kind   jsontext.Kind
	text   []byte // a number or an unquoted string, until the next read
	stored string // a lasting copy of a string, if one was asked for
}

// value reads and scans whatever comes next, which is under the name n, into v.
func (w *walker) value(n *name, keep bool, v *value) error {
	switch v.kind = w.decoder.PeekKind(); v.kind {
	case '{':
		return w.nested(n)
	case '[':
		return w.list(n, false, func(value) {})
	}
	text, err := w.decoder.ReadValue()
	if v.text = text; err != nil || v.kind != '"' {
		return err
	}
	v.text = w.unquote(text)
	if !keep {
		w.scan(n, v.text)
		return nil
	}
	slot := w.texts.slot(v.text)
	if v.stored = *slot; v.stored != string(v.text) {
		v.stored = w.texts.store(v.text)
		w.feed.pendingBytes += int64(len(v.text))
		if w.scan(n, v.text) {
			*slot = v.stored
		}
	}
	return nil
}

// nested reads an object under the name n. What it says of success is about the row's action under a name such as
// result, and about something else under one such as policy_check.
func (w *walker) nested(n *name) error {
	outer := w.claim
	err := w.object(&object{})
	if w.claim != outer && n.role() == roleUnrelated {
		w.claim = outer
	}
	return err
}

func (w *walker) list(n *name, keep bool, each func(value)) error {
	if err := w.open(); err != nil {
		return err
	}
	for w.decoder.PeekKind() != ']' {
		var v value
		if err := w.value(n, keep, &v); err != nil {
			return err
		}
		each(v)
	}
	return w.close()
}

// scan records a finding if text holds non-public state, and says whether it holds none.
func (w *walker) scan(n *name, text []byte) bool {
	nonPublic := nonPublicIn(text)
	if nonPublic != "" {
		w.nonPublic.onFile(w.name, w.line(), codeNonPublic, "%s holds %s; remove it or put a digest in its place",
			n.text, nonPublic)
	}
	return nonPublic == ""
}

func (w *walker) unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	w.scratch, _ = jsontext.AppendUnquote(w.scratch[:0], quoted) // the decoder has checked it
	return w.scratch
}
