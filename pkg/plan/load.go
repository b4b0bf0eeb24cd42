package plan

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/source"
	"github.com/cuaplan/cuaplan/pkg/plan/internal/formula"
)

// maxStages bounds the stages of a plan, those of its groups included.
const maxStages = 5000

// Plan is a plan that has been checked and found sound.
type Plan struct {
	Name     string
	Forecast Forecast
	// Lacks lists the programs that this machine does not have. While there is one, only a dry run starts.
	Lacks Problems

	file   *source.File
	dir    string
	params map[string]*param
	steps  []*step
	// files serves the expressions that count towards the fingerprint, and looseFiles the others.
	files, looseFiles *formula.Files
	fingerprint       string
	// addresses are those that stages outside groups are known to use.
	addresses []Address
	// opened holds the paths that the plan gives for handles.
	opened sync.Map
	// programs remembers those that were found, which every job would look for again.
	programs sync.Map
	// uninstalled maps the place of each program that is not on the PATH to its message.
	uninstalled sync.Map
}

// Forecast is the most that a plan can take.
type Forecast struct {
	Stages int `json:"stages"`
	Jobs   int `json:"jobs"`
	Cost
}

var planKeys = []string{"name", "description", "params", "stages"}

// compiler turns a plan's tree into steps.
type compiler struct {
	mistakes
	plan     *Plan
	registry Registry
	// ids holds the id of every stage in the file, to tell a later stage from an unknown one.
	ids map[string]*source.Node
}

// Load reads a plan, gives it the values of --set, and checks all of it that can be checked without
// running it. Its error is always Problems.
func Load(path string, registry Registry, set map[string]string) (*Plan, error) {
	data, err := record.ReadLimited(path, source.MaxBytes)
	dir := filepath.Dir(path)
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir) // so that .. means the same here and to a command
	}
	if err != nil {
		return nil, Problems{{File: path, Message: "cannot read the plan: " + err.Error()}}
	}
	p := &Plan{
		Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)),
		file: source.NewFile(data), dir: dir, params: map[string]*param{},
		files: formula.NewFiles(dir), looseFiles: formula.NewFiles(dir),
	}
	c := &compiler{plan: p, registry: registry, ids: map[string]*source.Node{}}
	var root *source.Node
	if root, c.problems = p.file.Parse(); root != nil {
		c.root(root, set)
		c.problems = append(c.problems, p.rehearse()...)
	}
	var lacks []source.Mistake
	for at, message := range p.uninstalled.Range {
		lacks = append(lacks, source.Mistake{Pos: at.(source.Pos), Message: message.(string)})
	}
	if len(c.problems) > 0 {
		return nil, p.file.Problems(path, append(c.problems, lacks...))
	}
	p.Lacks = p.file.Problems(path, lacks)
	p.fingerprint = p.takeFingerprint(root.Get("stages"))
	return p, nil
}

// Lines gives the line of each stage outside the groups, and of each group, by id.
func (p *Plan) Lines() map[string]int {
	lines := map[string]int{}
	for _, s := range p.steps {
		lines[s.id] = s.node.Line
	}
	return lines
}

// step returns the plan's own step with that id, or nil.
func (p *Plan) step(id string) *step { return findStep(p.steps, id) }

// stepIn returns a step of a group, or of the plan itself if group is empty.
func (p *Plan) stepIn(group, id string) *step {
	if group == "" {
		return p.step(id)
	}
	return findStep(p.step(group).group.steps, id)
}

func findStep(steps []*step, id string) *step {
	if i := slices.IndexFunc(steps, func(s *step) bool { return s.id == id }); i >= 0 {
		return steps[i]
	}
	return nil
}

func (c *compiler) root(root *source.Node, set map[string]string) {
	if root.Kind != source.Map {
		c.report(root.Pos, "a plan is a map with a name and a list of stages; `cuaplan init` writes examples")
		return
	}
	// Keys that start with x- are a home for anchors.
	own := &source.Node{Entries: slices.DeleteFunc(slices.Clone(root.Entries), func(e source.Entry) bool { return strings.HasPrefix(e.Key, "x-") })}
	c.knownKeys(own, "a plan", planKeys, func(key string) string {
		if key == "steps" || key == "jobs" {
			return `did you mean "stages"?`
		} else if slices.Contains(groupKeys, key) {
			return "put this in a group, which is an item of `stages` with `stages` of its own"
		}
		return ""
	})
	if name := root.Get("name"); name != nil && (name.IsNull() || strings.TrimSpace(name.Text) == "" || formula.Holds(name.Text)) {
		c.report(name.Pos, "the name must be plain text")
	} else if name != nil {
		c.plan.Name = name.Text
	}
	c.params(root.Get("params"), set)
	stages := root.Get("stages")
	if stages == nil {
		if !misspelt(root, "stages", planKeys) && root.Get("steps") == nil {
			c.report(root.Pos, "the plan has no `stages`")
		}
		return
	}
	if count := c.collectIDs(stages); count > maxStages {
		c.report(stages.Pos, "the plan has %d stages, and the limit is %d; use a group's matrix for stages that repeat", count, maxStages)
		return
	}
	c.plan.steps = c.steps(stages, &setting{})
}

func (c *compiler) collectIDs(stages *source.Node) (count int) {
	for _, node := range stages.Items {
		if id := idOf(node); c.ids[id] == nil {
			c.ids[id] = node
		}
		if inner := node.Get("stages"); inner != nil {
			count += c.collectIDs(inner)
		}
	}
	return count + len(stages.Items)
}
