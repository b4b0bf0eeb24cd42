package trace

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"strconv"
	"unicode"
)

// stringBytes is the size of a string's header.
const stringBytes = 16

// member reads the value of n into o.
func (w *walker) member(o *object, n *name) error {
	var f *field
	if o.schema != nil {
		f = n.fieldIn(o.schema)
		o.misspelt |= n.misspelt
	}
	if f != nil && f.kind == reflect.Slice && w.decoder.PeekKind() == '[' {
		return w.stringList(o, n, f)
	}
	v := &value{}
	if err := w.value(n, f != nil, v); err != nil || v.kind == 'n' {
		return err
	}
	if n.mark != 0 && n.mark.setBy(v) {
		o.marks |= n.mark
	}
	if f != nil {
		w.assign(o, f, v)
		return nil
	}
	if w.claim == nil && n.claimsSuccess(v) {
		w.claim = n
	}
	isFlag, isBool := n.denial || n.mark&flags != 0, v.kind == 't' || v.kind == 'f'
	switch {
	case n.denial && v.kind == 't' && n.mark == 0:
		w.reject(w.code, w.line(), n.text, "is true, which no part of a bundle may say")
	case isFlag && !isBool:
		w.reject(w.code, w.line(), n.text, mustBe[reflect.Bool])
	case n.mark&signOffs != 0 && v.kind != '"':
		w.reject(w.code, w.line(), n.text, mustBe[reflect.String])
	case w.tables[n.text] != nil && w.decoder.StackDepth() == 1:
		return malformed(message("%s must be a list of rows", n.text))
	}
	return nil
}

func (w *walker) assign(o *object, f *field, v *value) {
	target := o.target.Field(f.index)
	switch {
	case f.kind == reflect.String && v.kind == '"':
		if blank(v.text) {
			return
		}
		target.SetString(v.stored)
	case f.kind == reflect.Bool && v.kind == 't':
		if target.SetBool(true); f.refuseTrue {
			w.reject(w.code, w.line(), f.name, "is true, and must be false")
		}
	case f.kind == reflect.Bool && v.kind == 'f':
		if f.refuseFalse {
			w.reject(w.code, w.line(), f.name, "is false, and must be true")
		}
	case v.kind != '0' || !assignNumber(target, v.text):
		w.reject(w.code, w.line(), f.name, mustBe[f.kind])
	}
	o.given |= f.bit
}

// assignNumber takes 3.0 for 3, as tools that hold every number as a float write it so.
func assignNumber(target reflect.Value, text []byte) bool {
	number, err := strconv.ParseFloat(string(text), 64)
	isIndex := number >= 0 && number < 1<<53 && number == math.Trunc(number)
	switch {
	case err != nil:
		return false
	case target.Kind() == reflect.Pointer:
		target.Set(reflect.ValueOf(new(number)))
	case target.Kind() == reflect.Int && isIndex:
		target.SetInt(int64(number))
	default:
		return false
	}
	return true
}

func (w *walker) stringList(o *object, n *name, f *field) error {
	valid := true
	w.strings = w.strings[:0]
	err := w.list(n, true, func(v value) {
		if valid = valid && v.kind == '"' && !blank(v.text); valid {
			w.strings = append(w.strings, v.stored)
			w.feed.pendingBytes += stringBytes
		}
	})
	switch {
	case err != nil:
		return err
	case !valid:
		w.reject(w.code, w.line(), f.name, mustBe[f.kind])
	case f.nonempty && len(w.strings) == 0:
		w.reject(w.code, w.line(), f.name, "must have an entry")
	default:
		if !slices.Equal(w.strings, w.lastList) {
			w.lastList = slices.Clone(w.strings)
		}
		*o.target.Field(f.index).Addr().Interface().(*[]string) = w.lastList
	}
	o.given |= f.bit
	return nil
}

// checkObject runs the checks that need all of an object: its postures and its required fields.
func (w *walker) checkObject(o *object) {
	for posture := range o.marks.postures {
		w.reject(posture.code, o.line, "", posture.rule)
	}
	if o.schema == nil {
		return
	}
	missing := (o.schema.required | o.misspelt) &^ o.given
	if missing == 0 {
		return
	}
	for _, f := range o.schema.fields {
		switch {
		case f.bit&missing == 0:
		case f.bit&o.misspelt != 0:
			w.reject(w.code, o.line, f.name, "is spelt another way here, and would be ignored; spell it exactly so")
		default:
			w.reject(w.code, o.line, f.name, "is missing, null or blank")
		}
	}
}

// reject records a finding that rejects the row being read. If the finding is about one field, name is that field.
// Past maxFindingsPerCode it allocates nothing, so a file in which every row is wrong needs no more memory.
func (w *walker) reject(code string, line int, name string, wrong phrase) {
	w.rejections++
	if !w.findings.count(code, false) {
		return
	}
	text := string(wrong)
	if name != "" {
		text = message("%s %s", name, wrong)
	}
	w.findings.kept = append(w.findings.kept, fileFinding(w.name, line, code, text))
}

// blank knows text that shows nothing: spaces, and also characters of no width.
func blank(text []byte) bool {
	if len(text) > 0 && ' ' < text[0] && text[0] <= '~' {
		return false
	}
	return !bytes.ContainsFunc(text, isVisible)
}

func isVisible(r rune) bool { return !unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Cf) }
