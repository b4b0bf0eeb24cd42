package plain

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// mostChoices bounds a list in a message.
const mostChoices = 20

// Nearest returns the choice that name is most likely a misspelling of, or "".
func Nearest(name string, choices []string) string {
	fold := strings.NewReplacer("-", "_", " ", "_")
	name = fold.Replace(strings.ToLower(name))
	best, bestDistance := "", min(max(len(name)/3, 1), 3, len(name)-1)+1
	for _, choice := range choices {
		folded := fold.Replace(strings.ToLower(choice))
		if len(name) > len(folded)+bestDistance {
			continue
		}
		distance := levenshtein.ComputeDistance(name, folded)
		if distance == 2 && sameLetters(name, folded) {
			distance = 1 // two letters swapped are one slip
		}
		if distance < bestDistance {
			best, bestDistance = choice, distance
		}
	}
	return best
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}

// Suggest is the remedy for an unknown name: the nearest choice, or else all of them.
func Suggest(name string, choices []string) string {
	if nearest := Nearest(name, choices); nearest != "" {
		return `did you mean "` + nearest + `"?`
	}
	if len(choices) == 0 {
		return "there are none"
	}
	return "choose from " + List(choices)
}

// List joins names with commas, and counts those past the first twenty.
func List(names []string) string {
	if len(names) > mostChoices {
		return strings.Join(names[:mostChoices], ", ") + " and " + Count(len(names)-mostChoices, "other")
	}
	return strings.Join(names, ", ")
}
