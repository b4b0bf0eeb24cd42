package formula

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// folderOf writes files, given as names and contents in turn.
func folderOf(t testing.TB, files ...string) *Folder {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if err := errors.Join(err, os.WriteFile(path, []byte(files[i+1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return OpenFolder(dir)
}

// evaluate gives an expression's value as JSON, or else its mistake.
func evaluate(folder *Folder, expression string) string {
	noNames := func(path []string) (int, reflect.Type, error) { return 0, nil, fmt.Errorf("no name %q", path[0]) }
	compiled, mistakes := Compile(expression, Scope{Resolve: noNames, Files: NewFiles(folder)})
	if mistakes != nil {
		return "mistake: " + mistakes[0].Message
	}
	value, err := compiled.Eval(nil)
	if err != nil {
		return "mistake: " + err.Error()
	}
	encoded, _ := json.Marshal(AsWritten(value), json.Deterministic(true))
	return string(encoded)
}

// gives checks a value, or with a want that starts with "mistake: ", a part of the message.
func gives(t *testing.T, folder *Folder, expression, want string) {
	t.Helper()
	got := evaluate(folder, expression)
	part, isMistake := strings.CutPrefix(want, "mistake: ")
	if got != want && (!isMistake || !strings.HasPrefix(got, "mistake: ") || !strings.Contains(got, part)) {
		t.Errorf("%s\n got %.400s\nwant %s", expression, got, want)
	}
}

func TestWhatCouldNeverHoldIsAMistake(t *testing.T) {
	folder := folderOf(t, "t.json", `{"n": 1, "s": "1", "list": ["a"]}`)
	for expression, want := range map[string]string{
		`t.n == 1.0`:      `true`,
		`t.n == t.s`:      `mistake: compares a whole number with text`,
		`t.n in t.list`:   `mistake: can never find it`,
		`t.lst`:           `mistake: (t.json:1) has no field "lst"`,
		`t?.lst`:          `null`,
		`t.lst ?? 2`:      `2`,
		`nothing`:         `mistake: no name "nothing"`,
		`now()`:           `mistake: now() is not available`,
		`raed("x")`:       `mistake: did you mean "read"`,
		`t.s > 0`:         `mistake: convert the text with int() or float()`,
		`filter([t], .s)`: `mistake: compare the text`,
		`int(t.list[0])`:  `mistake: int() cannot read "a" as a number`,
		`float(t.s[1:])`:  `mistake: float() cannot read "" as a number`,
		`t.n = 1`:         `mistake: compare with ==`,
		`all(1..400, all(1..400, all(1..400, true)))`: `mistake: limit`,
	} {
		gives(t, folder, `let t = load("t.json")[0]; `+expression, want)
	}
}

func TestANumberCountsAsItsValueAndReadsAsItWasWritten(t *testing.T) {
	for name, content := range map[string]string{
		"t.json": `{"v": 3.10, "one": 1.0, "list": [2.50, 1e1, 1], "tiny": 0.00001}`,
		"t.yaml": "v: 3.10\none: 1.0\nlist: [2.50, 1e1, 1]\ntiny: 0.00001\n",
	} {
		folder := folderOf(t, name, content)
		for expression, want := range map[string]string{
			`[t.v, t.none ?? t.v, true ? t.v : 0, first(t.list), get(t, "v")]`: `[3.10,3.10,3.10,2.50,3.10]`,
			`["v" + string(t.v), string(t.tiny), toJSON(t.one)]`:               `["v3.10","0.00001","1.0"]`,
			`[t.v == 3.1, t.v != 3.1, t.v > 3, 1 < t.v < 4, t.one == 1]`:       `[true,false,true,true,true]`,
			`[t.one + 1, -t.v, t.one * 2, t.v / t.one, t.one ** 2]`:            `[2,-3.1,2,3.1,1]`,
			`[int(t.v), float(t.v), round(t.v), abs(t.v), type(t.v)]`:          `[3,3.1,3,3.1,"float"]`,
			`[sum(t.list), max(t.list), min(t.v, 9), mean([t.one, 3])]`:        `[13.5,10,3.1,2]`,
			`[2.5 in t.list, t.one in [1, 2], t.list == [2.5, 10, 1]]`:         `[true,true,true]`,
			`[sort(t.list), sortBy(t.list, #), filter(t.list, # > 2)]`:         `[[1,2.5,10],[1,2.50,1e1],[2.50,1e1]]`,
			`[sum([t, t], .one), reduce(t.list, #acc + #), median(t.list)]`:    `[2,13.5,2.5]`,
			`[uniq([t.one, 1]), t.list[t.one], t.list[:t.one]]`:                `[[1.0],1e1,[2.50]]`,
			`groupBy([t], .v)[3.1][0].v`:                                       `3.10`,
			`t.v == "3.10"`:                                                    `mistake: compares a number with text`,
		} {
			gives(t, folder, `let t = load("`+name+`")[0]; `+expression, want)
		}
	}
}

func TestAMapIsWalkedInOrder(t *testing.T) {
	folder := folderOf(t, "all.json", `{"vlc": ["a"], "os": ["b", "a"]}`,
		"examples/os/a.json", `{"id": "a"}`, "examples/os/b.json", `{"id": "b"}`, "examples/vlc/a.json", `{"id": "a"}`)
	gives(t, folder, `let m = load("all.json")[0]; [keys(m), values(m), len(m)]`,
		`[["vlc","os"],[["a"],["b","a"]],2]`)
	gives(t, folder, `flatten(map(toPairs(load("all.json")[0]), {
		let domain = #[0]; map(#[1], load("examples/" + domain + "/" + # + ".json")) })) | map(._folder + " " + .id)`,
		`["vlc a","os b","os a"]`)
	kinds := folderOf(t, "t.json", `[{"z": {"y": 1, "x": 2}, "a/b~": [3]}]`, "t.jsonl", `{"z": {"y": 1}, "a/b~": [3]}`,
		"t.yaml", `[{z: 1, a/b~: 2}]`, "t.csv", "z,,a/b~\n1,,2")
	gives(t, kinds, `map(load("t.*"), join(keys(#), " "))`, `["z a/b~","z a/b~","z a/b~","z a/b~"]`)
	gives(t, kinds, `keys(load("t.json")[0].z)`, `["x","y"]`)
	gives(t, folder, `toPairs(load("all.json"))`, `mistake: load(PATH)[0]`)
}

func TestSplitPassesOverBracesInStringsAndMaps(t *testing.T) {
	parts, mistake := Split(`a ${{ {x: {y: "}}"}} }} b`)
	want := []Part{{0, "a ", false}, {5, ` {x: {y: "}}"}} `, true}, {23, " b", false}}
	if mistake != nil || !reflect.DeepEqual(parts, want) {
		t.Errorf("got %+v, %v", parts, mistake)
	}
	if _, mistake := Split("a ${{ b"); mistake == nil || mistake.Offset != 2 {
		t.Errorf("an open expression gave %v", mistake)
	}
}
