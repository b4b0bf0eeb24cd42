package formula

import (
	"fmt"
	"path/filepath"
)

type fileFunction = func(args ...any) (any, error)

// within has a function of Files take its pattern from the scope's Dir, and give paths that start there.
func (s Scope) within(call fileFunction) fileFunction {
	if s.Dir == s.PlanDir {
		return call
	}
	return func(args ...any) (any, error) {
		pattern := fmt.Sprint(args[0])
		if !filepath.IsAbs(pattern) {
			dir, _ := filepath.Rel(s.PlanDir, s.Dir) // both are absolute
			pattern = filepath.Join(globSyntax.ReplaceAllString(dir, `\$0`), pattern)
		}
		value, err := call(append([]any{pattern}, args[1:]...)...)
		matched, isPaths := value.([]string)
		if !isPaths {
			return value, err
		}
		paths := make([]string, len(matched))
		for i, path := range matched {
			paths[i], _ = filepath.Rel(s.Dir, filepath.Join(s.PlanDir, path))
		}
		return paths, err
	}
}
