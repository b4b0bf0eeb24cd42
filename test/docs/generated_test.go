package docs

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"
)

func TestGeneratedFilesAreFresh(t *testing.T) {
	for path, args := range map[string]string{"plans/plan.schema.json": "schema", "docs/stages.md": "stages --format markdown"} {
		if want, err := exec.Command("cuaplan", strings.Fields(args)...).Output(); err != nil || string(want) != read(t, path) {
			t.Errorf("%s is stale (%v); run: go run ./cmd/cuaplan %s > %[1]s", path, err, args)
		}
	}
}

func validate(t *testing.T, text string) error {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(repo, "plans/plan.schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	var plan any
	if err := yaml.Unmarshal([]byte(text), &plan); err != nil {
		t.Fatal(err)
	}
	return schema.Validate(plan)
}

func TestTheSchemaAcceptsEveryExample(t *testing.T) {
	paths, _ := filepath.Glob(repo + "/plans/*.yaml")
	if len(paths) < 5 {
		t.Fatalf("found only %v", paths)
	}
	for _, path := range paths {
		text := read(t, "plans/"+filepath.Base(path))
		if !strings.HasPrefix(text, "# yaml-language-server: $schema=plan.schema.json\n") {
			t.Errorf("%s does not name the schema", path)
		}
		if err := validate(t, text); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	recipes, _ := filepath.Glob(repo + "/plans/lab/recipes/*.yaml")
	experiments, _ := filepath.Glob(repo + "/plans/lab/*.yaml")
	for _, path := range append(recipes, experiments...) {
		if err := validate(t, read(t, strings.TrimPrefix(path, repo))); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	for _, page := range pages(t) {
		for _, block := range fence.FindAllStringSubmatch(read(t, page), -1) {
			if block[1] == "yaml" && wholePlan.MatchString(block[2]) {
				if err := validate(t, block[2]); err != nil {
					t.Errorf("%s: %v", page, err)
				}
			}
		}
	}
}

func TestTheSchemaRefusesMistakes(t *testing.T) {
	for _, stage := range []string{
		"{uses: frieze}", "{uses: freeze}", "{uses: freeze, with: {environment: closed}}", "{uses: preflight, turns: 6}",
		"{uses: preflight, with: {turn: 6}}", "{uses: preflight, with: {turns: 5}}", "{uses: preflight, timeout: 30}",
		"{uses: preflight, with: {identity: me.json}}", "{id: g, matrix: {arm: vm}, stages: [{uses: preflight}]}",
	} {
		if validate(t, "stages: ["+stage+"]") == nil {
			t.Errorf("the schema accepts %s", stage)
		}
	}
}
