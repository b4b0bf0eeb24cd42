package formula

import (
	"bytes"
	"encoding/csv"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestATableIsReadAsSpreadsheetsSaveIt(t *testing.T) {
	const want = `[{"id":"007","say":"a, \"b\"; c"},{"id":"8","say":""}]`
	for _, c := range [][2]string{
		{"t.csv", "id,say\n007,\"a, \"\"b\"\"; c\"\n8,"},
		{"t.CSV", "\ufeffid,say,,\r\n007,\"a, \"\"b\"\"; c\",,\r\n,,,\r\n8,,,\r\n"},
		{"t.csv", "\n\"id\";\"say\"\r007;\"a, \"\"b\"\"; c\"\r8;\r"},
		{"t.csv", "sep=|\nid|say\n007|a, \"b\"; c\n8|"},
		{"t.csv", "id, say\n007, \"a, \"\"b\"\"; c\"\n8, "},
		{"t.tsv", "id \tsay\n007\ta, \"b\"; c\n8\t\n"},
	} {
		gives(t, folderOf(t, c[0], c[1]), `load("`+c[0]+`")`, want)
	}
	gives(t, folderOf(t, "t.tsv", "id\na, b"), `load("t.tsv")`, `[{"id":"a, b"}]`)
}

func TestAnAmbiguousTableIsRefusedWithItsLine(t *testing.T) {
	for content, want := range map[string]string{
		"Tasks\n\nid,say\n1,a":           `line 3 has "say" in column 2, which has no name on line 1`,
		"Tasks,,\nid,say,x\n1,a,b":       `with no title above it`,
		"id,say\n1,a, b":                 `a cell that holds the separator needs quotes`,
		"id,say\n1,a\nEnd of list":       `line 3 has 1 cell, and line 1 names 2 columns`,
		"id,say\n1,\"open\n2,b\n":        `line 2: the cell in column 2 starts with a quote`,
		"id,say\n1,\"OK\" is it\n2,\"\"": `line 2: the cell in column 2 starts with a quote`,
		"id,say,say\n1,a,b":              `line 1: columns 2 and 3 are both named "say"`,
		"id,say\n1,a\nid,say\n2,b":       `line 3 repeats the names`,
		"id,say\n1,a\n,b":                `line 3: the field "id" names the record's jobs, and is blank`,
		"id,say\n,\n":                    `the table has no records`,
	} {
		gives(t, folderOf(t, "t.csv", content), `load("t.csv")`, "mistake: "+want)
	}
}

// FuzzTable checks that no text crashes the reader, and that any two cells come back as a CSV writer was given them.
func FuzzTable(f *testing.F) {
	for _, seed := range []string{
		"id,a\n1,\"b\"\"\"", "sep=;\n;\n\"", " ,\n\t\"a\"b, \"", "a\tb\n\"\n\"\t", "\"\"\n, x",
	} {
		f.Add(seed, "\" ;")
	}
	f.Fuzz(func(t *testing.T, text, other string) {
		if found, err := new(valueCount).recordsOfTable([]byte(text), ","); err == nil {
			if len(found.values) == 0 || len(found.layouts) != len(found.values) {
				t.Fatalf("%q gave %+v", text, found)
			}
		}
		if !utf8.ValidString(text) || !utf8.ValidString(other) || strings.Contains(text+other, "\r") {
			return
		}
		for _, separator := range ",;\t" {
			var file bytes.Buffer
			writer := csv.NewWriter(&file)
			writer.Comma = separator
			_ = writer.WriteAll([][]string{{"id", "a", "b"}, {"1", text, other}}) // a buffer does not fail
			found, err := new(valueCount).recordsOfTable(file.Bytes(), ",")
			want := []any{map[string]any{"id": "1", "a": text, "b": other}}
			if err != nil || !reflect.DeepEqual(found.values, want) {
				t.Fatalf("%q gave %q, %v", file.String(), found.values, err)
			}
		}
	})
}
