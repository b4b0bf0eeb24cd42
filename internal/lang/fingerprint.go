package lang

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/source"
)

// takeFingerprint hashes what a plan does: its stages, the params that they read and the files that they load or open.
// Comments, layout, the order of keys and the place of the plan's folder do not count. Nor do the stages' own
// defaults, so a run still resumes after a stage has gained an input.
func (p *Plan) takeFingerprint(stages *source.Node) string {
	hash := sha256.New()
	p.writeStages(hash, stages)
	p.writeParams(hash, p.params)
	digests := p.files.Digests()
	for _, path := range slices.Sorted(maps.Keys(digests)) {
		fmt.Fprintf(hash, "file %q %s\n", path, digests[path])
	}
	for _, digest := range p.recording.Opened {
		fmt.Fprintf(hash, "handle %s\n", digest)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// openedDigests covers the files that the plan gives for handles, so that another one under the
// same name is not the same run.
func (p *Plan) openedDigests() (digests []string) {
	for _, path := range p.OpenedPaths() {
		if data, err := record.ReadLimited(path, source.MaxBytes); err == nil { // a folder goes by its name
			digests = append(digests, record.Digest(data))
		}
	}
	return digests
}

// OpenedPaths lists the files and folders that the plan gives for handles.
func (p *Plan) OpenedPaths() (paths []string) {
	for path := range p.opened.Range {
		paths = append(paths, path.(string))
	}
	slices.Sort(paths)
	return paths
}

func (p *Plan) writeParams(w io.Writer, params map[string]*param) {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if params[name].pinned.Load() {
			p.writeParam(w, name, params[name])
		}
	}
}

func (p *Plan) writeParam(w io.Writer, name string, param *param) {
	value := formula.Bare(param.value)
	if path, _ := value.(string); param.typ == pathType && path != "" {
		value, _ = filepath.Rel(p.Dir, path) // both are absolute
	}
	fmt.Fprintf(w, "param %q %#v\n", name, value)
	if param.given != nil {
		fmt.Fprint(w, Field{typ: param.typ}.TypeName())
		writeNode(w, param.given.node)
	}
}

func (p *Plan) writeStages(w io.Writer, stages *source.Node) {
	for _, step := range stages.Items {
		fmt.Fprint(w, "stage(")
		used := p.recipes[step]
		if used != nil {
			p.writeParams(w, used.params)
			p.writeStages(w, used.stages)
		}
		for _, entry := range pinnedEntries(step, isLooseKey) {
			if used != nil && entry.Key == "with" {
				continue // what counts of it is in the recipe's params
			}
			fmt.Fprintf(w, "%q:", entry.Key)
			switch entry.Key {
			case "stages":
				p.writeStages(w, entry.Value)
			case "with":
				inputs := pinnedEntries(entry.Value, p.signatures[step].isLooseInput)
				writeNode(w, &source.Node{Kind: source.Map, Entries: inputs})
			default:
				writeNode(w, entry.Value)
			}
		}
		if step.Get("matrix").Get(excludeKey) != nil {
			fmt.Fprint(w, "excluding") // a run of format 1 took that key for an axis, and so has other jobs
		}
		fmt.Fprint(w, ")")
	}
}

func pinnedEntries(node *source.Node, isLoose func(key string) bool) []source.Entry {
	entries := slices.DeleteFunc(slices.Clone(node.Entries), func(e source.Entry) bool { return isLoose(e.Key) })
	slices.SortFunc(entries, func(a, b source.Entry) int { return strings.Compare(a.Key, b.Key) })
	return entries
}

// writeNode keeps the order of keys, which in a matrix decides the jobs' keys.
func writeNode(w io.Writer, node *source.Node) {
	fmt.Fprintf(w, "(%d %T %q", node.Kind, node.Value, node.Text)
	for _, item := range node.Items {
		writeNode(w, item)
	}
	for _, entry := range node.Entries {
		fmt.Fprintf(w, "%q:", entry.Key)
		writeNode(w, entry.Value)
	}
	fmt.Fprint(w, ")")
}
