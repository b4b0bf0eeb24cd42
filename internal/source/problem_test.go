package source_test

import (
	"slices"
	"testing"

	"github.com/cuaplan/cuaplan/internal/source"
)

func TestAMistakeNamesTheFileThatItIsIn(t *testing.T) {
	own, other := source.NewFile("z.yaml", []byte("\nkey: own")), source.NewFile("a.yaml", []byte("key: other"))
	ownRoot, _ := own.Parse()
	otherRoot, _ := other.Parse()
	got := own.Problems([]source.Mistake{{Pos: otherRoot.Get("key").Pos}, {Pos: ownRoot.Get("key").Locate(0)}, {}})
	want := source.Problems{
		{File: "z.yaml"},
		{File: "z.yaml", Line: 2, Column: 6, Source: "key: own"},
		{File: "a.yaml", Line: 1, Column: 6, Source: "key: other"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %#v", got)
	}
}
