package lang

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/source"
)

// maxStages bounds the stages of a plan, those of its groups and recipes included.
const maxStages = 5000

// MaxPlanBytes bounds the file of a plan or a recipe.
const MaxPlanBytes = source.MaxBytes

var planKeys = []string{"name", "description", "params", "stages"}

// compiler turns a plan's tree into steps.
type compiler struct {
	mistakes
	plan   *Plan
	stages Signatures
	// ids holds the id of every stage in the file, to tell a later stage from an unknown one.
	ids map[string]*source.Node
	// stageCount and recipeBytes count towards the limits. Once oversize says that one is passed, no recipe is read.
	stageCount, recipeBytes int
	oversize                bool
}

// Load reads a plan, gives it the values of --set, and checks all of it that can be checked without
// running it. Its error is always Problems.
func Load(path string, stages Signatures, set map[string]string) (*Plan, error) {
	return LoadInFormat(record.SchemaVersion, path, stages, set)
}

// LoadInFormat is Load for a run whose records are in that format.
func LoadInFormat(format int, path string, stages Signatures, set map[string]string) (*Plan, error) {
	text, err := record.ReadLimited(path, MaxPlanBytes)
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
	workDir, _ := filepath.Abs(".") // a folder that is gone shows as a missing path
	recording := Recording{Path: path, Text: text, Dir: dir, WorkDir: workDir, Set: set}
	p := newPlan(recording, formula.OpenFolder(dir))
	p.format = format
	return p.check(stages)
}

func newPlan(recording Recording, folder *formula.Folder) *Plan {
	return &Plan{
		Name: strings.TrimSuffix(filepath.Base(recording.Path), filepath.Ext(recording.Path)), Dir: recording.Dir,
		recording: recording, file: source.NewFile(recording.Path, recording.Text), params: map[string]*param{},
		folder: folder, files: formula.NewFiles(folder), looseFiles: formula.NewFiles(folder),
		recipes: map[*source.Node]*recipe{}, signatures: map[*source.Node]*Signature{}, format: record.SchemaVersion,
	}
}

// check compiles and rehearses the plan, and returns it if it is sound.
func (p *Plan) check(stages Signatures) (*Plan, error) {
	root, problems := p.compile(stages)
	if root != nil {
		problems = append(problems, p.rehearse()...)
	}
	var lacks []source.Mistake
	for at, message := range p.uninstalled.Range {
		lacks = append(lacks, source.Mistake{Pos: at.(source.Pos), Message: message.(string)})
	}
	if len(problems) > 0 {
		return nil, p.file.Problems(append(problems, lacks...))
	}
	p.recording.Opened = p.openedDigests()
	p.Lacks, p.Fingerprint = p.file.Problems(lacks), p.takeFingerprint(root.Get("stages"))
	return p, nil
}

// compile gives the plan its params and steps. The tree is nil if the file is not YAML.
func (p *Plan) compile(stages Signatures) (root *source.Node, problems []source.Mistake) {
	c := &compiler{plan: p, stages: stages, ids: map[string]*source.Node{}}
	if root, c.problems = p.file.Parse(); root != nil {
		c.root(root, p.recording.Set)
	}
	return root, c.problems
}

func (c *compiler) root(root *source.Node, set map[string]string) {
	if root.Kind != source.Map {
		c.report(root.Pos, "a plan is a map with a name and a list of stages; `cuaplan init` writes examples")
		return
	}
	if name := root.Get("name"); name != nil && !isPlainText(name) {
		c.report(name.Pos, "the name must be plain text")
	} else if name != nil {
		c.plan.Name = name.Text
	}
	c.params(root.Get("params"), set)
	if stages := c.stagesOf(root, "plan", c.ids); stages != nil {
		c.plan.Steps = c.steps(stages, &surroundings{})
	}
}

// stagesOf checks the keys of a plan's or a recipe's file, adds its ids to ids, and gives its `stages` or nil.
func (c *compiler) stagesOf(root *source.Node, kind string, ids map[string]*source.Node) *source.Node {
	// Keys that start with x- are a home for anchors.
	forAnchors := func(e source.Entry) bool { return strings.HasPrefix(e.Key, "x-") }
	own := &source.Node{Entries: slices.DeleteFunc(slices.Clone(root.Entries), forAnchors)}
	c.knownKeys(own, "a "+kind, planKeys, func(key string) string {
		if key == "steps" || key == "jobs" {
			return `did you mean "stages"?`
		} else if slices.Contains(groupKeys, key) {
			return "put this in a group, which is an item of `stages` with `stages` of its own"
		}
		return ""
	})
	stages := root.Get("stages")
	if stages == nil {
		if !misspelt(root, "stages", planKeys) && root.Get("steps") == nil {
			c.report(root.Pos, "the %s has no `stages`", kind)
		}
		return nil
	}
	if c.stageCount += collectIDs(stages, ids); c.stageCount > maxStages {
		c.oversize = true
		c.report(stages.Pos, "the plan has %d stages, and the limit is %d; use a group's matrix for stages that repeat",
			c.stageCount, maxStages)
		return nil
	}
	return stages
}

func isPlainText(node *source.Node) bool {
	return !node.IsNull() && strings.TrimSpace(node.Text) != "" && !formula.HasExpression(node.Text)
}

func collectIDs(stages *source.Node, ids map[string]*source.Node) (count int) {
	for _, node := range stages.Items {
		if id := idOf(node); ids[id] == nil {
			ids[id] = node
		}
		if inner := node.Get("stages"); inner != nil {
			count += collectIDs(inner, ids)
		}
	}
	return count + len(stages.Items)
}
