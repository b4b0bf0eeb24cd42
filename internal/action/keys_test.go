package action

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheManualListsTheKeyTable(t *testing.T) {
	manual, err := os.ReadFile("../../docs/desktop.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(manual), "| Keys | Names |")
	table, _, _ = strings.Cut(table, "\n\n")
	var listed []string
	for _, match := range regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(table, -1) {
		listed = append(listed, match[1])
	}
	if slices.Sort(listed); !slices.Equal(listed, Extended.KeyNames()) {
		t.Errorf("the manual lists\n%q\nand the table has\n%q", listed, Extended.KeyNames())
	}
}
