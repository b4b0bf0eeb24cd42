package formula

import (
	"slices"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/source"
)

func TestARecordKnowsWhereItCameFrom(t *testing.T) {
	folder := folderOf(t,
		"a.json", "\ufeff[\n {\"id\": 1,\n  \"in\": [{}]},\n\n {\"id\": 2}]",
		"set/b.jsonl", "\n{\"id\": 3}\r\n{\"id\": 4}",
		"set/c.yaml", "# tasks\n- id: 5\n  x: y\n- id: 6", "set/d.csv", "id,text\n7,\"two\nlines\"\n\n8,x",
		"set/e.json", "\n\n{\"id\": 9}", "own.txt.jsonl", `{"id": 1, "_file": "mine"}`)
	var places []string
	for _, pattern := range []string{"a.json", "set/*"} {
		loaded, err := NewFiles(folder).load(pattern)
		if err != nil {
			t.Fatal(err)
		}
		for _, record := range loaded.([]any) {
			places = append(places, source.OriginOf(record).String())
		}
	}
	want := "a.json:2 a.json:5 set/b.jsonl:2 set/b.jsonl:3 " +
		"set/c.yaml:2 set/c.yaml:4 set/d.csv:2 set/d.csv:5 set/e.json:3"
	if !slices.Equal(places, strings.Fields(want)) {
		t.Errorf("got %q", places)
	}
	gives(t, folder, `map(load("**/[ae].json"), ._folder + " " + ._file)`, `[". a.json",". a.json","set set/e.json"]`)
	gives(t, folder, `let t = load("set/e.json")[0]; [t, len(t), t == {id: 9}, fromJSON(toJSON(t)), t?._file]`,
		`[{"id":9},1,true,{"id":9},"set/e.json"]`)
	gives(t, folder, `let t = load("own.txt.jsonl")[0]; [t, t._file]`, `[{"_file":"mine","id":1},"mine"]`)
	gives(t, folder, `len(uniq(concat(load("a.json"), load("own*"), [{id: 2}])))`, `3`)
}

func TestLoadNamesTheFieldThatKeysAJob(t *testing.T) {
	folder := folderOf(t, "a/t.csv", "Task ID,Name,note\n 007 ,x,\n", "list.json", "[1]")
	for options, want := range map[string]string{
		``:                               `["x"]`,
		`, {id: "Task ID"}`:              `["007"]`,
		`, {id: ["_folder", "Task ID"]}`: `["a-007"]`,
		`, {id: "Task Id"}`:              `mistake: to name its jobs; did you mean "Task ID"?`,
		`, {id: "note"}`:                 `mistake: line 2: the field "note" names the record's jobs, and is blank`,
		`, {key: "note"}`:                `mistake: as in {id: "Task ID"}`,
		`, "note"`:                       `mistake: as in {id: "Task ID"}`,
	} {
		gives(t, folder, `map(load("a/t.csv"`+options+`), .id)`, want)
	}
	gives(t, folder, `load("list.json", {id: "x"})`, `mistake: line 1: the record is a whole number`)
}

func TestReadGivesText(t *testing.T) {
	folder := folderOf(t, "a.md", "\ufeffBe ${{ calm }}.\r\nGröße\r\n", "b.md", "\n")
	gives(t, folder, `read("a.md")`, `"Be ${{ calm }}.\nGröße\n"`)
	gives(t, folder, `read("b.md")`, `mistake: b.md: the file is empty`)
	gives(t, folder, `read("*.md")`, `mistake: read() gives one file`)
	gives(t, folder, `read("c.md")`, `mistake: no file matches "c.md"`)
}

func TestAllThatIsReadIsOnRecordAndHasADigest(t *testing.T) {
	folder := folderOf(t, "t.csv", "id\n1", "prompt.txt", "Hello")
	const expression, want = `[load("*.csv")[0]._file, read("prompt.txt")]`, `["t.csv","Hello"]`
	gives(t, folder, expression, want)
	recording, _ := folder.Since(0)
	gives(t, ReplayFolder(recording), expression, want)
	files := NewFiles(folder)
	if _, err := files.read("prompt.txt"); err != nil || files.Digests()["prompt.txt"] == "" {
		t.Errorf("read() left the digests %v: %v", files.Digests(), err)
	}
}

func TestAFileThatCannotBeReadSaysWhy(t *testing.T) {
	const utf16 = "line 1: this is UTF-16 text"
	for _, c := range [][3]string{
		{"t.json", "\xff\xfe{\x00}\x00", utf16},
		{"t.jsonl", "{\x00}\x00", utf16},
		{"t.csv", "\xfe\xff\x00i\x00d", utf16},
		{"t.yaml", "\xff\xfe[\x00", utf16},
		{"t.csv", "id\r\nGr\xf6\xdfe", "line 2: this is not UTF-8 text"},
		{"t.xlsx", "PK", "save the sheet as CSV"},
		{"t.json", "[1,\n]", "no comma after the last item"},
		{"t.json", "// tasks\n[]", "JSON has no comments"},
		{"t.json", "```json\n[]", "Markdown fence"},
		{"t.jsonl", "[\n{}]", "a list goes in a .json file"},
		{"t.csv", "id\n" + strings.Repeat(",", maxValues+1), "more values than the limit"},
		{"t.csv", "id\n" + strings.Repeat("1\n", maxRecords+1), "more records than the limit"},
	} {
		gives(t, folderOf(t, c[0], c[1]), `load("`+c[0]+`")`, "mistake: "+c[2])
	}
}
