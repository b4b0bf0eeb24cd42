package lang

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/source"
)

// ChangesSince names what makes the plan's fingerprint differ from that of an earlier one. It gives no param's value.
func (p *Plan) ChangesSince(earlier *Plan) []string {
	changes := p.changedStages(earlier)
	var params []string
	before, now := earlier.pinnedParams(earlier.params), p.pinnedParams(p.params)
	for _, name := range differing(before, now) {
		if before[name] != "" && now[name] != "" { // otherwise a stage that reads it has changed
			params = append(params, "the param "+name)
		}
	}
	changes = append(changes, params...)
	before, now = earlier.files.Digests(), p.files.Digests()
	for _, path := range differing(before, now) {
		_, wasThere := before[path]
		switch _, isThere := now[path]; {
		case wasThere && isThere:
			changes = append(changes, "the file "+path)
		case len(params) > 0: // the path may be the param's value
		case isThere:
			changes = append(changes, "the file "+path+" (new)")
		default:
			changes = append(changes, "the file "+path+" (gone)")
		}
	}
	if !slices.Equal(earlier.recording.Opened, p.recording.Opened) {
		changes = append(changes, "a contract or preflight that is given by its path")
	}
	return changes
}

// ChangesSinceText is ChangesSince where only the earlier plan's text is known, and not its params or files.
func (p *Plan) ChangesSinceText(text []byte, stages Signatures) []string {
	earlier := newPlan(Recording{Text: text}, formula.ReplayFolder(formula.Recording{}))
	earlier.compile(stages) // a param without its value is a mistake, and leaves the steps whole
	changes := p.changedStages(earlier)
	if slices.ContainsFunc(earlier.Steps, func(s *Step) bool { return s.node.Get("matrix").Get(excludeKey) != nil }) {
		changes = append(changes, "the meaning of `exclude`, which that run took for a key of its matrix")
	}
	return changes
}

func (p *Plan) changedStages(earlier *Plan) (changes []string) {
	before, now := earlier.outline(earlier.Steps, ""), p.outline(p.Steps, "")
	for _, item := range now {
		if old := findItem(before, item.name); old == nil {
			changes = append(changes, item.name+" (new)")
		} else if keys := differing(old.keys, item.keys); len(keys) > 0 {
			changes = append(changes, fmt.Sprintf("%s (%s)", item.name, strings.Join(keys, ", ")))
		}
	}
	for _, item := range before {
		if findItem(now, item.name) == nil {
			changes = append(changes, item.name+" (gone)")
		}
	}
	sameName := func(a, b *outlined) bool { return a.name == b.name }
	if len(changes) == 0 && !slices.EqualFunc(before, now, sameName) {
		return []string{"the order of the stages"}
	}
	return changes
}

// outlined is a stage, a group or the use of a recipe, with what the fingerprint takes of each of its keys.
type outlined struct {
	name string
	keys map[string]string
}

func findItem(items []*outlined, name string) *outlined {
	if i := slices.IndexFunc(items, func(item *outlined) bool { return item.name == name }); i >= 0 {
		return items[i]
	}
	return nil
}

func (p *Plan) outline(steps []*Step, suffix string) (items []*outlined) {
	for _, s := range steps {
		for _, used := range s.recipes() {
			if used.first == s {
				keys := writtenKeys(used.use.node, isLooseKey)
				for name, value := range p.pinnedParams(used.params) {
					keys["params."+name] = value
				}
				items = append(items, &outlined{"the recipe " + used.use.ID + suffix, keys})
			}
		}
		keys := writtenKeys(s.node, isLooseKey)
		if s.Group != nil {
			items = append(items, &outlined{"the group " + s.ID, keys})
			items = append(items, p.outline(s.Group.Steps, " in "+s.ID)...)
			continue
		}
		for name, input := range writtenKeys(cmp.Or(s.node.Get("with"), &source.Node{}), s.Stage.isLooseInput) {
			keys["with."+name] = input
		}
		items = append(items, &outlined{"the stage " + s.ID + suffix, keys})
	}
	return items
}

func writtenKeys(node *source.Node, isLoose func(key string) bool) map[string]string {
	keys := map[string]string{}
	for _, entry := range pinnedEntries(node, isLoose) {
		if entry.Key != "stages" && entry.Key != "with" {
			var text strings.Builder
			writeNode(&text, entry.Value)
			keys[entry.Key] = text.String()
		}
	}
	return keys
}

func (p *Plan) pinnedParams(params map[string]*param) map[string]string {
	written := map[string]string{}
	for name, param := range params {
		if param.pinned.Load() {
			var text strings.Builder
			p.writeParam(&text, name, param)
			written[name] = text.String()
		}
	}
	return written
}

// differing lists, in order, the keys that only one map has or that have different values.
func differing(a, b map[string]string) (keys []string) {
	for _, key := range slices.Concat(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b))) {
		one, inA := a[key]
		if other, inB := b[key]; one != other || inA != inB {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
