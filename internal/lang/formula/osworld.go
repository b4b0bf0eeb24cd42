package formula

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
)

// What an OSWorld task can need beyond its machine.
const (
	needsProxy = "proxy"
	needsDrive = "google_drive"
)

// osworld answers osworld(CHECKOUT, LIST, DOMAIN, HAVE): the listed tasks that can run, each with its domain,
// and a text that names the others.
func (f *Files) osworld(args ...any) (any, error) {
	examples, list, only := filepath.Join(fmt.Sprint(args[0]), "evaluation_examples"), fmt.Sprint(args[1]), args[2]
	have := asList(Plain(args[3]))
	for _, need := range have {
		if need != needsProxy && need != needsDrive {
			return nil, fmt.Errorf("a task can need %s or %s, not %v", needsProxy, needsDrive, need)
		}
	}
	if !filepath.IsAbs(list) {
		list = filepath.Join(examples, list)
	}
	idsByDomain, err := f.loadObject(list)
	if err != nil {
		return nil, err
	}
	domains := FieldNames(idsByDomain)
	if name := fmt.Sprint(only); idsByDomain[name] != nil {
		domains = []string{name}
	} else if name != "" {
		return nil, fmt.Errorf("%s has no domain %q; %s", filepath.Base(list), name, plain.Suggest(name, domains))
	}
	isMet := func(need string) bool { return slices.Contains(have, any(need)) }
	tasks, leftOut := []any{}, []string{}
	for _, domain := range domains {
		ids, isList := idsByDomain[domain].([]any)
		if !isList {
			return nil, fmt.Errorf("%s must map each domain to a list of task ids, and %q is no list", list, domain)
		}
		for _, id := range ids {
			task, err := f.loadObject(filepath.Join(examples, "examples", domain, fmt.Sprint(id, ".json")))
			if err != nil {
				return nil, err
			}
			task["domain"] = domain
			if lacks := slices.DeleteFunc(needsOf(task), isMet); len(lacks) > 0 {
				leftOut = append(leftOut, fmt.Sprintf("%s/%v needs %s", domain, id, strings.Join(lacks, " and ")))
			} else {
				tasks = append(tasks, task)
			}
		}
	}
	heading := fmt.Sprintf("Left out: %d of %s", len(leftOut), plain.Count(len(tasks)+len(leftOut), "task"))
	if len(leftOut) > 0 {
		heading += ", for lack of a proxy or Google Drive"
	}
	if len(tasks) == 0 && len(leftOut) > 0 {
		return nil, fmt.Errorf("every listed task is left out; the first is because %s", leftOut[0])
	}
	return map[string]any{"tasks": tasks, "left_out": strings.Join(slices.Insert(leftOut, 0, heading), "\n")}, nil
}

// loadObject gives a copy of the one map in a file.
func (f *Files) loadObject(path string) (map[string]any, error) {
	loaded, err := f.load(path)
	if err != nil {
		return nil, err
	}
	if records := asList(loaded); len(records) == 1 {
		if object, isMap := records[0].(map[string]any); isMap {
			return maps.Clone(object), nil
		}
	}
	return nil, fmt.Errorf("%s must hold one JSON object", path)
}

func needsOf(task map[string]any) (needs []string) {
	if task["proxy"] == true {
		needs = append(needs, needsProxy)
	}
	setsUpDrive := slices.ContainsFunc(asList(task["config"]), func(step any) bool {
		fields, _ := step.(map[string]any)
		return fields["type"] == "googledrive"
	})
	if setsUpDrive {
		needs = append(needs, needsDrive)
	}
	return needs
}
