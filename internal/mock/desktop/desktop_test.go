package desktop

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/action"
)

const (
	clickDrafts = "pyautogui.click(840, 330, button='left', clicks=1); "
	editDrafts  = clickDrafts + "pyautogui.press('f2'); "
	typeFinal   = `pyautogui.typewrite('final\n')`
	toFinal     = "-Desktop/drafts -Desktop/drafts/a.txt +Desktop/final +Desktop/final/a.txt"
)

func perform(d *Desktop, script string) bool {
	calls, ok := Script([]string{"python", "-c", action.Preamble + script})
	d.Perform(calls)
	return ok
}

// changes lists the paths that are gone and those that are new.
func changes(d *Desktop) string {
	var found []string
	for i, pair := range [][2]files{{startingFiles(), d.files}, {d.files, startingFiles()}} {
		for _, name := range slices.Sorted(maps.Keys(pair[0])) {
			if pair[1][name] == absent {
				found = append(found, "-+"[i:i+1]+strings.TrimPrefix(name, home+"/"))
			}
		}
	}
	return strings.Join(found, " ")
}

func renamedTo(name string) string { return strings.ReplaceAll(toFinal, "final", name) }

var scripts = []struct{ name, script, want string }{
	{"F2", editDrafts + typeFinal, toFinal},
	{"context menu", "pyautogui.click(840, 330, button='right', clicks=1); pyautogui.click(920, 402, button='left', clicks=1); " + typeFinal, toFinal},
	{"click at the pointer", "pyautogui.moveTo(840, 330); pyautogui.click(button='left', clicks=1); pyautogui.press('f2'); " + typeFinal, toFinal},
	{"arrow keys", "pyautogui.press('right'); pyautogui.press('right'); pyautogui.press('f2'); " + typeFinal, toFinal},
	{"select all", editDrafts + "pyautogui.typewrite('x'); pyautogui.hotkey('ctrl', 'a'); " + typeFinal, toFinal},
	{"wrong click", "pyautogui.click(840, 640, button='left', clicks=1); pyautogui.press('f2'); " + typeFinal, ""},
	{"middle click", "pyautogui.click(840, 330, button='middle', clicks=1); pyautogui.press('f2'); " + typeFinal, ""},
	{"wrong folder", "pyautogui.click(1000, 330, button='left', clicks=1); pyautogui.press('f2'); " + typeFinal, "-Desktop/photos +Desktop/final"},
	{"no F2", clickDrafts + typeFinal, ""},
	{"no Enter", editDrafts + "pyautogui.typewrite('final')", ""},
	{"Escape", editDrafts + "pyautogui.typewrite('final'); pyautogui.press('esc'); pyautogui.press('enter')", ""},
	{"click away", editDrafts + "pyautogui.typewrite('final'); pyautogui.click(840, 640, button='left', clicks=1); pyautogui.press('enter')", ""},
	{"menu takes the keys", "pyautogui.click(840, 330, button='right', clicks=1); pyautogui.press('f2'); " + typeFinal, ""},
	{"name in use", editDrafts + `pyautogui.typewrite('photos\n')`, ""},
	{"name with a slash", editDrafts + `pyautogui.typewrite('../x\n')`, ""},
	{"empty name", editDrafts + "pyautogui.press('backspace'); pyautogui.press('enter')", ""},
	{"append", editDrafts + `pyautogui.press('end'); pyautogui.press('backspace'); pyautogui.typewrite(' 2\n')`, renamedTo("draft 2")},
	{"less-than trap", editDrafts + "pyautogui.typewrite('<'); pyautogui.hotkey('shift', ','); pyautogui.press('enter')", renamedTo("><")},
	{"key left down", editDrafts + "pyautogui.keyDown('shift'); " + typeFinal, renamedTo("FINAL")},
	{"key let go", editDrafts + "pyautogui.keyDown('shift'); pyautogui.keyUp('shift'); " + typeFinal, toFinal},
	{"drag", "pyautogui.moveTo(1320, 330); pyautogui.dragTo(680, 330, duration=0.5, button='left')", "-Desktop/notes.txt +Desktop/archive/notes.txt"},
	{"open and delete", "pyautogui.click(840, 330, button='left', clicks=2); pyautogui.press('right'); pyautogui.press('delete')", "-Desktop/drafts/a.txt"},
	{"new folder elsewhere", "pyautogui.click(440, 404, button='left', clicks=1); pyautogui.hotkey('ctrl', 'shift', 'n'); " + typeFinal, "+Downloads/final"},
}

func TestScriptsHaveTheirEffect(t *testing.T) {
	for _, c := range scripts {
		d := New()
		if ok := perform(d, c.script); !ok || changes(d) != c.want {
			t.Errorf("%s: accepted is %v, and the changes are %q", c.name, ok, changes(d))
		}
	}
}

func TestEachStepOfARenameShows(t *testing.T) {
	d, seen := New(), map[string]bool{}
	for script := range strings.SplitSeq("time.sleep(0); "+editDrafts+"pyautogui.typewrite('final'); pyautogui.press('enter')", "; ") {
		perform(d, script)
		picture := string(d.Look(Layout).PNG())
		if seen[picture] {
			t.Errorf("%s changes nothing on the screen", script)
		}
		seen[picture] = true
	}
}

var commands = []struct {
	line, stdout string
	exitCode     int
	changes      string
}{
	{"ls", "Desktop\nDocuments\nDownloads\n", 0, ""},
	{"/bin/ls -1 ~/Desktop/drafts/", "a.txt\n", 0, ""},
	{"touch Downloads/.x; ls Downloads", "", 0, "+Downloads/.x"},
	{"touch Downloads/.x; ls -a /home/user/Downloads", ".\n..\n.x\n", 0, "+Downloads/.x"},
	{"ls Desktop/final", "", 2, ""},
	{"test -d Desktop/drafts", "", 0, ""},
	{"test -f Desktop/drafts", "", 1, ""},
	{"test ! -e Desktop/final", "", 0, ""},
	{"mkdir Desktop/drafts", "", 1, ""},
	{"mkdir a/b", "", 1, ""},
	{"mkdir -p a/b Desktop", "", 0, "+a +a/b"},
	{"mkdir -p Desktop/notes.txt/a", "", 1, ""},
	{"mv Desktop/drafts Desktop/final", "", 0, toFinal},
	{"mv Desktop/final Desktop/drafts", "", 1, ""},
	{"mv Desktop/notes.txt Downloads", "", 0, "-Desktop/notes.txt +Downloads/notes.txt"},
	{"mv Desktop/notes.txt Desktop/budget.csv", "", 0, "-Desktop/notes.txt"},
	{"mv -T Desktop/photos Desktop/drafts", "", 1, ""},
	{"mv Desktop Desktop/drafts", "", 1, ""},
	{"rm Desktop/drafts", "", 1, ""},
	{"rm Desktop/final", "", 1, ""},
	{"rm -rf Desktop/final Desktop/drafts", "", 0, "-Desktop/drafts -Desktop/drafts/a.txt"},
	{"rmdir Desktop/drafts Downloads", "", 1, "-Downloads"},
	{"false", "", 1, ""},
	{"pwd", "/home/user\n", 0, ""},
}

func TestCommands(t *testing.T) {
	for _, c := range commands {
		d := New()
		var result Result
		var err error
		for line := range strings.SplitSeq(c.line, "; ") {
			result, err = d.Run(strings.Fields(line))
		}
		if err != nil || result.Stdout != c.stdout || result.ExitCode != c.exitCode || changes(d) != c.changes {
			t.Errorf("%s: %+v, %v, and the changes are %q", c.line, result, err, changes(d))
		}
	}
}

func TestCommandsItCannotKnowAreNotGuessed(t *testing.T) {
	for _, line := range []string{
		"", "cat Desktop/notes.txt", "ls -l", "ls /tmp", "ls ..", "ls Desktop Documents", "rm -rf .", "mkdir a /b", "test -s Desktop", "mv a",
		"mkdir -p " + strings.Repeat("a/", maxPathLen), "touch" + strings.Repeat(" a", maxArgs),
	} {
		d := New()
		if _, err := d.Run(strings.Fields(line)); !errors.Is(err, ErrNotSimulated) || changes(d) != "" {
			t.Errorf("%q gives %v, and the changes are %q", line, err, changes(d))
		}
	}
}

func TestTheHomeFolderFillsUp(t *testing.T) {
	d, argv := New(), []string{"touch"}
	for i := range maxFiles {
		argv = append(argv, fmt.Sprint("Desktop/", i))
	}
	if result, _ := d.Run(argv); !strings.Contains(result.Stderr, "No space left") || len(d.files) != maxFiles {
		t.Errorf("%d files, and %+v", len(d.files), result)
	}
	checkPicture(t, d, image.Pt(320, 180))
}

// checkSound requires a tree without orphans and a window on things that exist.
func checkSound(t *testing.T, d *Desktop) {
	for name := range d.files {
		if name != home && (d.files[path.Dir(name)] != folder || name != path.Clean(name)) {
			t.Errorf("%q is in no folder", name)
		}
	}
	if w := d.window; d.files[w.dir] != folder || d.files[d.selectedPath()] == absent || w.editor.open && w.selected == "" {
		t.Errorf("the window shows what is not there: %+v", w)
	}
}

func checkPicture(t *testing.T, d *Desktop, screen image.Point) {
	if picture, err := png.Decode(bytes.NewReader(d.Look(screen).PNG())); err != nil || picture.Bounds().Size() != screen {
		t.Errorf("no picture of %v: %v", screen, err)
	}
}

// enter takes a line as a script or, if it is none, as a command.
func enter(d *Desktop, line string) {
	if !perform(d, line) {
		_, _ = d.Run(strings.Fields(line))
	}
}

func FuzzDesktop(f *testing.F) {
	for i, c := range scripts {
		command := commands[i%len(commands)].line
		f.Add(c.script+"\n"+command+"\n"+typeFinal, uint8(9*i), uint8(5*i))
	}
	f.Add("pyautogui.click(840, 330, button='right', clicks=1)\nrm -r Desktop\npyautogui.click(920, 402, button='left', clicks=1)", uint8(0), uint8(0))
	f.Fuzz(func(t *testing.T, lines string, width, height uint8) {
		d := New()
		for line := range strings.SplitSeq(lines, "\n") {
			enter(d, line)
			checkSound(t, d)
		}
		checkPicture(t, d, image.Pt(int(width)+1, int(height)+1))
	})
}

// Mutated text is seldom a script, so this shuffles whole statements and commands to reach the rare states.
func TestAnyOrderOfStepsLeavesItSound(t *testing.T) {
	var steps []string
	for _, c := range scripts {
		steps = slices.AppendSeq(steps, strings.SplitSeq(c.script, "; "))
	}
	for _, c := range commands {
		steps = slices.AppendSeq(steps, strings.SplitSeq(c.line, "; "))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		d := New()
		for range 60 {
			enter(d, steps[random.IntN(len(steps))])
			checkSound(t, d)
		}
	}
}
