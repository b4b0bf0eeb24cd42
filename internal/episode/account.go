package episode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/bedrock"
)

const (
	// bytesForAStep is a step's share of an account, where there is room for all to have that much.
	bytesForAStep = 1200
	// The newest steps hold the model's plan, so each has several shares.
	newestSteps, sharesForNewest = 5, 4
	// viewsCarriedOver is the most images with which a new conversation begins.
	viewsCarriedOver = 3
)

// account tells a new conversation what happened in these steps. It takes at most about a quarter of a request.
func (s Setup) account(steps []Step) string {
	var text strings.Builder
	noun := "steps"
	if len(steps) == 1 {
		noun = "step"
	}
	fmt.Fprintf(&text, "You have taken %d %s so far. The earlier messages were set aside to make room, "+
		"and this is an account of them. Go on with the task from where it stands.\n", len(steps), noun)
	room := min(s.Contract.MaxRequestBytes, s.Contract.Row().ContextTokens) / 4
	share := min(room/(len(steps)+newestSteps*sharesForNewest), bytesForAStep)
	for i, step := range steps {
		bytes := share
		if i >= len(steps)-newestSteps {
			bytes *= sharesForNewest
		}
		s.tell(&text, step, bytes)
	}
	return text.String()
}

// tell gives a step's bytes first to what was done, then to what was said, and the rest to what was thought.
func (s Setup) tell(text *strings.Builder, step Step, bytes int) {
	var calls []string
	for _, act := range step.Acts {
		// The input is as the model wrote it, so its coordinates are those that the model knows.
		calls = append(calls, clip(act.Input, bytes/3)+" -> "+s.resultText(act))
	}
	done := clip(strings.Join(calls, " "), bytes*2/3)
	said := clip(step.Words, bytes-len(done))
	thought := clip(step.Thinking, bytes-len(done)-len(said))
	fmt.Fprintf(text, "\nStep %d\n", step.Number)
	for _, part := range [][2]string{{"Thought", thought}, {"Said", said}, {"Did", done}} {
		if part[1] != "" {
			fmt.Fprintf(text, "%s: %s\n", part[0], part[1])
		}
	}
}

// clip puts text on one line, so that none can pass for another step, and leaves out its middle if it is too long.
func clip(text string, bytes int) string {
	const gap = " […] "
	text = strings.Join(strings.Fields(text), " ")
	if kept := (bytes - len(gap)) / 2; len(text) > bytes && kept > 0 {
		text = text[:kept] + gap + text[len(text)-kept:]
	} else if len(text) > bytes {
		return ""
	}
	return strings.ToValidUTF8(text, "")
}

// newestViews are the images for a new conversation: the newest of the whole screen, and as many of the
// newest others as leave half of the request free.
func (h *History) newestViews() []view {
	whole := len(h.views) - 1
	for h.views[whole].isZoom {
		whole--
	}
	size := func(i int) int { return bedrock.Image{Bytes: h.views[i].Bytes}.Size() }
	chosen, room := []int{whole}, h.Contract.MaxRequestBytes/2-size(whole)
	for i := len(h.views) - 1; i >= 0 && len(chosen) < viewsCarriedOver; i-- {
		if i == whole {
			continue
		}
		if room -= size(i); room < 0 {
			break
		}
		chosen = append(chosen, i)
	}
	var views []view
	for _, i := range slices.Sorted(slices.Values(chosen)) {
		views = append(views, h.views[i])
	}
	return views
}

func (v view) caption() string {
	switch {
	case v.isZoom:
		return fmt.Sprintf("A zoom of step %d:", v.step)
	case v.step == 0:
		return "The screen at the start:"
	}
	return fmt.Sprintf("The screen after step %d:", v.step)
}
