package trace

import "hash/maphash"

// index lets find look rows up by id. It rejects both rows that share an id, as nothing says which one is meant.
// It builds a hash table of row numbers, because a Go map cost a tenth of a large validation's memory and time.
func (t *Table[R]) index() {
	t.seed, t.slots = maphash.MakeSeed(), make([]slot, len(t.rows)*3/2+1)
	for i, row := range t.rows {
		_, id := row.identity()
		if id == "" {
			t.unnamed = row
			continue
		}
		if s, hash := t.slotOf(id); s.row == 0 {
			*s = slot{hash, int32(i) + 1}
		} else {
			other := t.rows[s.row-1]
			other.where().rejected = true
			t.reject(row, "ids are unique, but this is also the id of %s", other)
		}
	}
}

// slot holds a row's number, from 1, and enough of its id's hash to pass over most other ids without reading them.
type slot struct {
	hash uint32
	row  int32
}

// slotOf gives the slot that has id, or the empty one where it would go.
func (t *Table[R]) slotOf(id string) (*slot, uint32) {
	hash := maphash.String(t.seed, id)
	for i := int(hash >> 32 * uint64(len(t.slots)) >> 32); ; i++ {
		if i == len(t.slots) {
			i = 0
		}
		if s := &t.slots[i]; s.row == 0 || s.hash == uint32(hash) && t.hasID(s.row-1, id) {
			return s, uint32(hash)
		}
	}
}

func (t *Table[R]) hasID(i int32, id string) bool {
	_, own := t.rows[i].identity()
	return own == id
}

// find gives the first row with an id, accepted or not.
func (t *Table[R]) find(id string) (row R, found bool) {
	if t.slots == nil || id == "" {
		return row, false
	}
	// Tables are mostly in one order, and the next row is in the processor's cache where a slot is not.
	last := t.lastFound.Load()
	for i := last; i < min(last+2, int32(len(t.rows))); i++ {
		if t.hasID(i, id) && !t.rows[i].where().rejected {
			t.lastFound.Store(i)
			return t.rows[i], true
		}
	}
	s, _ := t.slotOf(id)
	if s.row == 0 {
		return row, false
	}
	t.lastFound.Store(s.row - 1)
	return t.rows[s.row-1], true
}
