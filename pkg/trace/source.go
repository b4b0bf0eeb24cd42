package trace

import (
	"context"
	"errors"
	"io"
	"reflect"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
)

// source is one JSON file: where its content goes, and what reading it found.
type source struct {
	name         string
	code         string             // for a field that is missing or wrong
	topLevel     reflect.Value      // the struct for the top-level object's own fields, if it has any
	tables       map[string]rowSink // by the name of the list
	requiredList string             // the name of the list that must be there, if any

	findings  *Findings // of the check that the file belongs to
	load      Findings
	nonPublic Findings
	digest    string
	parsed    bool
}

func documentSource[T any](name, code string, document *T, findings *Findings) *source {
	return &source{name: name, code: code, topLevel: reflect.ValueOf(document).Elem(), findings: findings}
}

// read makes the one pass over the file. It parses, hashes, scans, judges postures and fills the tables.
func (s *source) read(ctx context.Context, files *folder, rowBytes *atomic.Int64) {
	if !files.has(s.name) {
		if !files.refused[s.name] {
			s.load.onFile(s.name, 0, codeFileMissing, "the bundle has no such file (names match by case)")
		}
		return
	}
	file, err := files.open(s.name)
	if err != nil {
		s.load.unreadable(s.name, err)
		return
	}
	defer file.Close()
	size := files.sizes[s.name]
	w := &walker{source: s, feed: newFeed(ctx, file, size, rowBytes), names: newNames(), texts: newTexts(size)}
	w.decoder = jsontext.NewDecoder(w.feed, jsontext.AllowDuplicateNames(true)) // w.names finds duplicates faster
	err = w.document()
	if w.feed.addToTotal() > maxKeptBytes || ctx.Err() != nil {
		return
	}
	if err != nil {
		w.explain(err)
	}
	s.parsed = err == nil
	if s.digest, err = w.feed.digest(); err != nil {
		s.load.unreadable(s.name, err)
	}
	for _, table := range s.tables {
		table.finish(fileOrigin{files.dir, s.digest})
	}
}

// malformed is a file of a shape that no bundle has.
type malformed string

func (m malformed) Error() string { return string(m) }

// explain turns the error that ended a walk into a finding.
// It leaves out the decoder's own account of the place, which quotes names that may be secret.
func (w *walker) explain(err error) {
	offset, code, text := w.decoder.InputOffset(), codeMalformed, withoutPath(err)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, text = syntax.ByteOffset, "this is not strict JSON: "+withoutPath(syntax.Err)
	}
	if limit, ok := errors.AsType[pastLimit](err); ok {
		code, text = codeLimit, phrase(limit)
	} else if shape, ok := errors.AsType[malformed](err); ok {
		text = phrase(shape)
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		text = "the file ends before its JSON object does"
	}
	w.load.onFile(w.name, w.feed.lineAt(offset), code, "column %d: %s", w.feed.columnAt(offset), text)
}
