package trace_test

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/cuaplan/cuaplan/pkg/trace"
)

func schemaDocument(d *draft, file string) object {
	data, err := trace.JSONSchema(file)
	d.must(err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	d.must(err)
	return document.(object)
}

func compiledSchema(d *draft, file string) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	d.must(compiler.AddResource("schema.json", schemaDocument(d, file)))
	schema, err := compiler.Compile("schema.json")
	d.must(err)
	return schema
}

// whole gives each JSON file's content under its name.
func (d *draft) whole() object {
	files := object{}
	for name := range d.files {
		if strings.HasSuffix(name, ".json") {
			files[name] = d.document(name)
		}
	}
	return files
}

func TestSchemaAcceptsHonestBundles(t *testing.T) {
	const episode, public = "../../test/stored/testdata/v1/trial/", "../../../shared/traces/public/"
	for _, name := range []string{
		"library", "holds", episode + "solved/1/episode/bundle", episode + "rejected/1/episode/bundle",
		public + "fixture", public + "exported",
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := os.Stat(fixtures + "/" + name); err != nil && strings.HasPrefix(name, public) {
				t.Skip("../shared is absent")
			}
			d := fixture(t, name)
			wantPass(t, d.validate())
			schema := compiledSchema(d, "")
			d.must(schema.Validate(d.whole()))
			if schema.Validate(d.remove(trace.ReplaysFile).whole()) == nil {
				t.Error("the schema accepts a bundle without its replays")
			}
		})
	}
}

// The schema refuses nothing that passes, and refuses all that the reader finds wrong with a single field.
func TestSchemaAgreesWithTheValidator(t *testing.T) {
	base := fixture(t, "holds")
	for _, file := range slices.Sorted(maps.Keys(base.whole())) {
		schema, described := compiledSchema(base, file), schemaDocument(base, file)
		target := func(document object) object { return document }
		if required, _ := described["required"].([]any); len(required) == 1 { // the file's list of rows
			list := required[0].(string)
			described = described["properties"].(object)[list].(object)["items"].(object)
			target = func(document object) object { return document[list].([]any)[0].(object) }
		}
		for field := range described["properties"].(object) {
			for _, value := range []any{absent{}, nil, " ", "other", true, false, -1.5, []any{}} {
				d := &draft{t, maps.Clone(base.files)}
				d.edit(file, func(document object) { with(target(document), field, value) })
				r, refused := d.validate(), schema.Validate(d.document(file)) != nil
				aboutField := slices.ContainsFunc(r.Findings, func(f trace.Finding) bool {
					return strings.HasPrefix(f.Message, `"`+field+`" `)
				})
				if refused && r.Status == trace.Pass || !refused && aboutField {
					t.Errorf("%s of %s is %#v; the schema refuses: %t; got %+v",
						field, file, value, refused, r.Findings)
				}
			}
		}
	}
}

func TestManualNamesEveryFileAndField(t *testing.T) {
	d := &draft{t: t}
	page, err := os.ReadFile("../../docs/trace.md")
	d.must(err)
	var visit func(described object)
	visit = func(described object) {
		if items, ok := described["items"].(object); ok {
			visit(items)
		}
		properties, _ := described["properties"].(object)
		for name, property := range properties {
			if !strings.Contains(string(page), "`"+name+"`") {
				t.Errorf("docs/trace.md does not list %s", name)
			}
			visit(property.(object))
		}
	}
	visit(schemaDocument(d, ""))
}
