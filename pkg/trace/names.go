package trace

import "strings"

// These bound the memory for a file whose objects keep using new names, or long ones.
const (
	maxRememberedNames = 4096
	maxRememberedBytes = 256
)

// name is the name of an object's member, with what it means to the checks. A file repeats a few names
// millions of times, so each meaning is worked out once.
type name struct {
	text      string
	nonPublic phrase
	mark      mark
	denial    bool
	claimRole claimRole

	// field is the name's meaning in schema, the last in which it was looked up. If it has none,
	// misspelt is the field that may have been meant.
	schema   *schema
	field    *field
	misspelt fieldSet

	remembered bool
	next       *name // the name that followed this one last time, if that can be known without unquoting
	depth      int   // of the innermost open object that has this name
}

// names remembers a file's names. It also finds duplicates in an object, much faster than the decoder's own check.
type names struct {
	known map[string]*name
	open  []openName
}

func newNames() names {
	const usual = 16
	return names{known: make(map[string]*name, usual), open: make([]openName, 0, usual)}
}

// openName is a name of an object that is still being read, with the depth that the name had before.
type openName struct {
	name  *name
	outer int
}

// find gives the name that is spelt text, which came after previous.
func (ns *names) find(previous *name, text []byte) *name {
	n := ns.known[string(text)]
	if n == nil {
		n = newName(text)
		n.remembered = len(ns.known) < maxRememberedNames && len(text) <= maxRememberedBytes
		ns.known[n.text] = n
	}
	if n.remembered && !strings.Contains(n.text, `\`) {
		previous.next = n
	}
	return n
}

// enter notes that the object at depth has n, and returns false if it had it already.
func (ns *names) enter(n *name, depth int) bool {
	if n.depth == depth {
		return false
	}
	ns.open = append(ns.open, openName{n, n.depth})
	n.depth = depth
	return true
}

// leave closes the object whose first name was entered when len(ns.open) was from.
func (ns *names) leave(from int) {
	for _, open := range ns.open[from:] {
		if open.name.depth = open.outer; open.outer == 0 && !open.name.remembered {
			delete(ns.known, open.name.text)
		}
	}
	ns.open = ns.open[:from]
}

// newName matches a forbidden name or flag in any case, so that Password cannot slip through.
// A name that supplies evidence, such as human_review_ref, counts only as the format spells it.
func newName(text []byte) *name {
	n := &name{text: string(text), nonPublic: nonPublicIn(text)}
	lower := strings.ToLower(n.text)
	if nonPublicNames[lower] {
		n.nonPublic = "non-public state"
	}
	n.mark = marksByName[n.text] | marksByName[lower]&^references
	n.denial = denialFlags()[lower]
	return n
}

func (n *name) fieldIn(s *schema) *field {
	if n.schema != s {
		n.schema, n.field, n.misspelt = s, s.field(n.text), 0
		if n.field == nil {
			n.misspelt = s.misspelt(n.text)
		}
	}
	return n.field
}
