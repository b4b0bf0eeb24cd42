// Package model is the one table of the models that can be evaluated: their prices, efforts, thinking and limits.
// Rows are only ever added, because a stored contract must go on finding its model.
package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
)

// Model is a model as one inference profile serves it.
type Model struct {
	Name string
	// Profile is the prefix of the id, such as "us". In the table it is empty, and profiles lists them all.
	Profile  string
	profiles []string

	// Efforts go from least to most.
	Efforts       []string
	DefaultEffort string
	// NeedsThinkingBudget marks a model that cannot choose how long to think.
	NeedsThinkingBudget bool
	// Betas are what the model needs beside that of the computer tool.
	Betas []string

	Limits
	price price
}

// Limits are the endpoint's limits for one request.
type Limits struct {
	ContextTokens, OutputTokens, Images int
	// Past ImageSide pixels or ImageTokens, the endpoint shrinks a screenshot, and the model's clicks then miss.
	ImageSide, ImageTokens int
}

var (
	highResolution = Limits{
		ContextTokens: 1_000_000, OutputTokens: 128_000, Images: 600, ImageSide: 2576, ImageTokens: 4784,
	}
	standardResolution = Limits{
		ContextTokens: 1_000_000, OutputTokens: 128_000, Images: 600, ImageSide: 1568, ImageTokens: 1568,
	}
	shortContext = Limits{
		ContextTokens: 200_000, OutputTokens: 64_000, Images: 100, ImageSide: 1568, ImageTokens: 1568,
	}

	// AllEfforts go from least to most.
	AllEfforts   = []string{"low", "medium", "high", "xhigh", "max"}
	withoutXHigh = []string{"low", "medium", "high", "max"}
)

var table = []Model{
	row("opus-5-5", "global us eu jp au", "medium", AllEfforts, highResolution, price{4, 20, 0.20, nil}),
	row("sonnet-5-5", "global us eu", "high", AllEfforts, highResolution, price{2, 10, 0.10, nil}),
	row("haiku-5-5", "global us eu au", "medium", AllEfforts, highResolution,
		price{0.10, 0.50, 0.01, &Surcharge{AboveTokens: 100_000, Factor: 5}}),
	row("fable-5-2", "global us", "high", AllEfforts, highResolution, price{8, 40, 0.20, nil}),
	row("fable-5-1", "global us", "high", AllEfforts, highResolution, price{10, 50, 0.25, nil}),
	row("fable-5", "global us eu", "high", AllEfforts, highResolution, price{10, 50, 1, nil}),
	row("opus-5", "global us eu au", "high", AllEfforts, highResolution, price{5, 25, 0.50, nil}),
	row("sonnet-5", "global us eu au jp", "high", AllEfforts, highResolution, price{2, 10, 0.20, nil}),
	row("opus-4-8", "global us eu au jp", "high", AllEfforts, highResolution, price{5, 25, 0.50, nil}),
	row("opus-4-7", "global us eu au jp", "high", AllEfforts, highResolution, price{5, 25, 0.50, nil}),
	row("opus-4-6-v1", "global us eu au jp apac", "high", withoutXHigh, standardResolution, price{5, 25, 0.50, nil}),
	row("sonnet-4-6", "global us eu au jp", "high", withoutXHigh, standardResolution, price{3, 15, 0.30, nil}),
	row("opus-4-5-20251101-v1:0", "global us eu", "high", AllEfforts[:3], shortContext, price{5, 25, 0.50, nil}).
		withThinkingBudget("effort-2025-11-24", "interleaved-thinking-2025-05-14"),
}

func row(name, profiles, defaultEffort string, efforts []string, limits Limits, listed price) Model {
	return Model{
		Name: name, profiles: strings.Fields(profiles), DefaultEffort: defaultEffort, Efforts: efforts,
		Limits: limits, price: listed,
	}
}

func (m Model) withThinkingBudget(betas ...string) Model {
	m.NeedsThinkingBudget, m.Betas = true, betas
	return m
}

const family = "anthropic.claude-"

// Find looks up an id such as us.anthropic.claude-opus-5-5.
func Find(id string) (Model, error) {
	profile, name, _ := strings.Cut(id, family)
	i := slices.IndexFunc(table, func(m Model) bool { return m.Name == name })
	if i < 0 {
		return Model{}, fmt.Errorf("%q is not a model that cuaplan knows; write an id such as us.%sopus-5-5, "+
			"ending in one of %s",
			plain.Short(id, 80), family, strings.Join(names(), ", "))
	}
	m := table[i]
	if m.Profile = strings.TrimSuffix(profile, "."); m.ID() != id || !slices.Contains(m.profiles, m.Profile) {
		return Model{}, fmt.Errorf("%s is served through the profiles %s; start its id with one, as in us.%s%s",
			name, strings.Join(m.profiles, ", "), family, name)
	}
	return m, nil
}

// ID is the name by which Bedrock is asked for the model.
func (m Model) ID() string { return m.Profile + "." + family + m.Name }

// All lists each model on each of its profiles.
func All() []Model {
	var all []Model
	for _, m := range table {
		for _, m.Profile = range m.profiles {
			all = append(all, m)
		}
	}
	return all
}

func names() []string {
	list := make([]string, len(table))
	for i, m := range table {
		list[i] = m.Name
	}
	return list
}
