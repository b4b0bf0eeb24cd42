package formula

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

var errLoadOptions = errors.New(`after the pattern, load() takes the field that names a job, as in {id: "Task ID"}, ` +
	`or several, as in {id: ["_folder", "id"]}`)

// idOption reads what follows the pattern in a call of load().
func idOption(args []any) (fields []string, err error) {
	if len(args) == 0 {
		return nil, nil
	}
	options, _ := Plain(args[0]).(map[string]any)
	for _, item := range asList(Plain(options["id"])) {
		field, _ := item.(string)
		fields = append(fields, field)
	}
	if len(options) != 1 || len(fields) == 0 || slices.Contains(fields, "") {
		return nil, errLoadOptions
	}
	return fields, nil
}

// markRecords tells each record where it came from, and what names its jobs.
func markRecords(found records, path string, idFields []string) error {
	// Both come from the relative path, so that neither depends on where the plan's folder is or what it is called.
	file, folder := any(path), any(filepath.Base(filepath.Dir(path)))
	for i, value := range found.values {
		record, isMap := value.(map[string]any)
		origin := &source.Origin{File: path, Line: found.layouts[i].line, Keys: found.layouts[i].keys}
		if !isMap && idFields != nil {
			return fmt.Errorf("line %d: the record is %s, which has no field %q",
				origin.Line, Describe(value), idFields[0])
		} else if !isMap {
			continue
		}
		fields := idFields
		if fields == nil {
			fields = impliedID(record, found.isTable)
		}
		source.Mark(record, origin)
		source.Add(record, "_file", file)
		source.Add(record, "_folder", folder)
		if fields == nil {
			continue
		}
		var err error
		if origin.Name, err = joinID(record, fields); err != nil && (idFields != nil || found.isTable) {
			return fmt.Errorf("line %d: %w", origin.Line, err)
		} else if err == nil {
			origin.NamedBy = fields
			source.Add(record, "id", origin.Name)
		}
	}
	return nil
}

// impliedID finds the field that names a record which has no plain id or name, such as a column headed ID.
func impliedID(record map[string]any, isTable bool) []string {
	if !isTable && (record["id"] != nil || record["name"] != nil) {
		return nil
	}
	for _, name := range []string{"id", "ID", "Id", "name", "Name", "NAME"} {
		if _, has := record[name]; has {
			return []string{name}
		}
	}
	return nil
}

func joinID(record map[string]any, fields []string) (string, error) {
	parts := make([]string, len(fields))
	for i, field := range fields {
		value, has := record[field]
		text, scalar := Print(value)
		switch parts[i] = strings.TrimSpace(text); {
		case !has:
			return "", fmt.Errorf("the record has no field %q to name its jobs; %s",
				field, plain.Suggest(field, FieldNames(record)))
		case value != nil && !scalar:
			return "", fmt.Errorf("the field %q names the record's jobs, and is %s", field, Describe(value))
		case parts[i] == "":
			return "", fmt.Errorf("the field %q names the record's jobs, and is blank; fill it in", field)
		}
	}
	return strings.Join(parts, "-"), nil
}

// FieldNames lists a map's own keys: a record's in the order of its file, and any others sorted.
func FieldNames(fields map[string]any) (names []string) {
	rest := source.Fields(fields)
	if origin := source.OriginOf(fields); origin != nil {
		for _, key := range origin.Keys {
			if _, has := rest[key]; has { // a table's column may have no name
				names = append(names, key)
				delete(rest, key)
			}
		}
	}
	return append(names, slices.Sorted(maps.Keys(rest))...)
}
