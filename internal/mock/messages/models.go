package messages

import (
	"errors"
	"image"
	"regexp"
	"slices"
	"sort"
	"strings"
)

// Model is what the mock knows of one model.
type Model struct {
	// Name is the id without its profile and maker, as an answer gives it.
	Name     string
	profiles string
	generation
	minCacheTokens int
}

// generation is what several models have in common.
type generation struct {
	efforts []string
	// effortBeta is the beta without which an effort is refused, if there is one.
	effortBeta string
	// thinkingTypes are the values of thinking.type.
	thinkingTypes []string
	// These two say what holds where a request is silent.
	thinksUnasked, summarizesUnasked bool

	contextTokens, outputTokens, images int
	// A larger image is shrunk until it is within both of these.
	imageSide, imageTokens int
}

// Efforts are the values of output_config.effort that some model takes.
var Efforts = []string{"low", "medium", "high", "xhigh", "max"}

var (
	claude5 = generation{
		efforts: Efforts, thinkingTypes: []string{adaptive}, thinksUnasked: true,
		contextTokens: 1_000_000, outputTokens: 128_000, images: 600, imageSide: 2576, imageTokens: 4784,
	}
	claude47 = generation{
		efforts: Efforts, thinkingTypes: []string{adaptive},
		contextTokens: 1_000_000, outputTokens: 128_000, images: 600, imageSide: 2576, imageTokens: 4784,
	}
	claude46 = generation{
		efforts:       []string{"low", "medium", "high", "max"},
		thinkingTypes: []string{adaptive, budgeted}, summarizesUnasked: true,
		contextTokens: 1_000_000, outputTokens: 128_000, images: 600, imageSide: 1568, imageTokens: 1568,
	}
	claude45 = generation{
		efforts: []string{"low", "medium", "high"}, effortBeta: "effort-2025-11-24",
		thinkingTypes: []string{budgeted}, summarizesUnasked: true,
		contextTokens: 200_000, outputTokens: 64_000, images: 100, imageSide: 1568, imageTokens: 1568,
	}
)

// models are those that take the mock's computer tool. No source was found for the shortest cacheable prefix of
// Sonnet 5.5, Haiku 5.5, Fable 5.1 and Fable 5.2, or for the profiles of Fable 5.1.
// Each of those is taken from the model's forerunner.
var models = []Model{
	{"claude-opus-5-5", "global us eu jp au", claude5, 512},
	{"claude-sonnet-5-5", "global us eu", claude5, 1024},
	{"claude-haiku-5-5", "global us eu au", claude5, 4096},
	{"claude-fable-5-2", "global us", claude5, 512},
	{"claude-fable-5-1", "global us", claude5, 512},
	{"claude-fable-5", "global us eu", claude5, 512},
	{"claude-opus-5", "global us eu au", claude5, 512},
	{"claude-sonnet-5", "global us eu au jp", claude5, 1024},
	{"claude-opus-4-8", "global us eu au jp", claude47, 1024},
	{"claude-opus-4-7", "global us eu au jp", claude47, 2048},
	{"claude-opus-4-6-v1", "global us eu au jp apac", claude46, 4096},
	{"claude-sonnet-4-6", "global us eu au jp", claude46, 1024},
	{"claude-opus-4-5-20251101-v1:0", "global us eu", claude45, 4096},
}

// regionsOf matches the regions in which a profile can be called. None serves China or GovCloud.
var regionsOf = map[string]*regexp.Regexp{
	"global": regexp.MustCompile(`^(af|ap|ca|eu|il|me|mx|sa|us)-[a-z]+-\d+$`),
	"us":     regexp.MustCompile(`^(us|ca)-[a-z]+-\d+$`),
	"eu":     regexp.MustCompile(`^eu-[a-z]+-\d+$`),
	"apac":   regexp.MustCompile(`^ap-[a-z]+-\d+$`),
	"jp":     regexp.MustCompile(`^ap-northeast-[13]$`),
	"au":     regexp.MustCompile(`^ap-southeast-[246]$`),
}

// FindModel gives the model that an inference profile's id means in a region.
func FindModel(id, region string) (Model, error) {
	profile, name, _ := strings.Cut(id, ".anthropic.")
	for _, m := range models {
		served := slices.Contains(strings.Fields(m.profiles), profile) && regionsOf[profile].MatchString(region)
		if m.Name == name && served {
			return m, nil
		}
	}
	return Model{}, errors.New("the provided model identifier is invalid")
}

// seen is the size at which the model sees an image: the largest of its shape that is within the limits.
func (m Model) seen(size image.Point) image.Point {
	long := max(size.X, size.Y, 1)
	at := func(side int) image.Point {
		return image.Pt(max((size.X*side+long/2)/long, 1), max((size.Y*side+long/2)/long, 1))
	}
	// Search gives the first n for which a side of n+1 is too much, or else the longest side that is allowed.
	return at(sort.Search(min(long, m.imageSide), func(n int) bool { return patches(at(n+1)) > m.imageTokens }))
}
