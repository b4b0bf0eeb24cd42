package trace

import (
	"hash/maphash"
	"path"
	"strings"
)

// screenshots finds an observation by its digest, however that is spelt. It keeps a hash of each and no second copy.
type screenshots struct {
	seed   maphash.Seed
	byHash map[uint64]*Observation
}

func newScreenshots(observations []*Observation) screenshots {
	s := screenshots{maphash.MakeSeed(), make(map[uint64]*Observation, len(observations))}
	for _, observation := range observations {
		s.byHash[maphash.String(s.seed, bareDigest(observation.ScreenshotDigest))] = observation
	}
	return s
}

// refuseScreenshot rejects a row whose evidence, in field, is a screenshot: pixels prove nothing about what changed.
func refuseScreenshot[R Row](t *Table[R], row R, field phrase, evidence string, shots screenshots) {
	bare := bareDigest(evidence)
	shot := shots.byHash[maphash.String(shots.seed, bare)]
	if shot != nil && bareDigest(shot.ScreenshotDigest) == bare {
		t.reject(row, "a screenshot is no evidence of a change, but its %s is the screenshot_digest of %s", field, shot)
	} else if namesPicture(bare) {
		t.reject(row, "a screenshot is no evidence of a change, but its %s %s names one", field, evidence)
	}
}

// bareDigest makes the spellings of one digest equal.
func bareDigest(digest string) string {
	return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(digest)), "sha256:")
}

// namesPicture knows refs such as screenshot:12, screenshots/12 and after.png.
func namesPicture(ref string) bool {
	switch path.Ext(ref) {
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp":
		return true
	}
	return strings.HasPrefix(ref, "screenshot")
}
