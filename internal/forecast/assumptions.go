package forecast

import "math"

// Assumptions are what a forecast takes an episode to be like.
type Assumptions struct {
	// OutputTokens, WordsBytes and ScreenshotBytes are those of each step; see episode.TypicalStep.
	OutputTokens    int `json:"output_tokens"`
	WordsBytes      int `json:"words_bytes"`
	ScreenshotBytes int `json:"screenshot_bytes"`
	// CallSeconds is the wait for the model, and DesktopSeconds that for an action and its screenshot,
	// without the sleep.
	CallSeconds    float64 `json:"call_seconds"`
	DesktopSeconds float64 `json:"desktop_seconds"`
	// OtherSeconds is what an episode's set-up, checker and reset take.
	OtherSeconds float64 `json:"other_seconds"`

	// Like is the run that they were measured on, if any.
	Like         string `json:"like,omitempty"`
	LikeEpisodes int    `json:"like_episodes,omitzero"`
	LikeIsMock   bool   `json:"like_is_mock,omitzero"`
	// likeLengths are those of its episodes.
	likeLengths []episodeLength
}

// Defaults are round guesses, but for the screenshot: that is the mean of real 1920x1080 desktops under extended.
func Defaults() Assumptions {
	return Assumptions{
		OutputTokens: 500, WordsBytes: 400, ScreenshotBytes: 375_000,
		CallSeconds: 10, DesktopSeconds: 1, OtherSeconds: 60,
	}
}

// Length says how many steps a case's episodes take.
type Length string

// The lengths.
const (
	Ten  Length = "ten"  // or max_steps, if that is less
	Half Length = "half" // of max_steps
	All  Length = "all"
	Like Length = "like" // each as often as in the earlier run
)

// episodeLength is a number of steps, and the share of episodes that take it.
type episodeLength struct {
	steps int
	share float64
}

// everyStep is the length of an episode that ran out of steps, and so may take all of any number.
const everyStep = math.MaxInt

func (a Assumptions) lengths(length Length, maxSteps int) []episodeLength {
	if length != Like {
		steps := map[Length]int{Ten: min(10, maxSteps), Half: (maxSteps + 1) / 2, All: maxSteps}
		return []episodeLength{{steps[length], 1}}
	}
	lengths := make([]episodeLength, len(a.likeLengths))
	for i, earlier := range a.likeLengths {
		lengths[i] = episodeLength{min(earlier.steps, maxSteps), earlier.share}
	}
	return lengths
}
