package trace

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/cuaplan/cuaplan/internal/record"
)

// content is all that is kept of a bundle's files.
type content struct {
	manifest     Manifest
	protocol     Findings
	policy       CheckedPolicy
	episodes     Table[*Episode]
	observations Table[*Observation]
	actions      Table[*Action]
	verdicts     Table[*Verdict]
	transitions  Table[*Transition]
	recoveries   Table[*Recovery]
	replays      Table[*Replay]
	outcomes     Table[*Outcome]

	negativeCases map[string]*source // by posture, if their files are there
	modules       Findings
	load          Findings
	nonPublic     Findings
	digests       map[string]string // of each file that is part of the format
	// joinable says that the policy and all the tables were read to their ends.
	// If one was not, comparing the tables would report rows as missing that are there.
	joinable bool
}

// Load reads each file of the bundle in dir once, and writes nothing. What is wrong with a bundle is
// a finding; an error means that dir could not be opened or that ctx ended.
func Load(ctx context.Context, dir string) (*Bundle, error) {
	files, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	defer files.close()
	return load(ctx, files)
}

func load(ctx context.Context, files *folder) (*Bundle, error) {
	c := &content{load: files.findings}
	if !files.pastLimit && !c.read(ctx, files) {
		// Which file crossed the limit is a matter of timing, so nothing that was read is reported.
		c = &content{}
		c.load.onFile(".", 0, codeLimit, tooLarge, withoutPath(errTooMuchKept))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return newBundle(c), nil
}

// read returns false if the rows do not fit in their limit.
func (c *content) read(ctx context.Context, files *folder) bool {
	var rowBytes atomic.Int64
	manifest := c.manifestSource()
	manifest.read(ctx, files, &rowBytes)
	joined := c.requiredSources()
	if files.has(OutcomesFile) {
		joined = append(joined, c.outcomes.source())
	}
	modules := &moduleList{}
	sources := slices.Concat(joined, c.sourcesNamedByManifest(joined, modules))
	c.negativeCases = negativeSources(files)

	readAll(ctx, slices.AppendSeq(slices.Clone(sources), maps.Values(c.negativeCases)), files, &rowBytes)
	if rowBytes.Load() > maxKeptBytes {
		return false
	}

	c.joinable = !slices.ContainsFunc(joined, func(s *source) bool { return !s.parsed })
	c.digests = map[string]string{}
	for _, s := range slices.Insert(sources, 0, manifest) {
		c.collect(s)
		c.nonPublic.Merge(&s.nonPublic)
	}
	for _, name := range slices.Sorted(maps.Keys(c.negativeCases)) {
		c.collect(c.negativeCases[name])
	}
	c.checkModules(ctx, files, modules)
	c.checkOtherFiles(files)
	return true
}

// readAll reads a large bundle's files side by side. For a small one, goroutines cost more than they save.
func readAll(ctx context.Context, sources []*source, files *folder, rowBytes *atomic.Int64) {
	var reading errgroup.Group
	reading.SetLimit(min(runtime.GOMAXPROCS(0), 8)) // each may need a buffer of up to maxPieceBytes
	// The largest go first, so that the cores finish together.
	slices.SortStableFunc(sources, func(a, b *source) int {
		return cmp.Compare(files.sizes[b.name], files.sizes[a.name])
	})
	for _, s := range sources {
		if !files.isLarge() {
			s.read(ctx, files, rowBytes)
			continue
		}
		reading.Go(func() error {
			s.read(ctx, files, rowBytes)
			return nil
		})
	}
	_ = reading.Wait() // what goes wrong with a file is a finding
}

// collect keeps the digest of a file that has been read, and the findings about the file itself.
func (c *content) collect(s *source) {
	c.load.Merge(&s.load)
	c.digests[s.name] = s.digest
}

func (c *content) manifestSource() *source {
	return documentSource(ManifestFile, codeManifest, &c.manifest, &c.load)
}

// requiredSources gives the files that every bundle has beside its manifest, in the order of the checks.
func (c *content) requiredSources() []*source {
	return []*source{
		documentSource(ProtocolFile, codeProtocol, &Protocol{}, &c.protocol),
		documentSource(PolicyFile, codePolicy, &c.policy.Policy, &c.policy.Findings),
		c.episodes.source(), c.observations.source(), c.actions.source(), c.verdicts.source(),
		c.transitions.source(), c.recoveries.source(), c.replays.source(),
	}
}

// sourcesNamedByManifest judges the manifest's own fields and gives the files that it names.
func (c *content) sourcesNamedByManifest(joined []*source, modules *moduleList) []*source {
	if version := c.manifest.SchemaVersion; version != "" && version != FormatVersion {
		c.load.onFile(ManifestFile, 1, codeManifest, "its schema_version is %s, and this cuaplan reads %s",
			version, FormatVersion)
	}
	name := c.manifest.SourceModuleManifest
	if name == "" {
		return nil
	}
	name, inside := insideBundle(name)
	isFormatFile := name == ManifestFile || slices.ContainsFunc(joined, func(s *source) bool { return s.name == name })
	if !inside || isFormatFile {
		c.load.onFile(ManifestFile, 1, codeManifest,
			"its source_module_manifest %s must name a file of its own inside the bundle", name)
		return nil
	}
	return []*source{modules.source(name, &c.modules)}
}

// fingerprint is the SHA-256 of what sha256sum prints for the files of the format, sorted by name.
func (c *content) fingerprint() string {
	var sums strings.Builder
	for _, name := range slices.Sorted(maps.Keys(c.digests)) {
		if digest := c.digests[name]; digest != "" {
			sums.WriteString(digest + "  " + name + "\n")
		}
	}
	return "sha256:" + record.Digest([]byte(sums.String()))
}
