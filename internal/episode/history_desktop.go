package episode

import (
	"errors"
	"fmt"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/guest"
)

// act is the tool call that is next or under way.
func (h *History) act() *Act { return &h.step().Acts[h.next] }

func (h *History) began(i intent) error {
	if i.Script != h.act().Script {
		return errors.New("the recorded script is not the one that the model's action gives")
	}
	h.act().Status, h.phase = CutOff, acting
	return nil
}

// awaitsPointer says that the action under way asks where the pointer is.
func (h *History) awaitsPointer() bool {
	return h.phase == acting && h.act().Action.Kind == action.CursorPosition
}

func (h *History) observed(s screenshot, seconds float64) error {
	if want := imageName(len(h.screenshots), originalPNG); s.Name != want {
		return fmt.Errorf("the next screenshot must be %s", want)
	}
	if (s.Pointer != nil) != h.awaitsPointer() {
		return errors.New("the pointer's place is recorded after cursor_position, and only then")
	}
	if err := h.addView(s); err != nil {
		return err
	}
	h.screenshots = append(h.screenshots, s.file)
	if h.phase == opening {
		if h.opening, h.phase = seconds, ready; h.checksKeyboard() {
			h.phase = probing
		}
		return nil
	}
	step, act := h.step(), h.act()
	step.EnvironmentSeconds, step.After = step.EnvironmentSeconds+seconds, s.Name
	act.After, act.Status, act.Pointer = s.Name, Executed, s.Pointer
	if h.next, h.phase = h.next+1, judged; h.next == len(step.Acts) {
		h.finishStep()
	}
	return nil
}

// keyboardFaults says what would garble typed text, and what to do about it.
var keyboardFaults = map[guest.Keyboard]string{
	guest.KeyboardUS:      "",
	guest.KeyboardUnknown: "",
	guest.KeyboardOtherLayout: "keyboard layout is not the US one, so typed text would be garbled; " +
		"run `setxkbmap us` on it",
	guest.KeyboardCapsLock: "Caps Lock is on, so typed text would be garbled; have its reset turn that off",
}

func (h *History) probed(keyboard guest.Keyboard, seconds float64) error {
	fault, known := keyboardFaults[keyboard]
	if !known {
		return errors.New("this is not what a guest says of its keyboard")
	}
	h.keyboard, h.opening, h.phase = keyboard, h.opening+seconds, ready
	if fault != "" {
		message := "the guest's " + fault + ", or use protocol: extended"
		h.conclude(end{Ending: BackendError, Cause: CauseKeyboard, Message: message})
	}
	return nil
}
