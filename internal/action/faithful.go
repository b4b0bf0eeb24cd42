package action

import "fmt"

const (
	// The guest kills a command after 120 s, which would leave text half typed or a key down.
	// The rest of that time is for starting Python on a busy machine.
	maxScriptSeconds = 110
	// pyautogui sleeps this long after each call.
	pauseSeconds = 0.1
	// A generous time for one key stroke or wheel click. It also keeps every script far below
	// the 128 KiB that the guest can pass to Python.
	strokeSeconds = 0.005
)

// checkFaithful refuses an action that the guest would perform only in part.
func (a Action) checkFaithful() error {
	if a.Extended && (a.Kind == Type || a.Kind == Wait) {
		return nil // Text is sent in pieces, and the host does the waiting.
	}
	strokes := a.Amount
	if a.Kind == Type {
		for _, r := range a.Text {
			if !isPrintable(r) && r != '\n' && r != '\r' && r != '\t' {
				return fmt.Errorf("%w: pyautogui types only ASCII text, and would drop %U", ErrUnfaithful, r)
			}
		}
		strokes = len(a.Text)
	}
	for _, chord := range a.Sequence {
		strokes += len(chord) * a.Repeat
	}
	seconds := a.Seconds + float64(strokes)*strokeSeconds + float64(len(a.statements()))*pauseSeconds
	if seconds > maxScriptSeconds {
		return fmt.Errorf("%w: this %s could take %.0f s, and the guest ends a command after 120 s",
			ErrUnfaithful, a.Kind, seconds)
	}
	return nil
}
