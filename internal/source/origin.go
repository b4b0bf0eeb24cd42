package source

import (
	"fmt"
	"maps"
)

// Origin is where a loaded record came from. It travels in the record's map, with the fields that loading added.
// Expressions can name those fields, and Fields leaves them out of what a stage or a program is given.
type Origin struct {
	// File is relative to the plan's folder.
	File string
	Line int
	// Keys are the record's own, in the order of the file.
	Keys []string
	// Name is what keys the record's jobs, if that is not its own id or name. It joins the fields NamedBy.
	Name    string
	NamedBy []string
	added   []string
}

// originKey is not UTF-8, so no file can have a field of that name.
const originKey = "\xff"

func (o *Origin) String() string { return fmt.Sprintf("%s:%d", o.File, o.Line) }

// Mark gives a record its origin.
func Mark(record map[string]any, origin *Origin) { record[originKey] = origin }

// Add gives a marked record a field, unless it has its own of that name.
func Add(record map[string]any, name string, value any) {
	if _, own := record[name]; !own {
		origin := OriginOf(record)
		record[name], origin.added = value, append(origin.added, name)
	}
}

// OriginOf returns nil for a value that is not a loaded record.
func OriginOf(value any) *Origin {
	record, _ := value.(map[string]any)
	origin, _ := record[originKey].(*Origin)
	return origin
}

// Fields returns a copy of a record as its file has it, and any other map itself.
func Fields(record map[string]any) map[string]any {
	origin := OriginOf(record)
	if origin == nil {
		return record
	}
	fields := maps.Clone(record)
	delete(fields, originKey)
	for _, name := range origin.added {
		delete(fields, name)
	}
	return fields
}
